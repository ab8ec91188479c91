# Fits the 2PL at mirt's defaults to the marks in one file, and prints the results as JSON.
suppressMessages(library(mirt))
marks <- read.csv(commandArgs(trailingOnly = TRUE)[1], header = FALSE, na.strings = "nan")
seconds <- numeric(3)
for (round in 1:3) {
  seconds[round] <- system.time(model <- mirt(marks, 1, "2PL", verbose = FALSE))[["elapsed"]]
}
cat(jsonlite::toJSON(list(
  version = as.character(packageVersion("mirt")), seconds = median(seconds),
  log_likelihood = extract.mirt(model, "logLik"),
  difficulty = unname(coef(model, IRTpars = TRUE, simplify = TRUE)$items[, "b"])
), digits = 8, auto_unbox = TRUE))
