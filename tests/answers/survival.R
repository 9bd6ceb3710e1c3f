# Writes survival.json: generated follow-up, with the answers of R's survival and riskRegression.
# Run in this folder: Rscript survival.R
suppressMessages({
  library(survival)
  library(riskRegression)
  library(prodlim)
})
set.seed(20270104)

# Times fall on a grid of `steps`, so events tie with each other, with censoring and with horizons.
generate <- function(n, steps, censoring, competing, digits, entry = 0) {
  severity <- rnorm(n)
  onset <- rexp(n, exp(0.8 * severity))
  other <- rexp(n) / competing
  lost <- pmin(entry + rexp(n, censoring), 2)
  first <- pmin(onset, other, lost)
  data.frame(
    time = ceiling(first * steps / 2),
    status = ifelse(first == lost, 0, ifelse(first == onset, 1, 2)),
    a = round(plogis(severity + rnorm(n, sd = 0.4)), digits),
    b = round(plogis(severity / 2 + rnorm(n)), digits),
    w = round(runif(n, 0.3, 3), 1),
    centre = sample(3, n, TRUE),
    family = sample(n %/% 3, n, TRUE)
  )
}

# Other causes count as censoring here, since concordance() knows only one.
pairs <- function(data, timewt, horizon, design) {
  fit <- function(marker) {
    terms <- paste("Surv(time, status == 1) ~", marker, if ("centre" %in% design) "+ strata(centre)")
    options <- list(as.formula(terms), data = data, reverse = TRUE, timewt = timewt, influence = 1)
    options$ymax <- horizon
    if ("w" %in% design) options$weights <- data$w
    if ("family" %in% design) options$cluster <- data$family
    do.call(concordance, options)
  }
  a <- fit("a")
  b <- fit("b")
  list(
    method = if (timewt == "n") "harrell" else "uno", horizon = horizon, design = I(design),
    counts = unname(colSums(rbind(a$count))[1:3]),
    estimates = unname(c(a$concordance, b$concordance)),
    standard_errors = sqrt(c(a$var, b$var, sum((a$dfbeta - b$dfbeta)^2)))
  )
}

at_horizon <- function(data, horizon) {
  outcome <- if (any(data$status == 2)) Hist(time, status) ~ 1 else Surv(time, status) ~ 1
  fit <- Score(list(a = data$a, b = data$b), outcome, data, times = horizon, cause = 1, cens.model = "km")
  describe <- function(part, name) {
    each <- part$score[part$score$model != "Null model"]
    pair <- part$contrasts[part$contrasts$reference == "a"]
    list(estimates = c(each[[name]], -pair[[paste0("delta.", name)]]), standard_errors = c(each$se, pair$se))
  }
  list(
    horizon = horizon, auc = describe(fit$AUC, "AUC"), brier = describe(fit$Brier, "Brier"),
    null_brier = fit$Brier$score$Brier[1]
  )
}

cases <- list(
  "five times" = generate(60, 5, 0.6, 0, 1),
  "twelve times" = generate(75, 12, 0.8, 0, 1),
  "mostly censored" = generate(120, 16, 2.5, 0, 2),
  "few ties" = generate(45, 4000, 0.7, 0, 6),
  "late censoring" = generate(60, 10, 1, 0, 1, entry = 1.2),
  "competing" = generate(90, 8, 0.6, 0.5, 1),
  "competing, late censoring" = generate(60, 10, 1, 0.4, 2, entry = 1.2)
)
designs <- list(character(), "w", "centre", "family", c("w", "centre"))
answer <- function(data) {
  times <- sort(unique(data$time))
  horizons <- times[ceiling(length(times) * c(0.25, 0.5))]
  concordances <- list()
  for (design in designs) for (timewt in c("n", "n/G2")) for (horizon in list(NULL, horizons[2])) {
    concordances <- c(concordances, list(pairs(data, timewt, horizon, design)))
  }
  list(data = as.list(data), concordance = concordances, Score = lapply(horizons, at_horizon, data = data))
}
origin <- paste(
  "survival", packageVersion("survival"), "and riskRegression", packageVersion("riskRegression"), "on", R.version.string
)
answers <- list(origin = origin, cases = lapply(cases, answer))
jsonlite::write_json(answers, "survival.json", digits = NA, auto_unbox = TRUE, null = "null")
