# Simulates small data sets, fits them in R, and stores both for test_against_r.py:
#
#   Rscript tests/lltm/reference/reference.R tests/lltm/reference/reference.json
suppressMessages({library(mirt); library(ordinal); library(lme4)})
set.seed(2021)
marks <- function(logit) matrix(rbinom(length(logit), 1, plogis(logit)), nrow(logit))
as_text <- function(rows) apply(ifelse(is.na(rows), ".", rows), 1, paste, collapse = "")
tight <- list(TOL = 1e-8, quadpts = 81, verbose = FALSE, technical = list(NCYCLES = 20000))

# The 2PL with abilities integrated out. Each person misses a fifth of the items.
answers <- marks(outer(rnorm(500), rnorm(15), "-") %*% diag(rlnorm(15, 0, 0.3)))
answers[runif(length(answers)) < 0.2] <- NA
colnames(answers) <- paste0("item", 1:15)
model <- do.call(mirt, c(list(answers, 1, "2PL"), tight))
items <- coef(model, IRTpars = TRUE, simplify = TRUE)$items
scores <- fscores(model, method = "EAP", full.scores.SE = TRUE, quadpts = 121)
two_pl <- list(
  answers = as_text(answers), difficulty = unname(items[, "b"]),
  discrimination = unname(items[, "a"]), ability = scores[, 1], ability_se = scores[, 2]
)

# Fischer's LLTM: difficulty is linear in three features, and mirt estimates the abilities' SD.
features <- matrix(round(rnorm(60), 2), 20, dimnames = list(NULL, c("f1", "f2", "f3")))
answers <- marks(outer(rnorm(400, 0, 1.2), c(0.3 + features %*% c(0.8, -0.5, 0.2)), "-"))
colnames(answers) <- paste0("item", 1:20)
design <- list(itemdesign = data.frame(one = 1, features), item.formula = ~ 0 + one + f1 + f2 + f3)
model <- do.call(mirt, c(list(answers, 1, "Rasch"), design, tight))
found <- coef(model, simplify = TRUE)
lltm <- list(
  answers = as_text(answers), features = features,
  weights = -extract.mirt(model, "parvec")[1:4], ability_sd = sqrt(found$cov[1, 1])
)

# The CEFR head. The first 100 texts have two labels, each of half the weight.
features <- matrix(round(rnorm(900), 2), 300)
label <- function() findInterval(features %*% c(1.2, -0.7, 0.4) + rlogis(300), -2:2 * 1.2)
levels <- cbind(label(), label())
levels[101:300, 2] <- levels[101:300, 1]
texts <- data.frame(level = ordered(c(levels)), rbind(features, features), share = 0.5)
model <- clm(level ~ X1 + X2 + X3, data = texts, weights = share)
cefr <- list(
  features = features, levels = levels, weights = unname(model$beta),
  cutpoints = unname(model$alpha), weight_se = unname(sqrt(diag(vcov(model)))[6:8])
)

# Known abilities, 20 gaps a passage, and a residual for each passage.
features <- matrix(round(rnorm(120), 2), 60)
difficulty <- features %*% c(0.6, -0.4) + rnorm(60, 0, 0.5)
ability <- round(rnorm(150), 2)
rows <- data.frame(person = rep(1:150, each = 6), item = c(replicate(150, sample(60, 6))))
rows$correct <- rbinom(900, 20, plogis(ability[rows$person] - difficulty[rows$item]))
table <- data.frame(rows, features[rows$item, ], ability = ability[rows$person])
model <- glmer(
  cbind(correct, 20 - correct) ~ X1 + X2 + offset(ability) + (1 | item), table, binomial,
  control = glmerControl("bobyqa", tolPwrss = 1e-12)
)
joint <- update(model, nAGQ = 0)  # takes the weights at the joint mode, as we do
plain <- glm(cbind(correct, 20 - correct) ~ X1 + X2 + offset(ability), binomial, table)
residuals <- list(
  features = features, ability = ability, person = rows$person - 1, item = rows$item - 1,
  correct = rows$correct, weights = -unname(fixef(model)),
  weight_se = unname(sqrt(diag(as.matrix(vcov(model))))),
  residual_sd = sqrt(VarCorr(model)$item[1]),
  difficulty = -c(cbind(1, features) %*% fixef(model) + ranef(model)$item[, 1]),
  joint_weights = -unname(fixef(joint)), joint_sd = sqrt(VarCorr(joint)$item[1]),
  plain_weights = -unname(coef(plain)), plain_weight_se = unname(sqrt(diag(vcov(plain))))
)

versions <- sapply(c("mirt", "ordinal", "lme4"), function(name) paste(name, packageVersion(name)))
jsonlite::write_json(list(
  made_with = paste(c(R.version.string, versions), collapse = ", "),
  two_pl = two_pl, lltm = lltm, cefr = cefr, residuals = residuals
), commandArgs(trailingOnly = TRUE)[1], digits = 6, auto_unbox = TRUE)
