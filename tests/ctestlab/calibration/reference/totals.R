# Stored results of TAM for test_totals_against_tam.py. From the repository's root:
#
#   python tests/ctestlab/calibration/reference/marks.py tam_ctest > marks.csv
#   Rscript tests/ctestlab/calibration/reference/totals.R marks.csv tests/ctestlab/calibration/reference/tam_ctest-totals.json
#
# and the same with simulated. The marks have a row a person, and columns named passage:gap.
suppressMessages(library(TAM))
paths <- commandArgs(trailingOnly = TRUE)
marks <- read.csv(paths[1], row.names = 1, check.names = FALSE)
passage <- sub(":.*", "", names(marks))
totals <- sapply(unique(passage), function(id) rowSums(marks[passage == id]))
control <- function(reach) list(
  nodes = seq(-reach, reach, length.out = 75), conv = 1e-6, convD = 1e-6, maxiter = 4000, Msteps = 10
)

of_totals <- function(irtmodel) {
  model <- tam.mml(totals, irtmodel = irtmodel, verbose = FALSE, control = control(5.5))
  list(
    sd = sqrt(model$variance[1, 1]),
    log_likelihood = -model$deviance / 2,
    reliability = model$EAP.rel,
    steps = t(apply(-model$AXsi, 1, diff)), # a row a passage, from the score 1 up
    ability = head(model$person$EAP, 100),
    ability_se = head(model$person$SD.EAP, 100)
  )
}

# TAM has no finite estimate for a gap that everybody or nobody solved.
varied <- marks[sapply(marks, sd, na.rm = TRUE) > 0]
rasch <- tam.mml(varied, verbose = FALSE, control = control(7))
q3 <- tam.modelfit(rasch, progress = FALSE)$Q3.matr
own <- sub(":.*", "", names(varied))
within <- which(upper.tri(q3) & outer(own, own, "=="), arr.ind = TRUE)

jsonlite::write_json(list(
  made_with = paste("TAM", packageVersion("TAM"), "on", R.version.string),
  "partial credit" = of_totals("PCM"),
  "rating scale" = of_totals("RSM"),
  q3 = as.list(setNames(q3[within], paste(names(varied)[within[, 1]], names(varied)[within[, 2]])))
), paths[2], digits = 4, auto_unbox = TRUE, na = "null")
