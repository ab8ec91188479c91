# Writes erm.json: eRm's LLTM on the two examples of its help page. Run in this folder:
#   Rscript erm.R
# In a Rasch model the answers matter only through their margins, so only those are stored.
library(eRm)

fitted_values <- function(fit) {
  list(
    scores = unname(rowSums(fit$X)), totals = unname(colSums(fit$X)), design = unname(fit$W),
    estimate = unname(fit$etapar), se = unname(fit$se.eta)
  )
}
stored <- list(
  version = paste("eRm", packageVersion("eRm")),
  two_occasions = fitted_values(LLTM(lltmdat1, mpoints = 2)),
  two_operations = fitted_values(LLTM(lltmdat2, W = matrix(c(1, 2, 1, 3, 2, 2, 2, 1, 1, 1), ncol = 2)))
)
jsonlite::write_json(stored, "erm.json", digits = 5, auto_unbox = TRUE)
