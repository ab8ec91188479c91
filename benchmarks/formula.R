# Fits a formula at glmer's defaults to the answers in one file, and prints the results as JSON.
suppressMessages(library(lme4))
given <- commandArgs(trailingOnly = TRUE)
answers <- read.csv(given[2], stringsAsFactors = TRUE)
answers$person_id <- factor(answers$person_id)
seconds <- numeric(3)
for (round in 1:3) {
  seconds[round] <- sum(system.time(fit <- glmer(as.formula(given[1]), answers, binomial))[1:2])
}
cat(jsonlite::toJSON(list(
  version = as.character(packageVersion("lme4")), seconds = median(seconds),
  log_likelihood = as.numeric(logLik(fit)), estimate = I(unname(fixef(fit))),
  se = I(unname(sqrt(diag(as.matrix(vcov(fit)))))),
  sd = lapply(VarCorr(fit), function(one) unname(attr(one, "stddev")))
), digits = 8, auto_unbox = TRUE))
