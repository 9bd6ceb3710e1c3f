# Writes survival_risks.json: tied times with a competing event, and riskRegression's Brier scores.
# Run in this folder: Rscript survival_risks.R
suppressMessages({
  library(survival)
  library(prodlim)
  library(riskRegression)
})
set.seed(20270104)

n <- 300
horizons <- c(3, 7)
x <- rnorm(n)
ends <- cbind(rexp(n, 0.08), rexp(n, 0.1 * exp(0.8 * x)), rexp(n, 0.03))
data <- data.frame(time = ceiling(apply(ends, 1, min)), event = apply(ends, 1, which.min) - 1)
risks <- function(score) round(1 - exp(-outer(0.09 * exp(score), horizons)), 2)
models <- list(a = risks(0.8 * x), b = risks(0.5 * x + rnorm(n, sd = 0.5)))

score <- Score(models, Hist(time, event) ~ 1, data, times = horizons, cause = 1, metrics = "brier")$Brier
of <- function(name) as.list(score$score[model == name, c("Brier", "se")])
pair <- as.list(score$contrasts[model == "b" & reference == "a", c("delta.Brier", "se")])
answers <- list(
  origin = paste("riskRegression", packageVersion("riskRegression"), "on", R.version.string),
  data = as.list(data), horizons = horizons, risks = lapply(models, t),
  null = of("Null model"), a = of("a"), b_less_a = pair
)
jsonlite::write_json(answers, "survival_risks.json", digits = NA, auto_unbox = TRUE)
