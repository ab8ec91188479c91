# Writes glmer.json: simulated answers and lme4's fits of them. Run in this folder:
#   Rscript glmer.R
library(lme4)

set.seed(2)
gaps <- data.frame(
  gap = 1:30, passage = rep(1:6, each = 5), frequency = round(rnorm(30, 4), 1),
  letters = sample(2:7, 30, TRUE), kind = rep(c("noun", "verb", "other"), 10)
)
people <- data.frame(person = 1:60, school = rep(1:10, each = 6), language = c("de", "es"))
answers <- merge(gaps, people, by = NULL)
ability <- rnorm(60)
slope <- 0.3 * ability + rnorm(60, sd = 0.5)
logit <- with(answers,
  1.5 + (0.6 + slope[person]) * (frequency - 4) - 0.7 * log(letters) + 0.5 * (kind == "other") -
    0.6 * (language == "es") * (kind == "noun") + ability[person] + rnorm(10, sd = 0.7)[school] +
    rnorm(30, sd = 0.8)[gap] + rnorm(360, sd = 0.6)[6 * (person - 1) + passage] +
    rnorm(30, sd = 0.7)[gap] * (language == "es")
)
answers$correct <- rbinom(nrow(answers), 1, plogis(logit))

control <- glmerControl(optimizer = "bobyqa", tolPwrss = 1e-12)
fitted_values <- function(formula, profiled = FALSE) {
  fit <- glmer(as.formula(formula), answers, binomial, control = control)
  spreads <- as.data.frame(VarCorr(fit))
  list(
    formula = formula, terms = names(fixef(fit)), estimate = unname(fixef(fit)),
    se = unname(sqrt(diag(as.matrix(vcov(fit))))),
    sds = spreads[is.na(spreads$var2), c("grp", "var1", "sdcor")],
    correlations = I(spreads$sdcor[!is.na(spreads$var2)]),
    log_likelihood = as.numeric(logLik(fit)), aic = AIC(fit), bic = BIC(fit),
    chances = unname(fitted(fit)[1:5]),
    profile = if (profiled) unname(confint(fit, "theta_", quiet = TRUE)) else list()
  )
}
fits <- list(
  factors = fitted_values("correct ~ kind * language + (1 | person) + (1 | gap)"),
  transforms = fitted_values(
    "correct ~ scale(frequency) + I(scale(frequency)^2) + log(letters) + (1 | person) + (1 | gap)"
  ),
  rasch = fitted_values("correct ~ 0 + factor(passage) + (1 | person)"),
  nested = fitted_values("correct ~ frequency + (1 | school / person) + (1 | passage / gap)", TRUE),
  testlets = fitted_values("correct ~ frequency + (1 | person) + (1 | gap) + (1 | person:passage)"),
  slopes = fitted_values("correct ~ frequency + (frequency | person) + (1 | gap)"),
  uncorrelated = fitted_values("correct ~ frequency + (1 + I(frequency - 4) || person) + (1 | gap)"),
  both_sides = fitted_values(
    "correct ~ frequency + language + (1 | person) + (0 + frequency | person) + (language | gap)"
  )
)
stored <- list(
  version = paste("lme4", packageVersion("lme4")), gaps = as.list(gaps), people = as.list(people),
  correct = paste(answers$correct, collapse = ""), fits = fits
)
jsonlite::write_json(stored, "glmer.json", digits = 5, auto_unbox = TRUE)
