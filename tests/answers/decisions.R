# Writes decisions.json: generated risks, with the answers of R's survey and riskRegression.
# Run in this folder: Rscript decisions.R
suppressMessages({
  library(survey)
  library(riskRegression)
})
set.seed(20270103)

# Cluster keys are distinct across strata. Rounded risks tie with each other and with thresholds.
clusters <- c(2, 3, 5, 8, 6)
units <- data.frame(stratum = rep(seq_along(clusters), clusters), cluster = seq_len(sum(clusters)))
units$effect <- rnorm(nrow(units), sd = 0.7) + units$stratum / 4
data <- units[sample(rep(seq_len(nrow(units)), sample(3:9, nrow(units), TRUE))), ]
n <- nrow(data)
odds <- data$effect + rnorm(n) - 1.6
data$y <- rbinom(n, 1, plogis(odds))
data$a <- round(plogis(odds), 2)
data$b <- round(plogis(odds / 2 + rnorm(n)), 1)
data$w <- round(runif(n, 1, 3) * (1 + data$stratum %% 3), 2)
data$keep <- runif(n) < 0.8 & data$cluster != 4
data$effect <- NULL

threshold <- 0.3
benefit <- function(risk) (risk >= threshold) * (data$y - (1 - data$y) * threshold / (1 - threshold))
rows <- cbind(data, la = (data$y - data$a)^2, lb = (data$y - data$b)^2, ba = benefit(data$a), bb = benefit(data$b))
rows$called <- as.numeric(data$a >= threshold)

describe <- function(design) {
  means <- function(terms) {
    fit <- svymean(terms, design)
    list(estimates = unname(coef(fit)), standard_errors = unname(SE(fit)))
  }
  ppv <- svyratio(~ I(y * called), ~called, design)
  list(
    brier = means(~ la + lb + I(la - lb)),
    benefit = means(~ ba + bb + I(ba - bb)),
    ppv = unname(c(coef(ppv), SE(ppv)))
  )
}
whole <- svydesign(~cluster, strata = ~stratum, weights = ~w, data = rows)
survey <- list(
  "weights" = describe(svydesign(~1, weights = ~w, data = rows)),
  "cluster" = describe(svydesign(~cluster, weights = ~ rep(1, n), data = rows)),
  "weights cluster" = describe(svydesign(~cluster, weights = ~w, data = rows)),
  "weights strata" = describe(svydesign(~1, strata = ~stratum, weights = ~w, data = rows)),
  "weights cluster strata" = describe(whole),
  "weights cluster strata subpopulation" = describe(subset(whole, keep))
)

score <- Score(list(a = data$a, b = data$b), y ~ 1, data, metrics = "brier", null.model = FALSE)$Brier
pair <- score$contrasts
brier <- list(
  estimates = score$score$Brier, standard_errors = score$score$se,
  b_less_a = c(pair$delta.Brier, pair$se, pair$lower, pair$upper, pair$p)
)
origin <- paste(
  "survey", packageVersion("survey"), "and riskRegression", packageVersion("riskRegression"), "on", R.version.string
)
answers <- list(origin = origin, data = as.list(data), threshold = threshold, survey = survey, riskRegression = brier)
jsonlite::write_json(answers, "decisions.json", digits = NA, auto_unbox = TRUE)
