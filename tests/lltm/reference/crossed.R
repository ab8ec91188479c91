# Writes crossed.json: simulated answers and lme4's fit of them. Run in this folder:
#   Rscript crossed.R
library(lme4)

set.seed(1)
answers <- expand.grid(item = 1:24, person = 1:40)
answers$sitting <- (answers$person - 1) * 3 + (answers$item - 1) %/% 8 + 1
feature <- round(rnorm(24), 2)
answers$feature <- feature[answers$item]
logit <- 0.5 - 0.8 * answers$feature + rnorm(40)[answers$person] +
  rnorm(24, sd = 1.2)[answers$item] + rnorm(120, sd = 0.7)[answers$sitting]
answers$correct <- rbinom(nrow(answers), 1, plogis(logit))

fit <- glmer(
  correct ~ feature + (1 | person) + (1 | item) + (1 | sitting), answers, binomial,
  control = glmerControl(optimizer = "bobyqa", tolPwrss = 1e-12)
)
numbers <- function(x) paste0("[", paste(round(x, 5), collapse = ", "), "]")
sd <- sapply(VarCorr(fit), attr, "stddev")
names(sd) <- names(VarCorr(fit))
fields <- c(
  version = sprintf('"lme4 %s"', packageVersion("lme4")),
  correct = sprintf('"%s"', paste(answers$correct, collapse = "")),
  feature = numbers(feature),
  weights = numbers(fixef(fit)),
  se = numbers(sqrt(diag(vcov(fit, use.hessian = FALSE)))),
  sd = numbers(sd[c("person", "item", "sitting")]),
  item_effects = numbers(ranef(fit)$item[, 1]),
  log_likelihood = round(as.numeric(logLik(fit)), 5)
)
writeLines(c("{", paste(sprintf('"%s": %s', names(fields), fields), collapse = ",\n"), "}"), "crossed.json")
