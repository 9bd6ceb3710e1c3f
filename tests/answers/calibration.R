# Writes calibration.json: a generated survey with the answers of R's rms and survey packages.
# Run in this folder: Rscript calibration.R
suppressMessages({
  library(rms)
  library(survey)
})
set.seed(416)

clusters <- c(4, 6, 9, 5)
units <- data.frame(stratum = rep(seq_along(clusters), clusters), cluster = seq_len(sum(clusters)))
units$effect <- rnorm(nrow(units), sd = 0.5)
data <- units[sample(rep(seq_len(nrow(units)), sample(6:14, nrow(units), TRUE))), ]
n <- nrow(data)
data$p <- round(plogis(rnorm(n, -0.8, 1.3)), 4)
data$y <- rbinom(n, 1, plogis(0.2 + 0.8 * qlogis(data$p) + data$effect))
data$w <- round(runif(n, 1, 3) * data$stratum, 2)
data$effect <- NULL

describe <- function(...) {
  design <- update(svydesign(data = data, ...), x = qlogis(p), bin = cut(p, c(0, 0.2, 0.5, 1), right = FALSE))
  fit <- function(formula) svyglm(formula, design, family = quasibinomial, epsilon = 1e-14)
  both <- fit(y ~ x + offset(x))
  shifted <- fit(y ~ 1 + offset(x))
  ratio <- svyratio(~y, ~p, design)
  brier <- svymean(~ I((y - p)^2), design)
  bins <- svyby(~y, ~bin, design, svymean)
  as_given <- sum(quasibinomial()$dev.resids(data$y, data$p, both$prior.weights))
  effects <- solve(both$naive.cov, vcov(both))
  list(
    estimates = unname(c(coef(both) + 0:1, coef(shifted), coef(ratio), coef(brier))),
    standard_errors = unname(c(SE(both), SE(shifted), SE(ratio), SE(brier))),
    joint_wald = drop(coef(both) %*% solve(vcov(both), coef(both))),
    slope_rao_scott = (deviance(shifted) - deviance(both)) / (vcov(both)[2, 2] / both$naive.cov[2, 2]),
    joint_rao_scott = (as_given - deviance(both)) / mean(diag(effects)),
    bins = unname(coef(bins)),
    bin_errors = unname(SE(bins))
  )
}

answers <- list(
  "sample_weight" = describe(ids = ~1, weights = ~w),
  "cluster" = describe(ids = ~cluster, weights = rep(1, n)),
  "sample_weight strata" = describe(ids = ~1, strata = ~stratum, weights = ~w),
  "sample_weight cluster strata" = describe(ids = ~cluster, strata = ~stratum, weights = ~w)
)
origin <- paste("rms", packageVersion("rms"), "and survey", packageVersion("survey"), "on", R.version.string)
stored <- list(origin = origin, data = as.list(data), rms = as.list(val.prob(data$p, data$y, pl = FALSE)), survey = answers)
jsonlite::write_json(stored, "calibration.json", digits = NA, auto_unbox = TRUE)
