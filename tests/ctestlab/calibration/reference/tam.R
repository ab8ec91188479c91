# Stored results of TAM for test_against_tam.py. From the repository's root:
#
#   python tests/ctestlab/calibration/reference/marks.py simulated > marks.csv
#   Rscript tests/ctestlab/calibration/reference/tam.R marks.csv tests/ctestlab/calibration/reference/simulated.json
#
# and the same with lee2019. The marks have a row a person and a column a gap.
suppressMessages(library(TAM))
paths <- commandArgs(trailingOnly = TRUE)
marks <- read.csv(paths[1], row.names = 1, check.names = FALSE)

# TAM has no finite estimate for a gap that everybody or nobody solved, so it gets none of those.
model <- tam.mml(marks, verbose = FALSE, control = list(
  nodes = seq(-7, 7, length.out = 71), conv = 1e-7, convD = 1e-8, maxiter = 20000
))
fit <- msq.itemfit(model)$itemfit
jsonlite::write_json(list(
  made_with = paste("TAM", packageVersion("TAM"), "on", R.version.string),
  sd = sqrt(model$variance[1, 1]),
  difficulty = model$xsi$xsi,
  ability = model$person$EAP,
  ability_se = model$person$SD.EAP,
  infit = fit$Infit,
  outfit = fit$Outfit,
  infit_t = fit$Infit_t
), paths[2], digits = 4, auto_unbox = TRUE)
