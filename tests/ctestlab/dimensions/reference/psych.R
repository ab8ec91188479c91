# Writes data.csv and psych.json. Run in this folder: Rscript psych.R
library(psych)
library(jsonlite)

# Three correlated factors of unequal size, listed smallest first so that sorting matters.
set.seed(1)
pattern <- matrix(0, 12, 3)
pattern[1:3, 1] <- c(0.6, -0.5, 0.55)
pattern[4:7, 2] <- c(0.7, 0.6, -0.65, 0.5)
pattern[8:12, 3] <- c(-0.8, 0.7, 0.75, -0.6, 0.65)
pattern[4, 3] <- 0.25
phi <- matrix(c(1, 0.45, -0.1, 0.45, 1, 0.3, -0.1, 0.3, 1), 3)
own <- sqrt(1 - diag(pattern %*% phi %*% t(pattern)))
x <- matrix(rnorm(300 * 3), 300) %*% chol(phi) %*% t(pattern) + matrix(rnorm(300 * 12), 300) %*% diag(own)
x <- round(sweep(x, 2, 1:12, "*") + 50, 2)
colnames(x) <- sprintf("v%02d", 1:12)
write.csv(x, "data.csv", row.names = FALSE, quote = FALSE)

solve_with <- function(rotation) {
  fit <- fa(x, 3, fm = "minres", rotate = rotation, scores = "regression")
  list(pattern = unclass(fit$loadings), structure = unclass(fit$Structure), phi = if (is.null(fit$Phi)) diag(3) else fit$Phi,
       communality = fit$communality, scores = fit$scores[1:20, ])
}
write_json(
  list(psych = as.character(packageVersion("psych")), kmo = KMO(x)$MSA, smc = smc(x),
       chi_square = cortest.bartlett(cor(x), nrow(x))$chisq,
       promax = solve_with("promax"), oblimin = solve_with("oblimin"),
       varimax = solve_with("varimax")),
  "psych.json", digits = 5, auto_unbox = TRUE
)
