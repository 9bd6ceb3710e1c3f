# Writes smooth_calibration.json: generated risks with the spline fits of R's rms and survey.
# Run in this folder: Rscript smooth_calibration.R
suppressMessages({
  library(rms)
  library(survey)
})
set.seed(20270103)
at <- c(0.1, 0.2, 0.4)

generate <- function(n, centre) {
  p <- signif(plogis(rnorm(n, centre, 1.3)), 8)
  data.frame(y = rbinom(n, 1, 0.02 + 0.8 * p^0.8), p = p, x = qlogis(p))
}

by_rms <- function(n, centre) {
  data <- generate(n, centre)
  rarer <- min(table(data$y))
  count <- 3 + (rarer >= 30) + (rarer >= 100)
  fit <- lrm(as.formula(sprintf("y ~ rcs(x, %d)", count)), data)
  distances <- abs(plogis(predict(fit)) - data$p)
  points <- predict(fit, data.frame(x = qlogis(at)), se.fit = TRUE)
  list(y = data$y, p = data$p, knots = fit$Design$parms$x,
       distances = unname(c(mean(distances), quantile(distances, c(0.5, 0.9)))),
       log_odds = unname(points$linear.predictors), errors = unname(points$se.fit))
}

by_survey <- function() {
  data <- generate(400, -1)
  data$cluster <- rep(1:40, 10)
  data$stratum <- data$cluster %% 4
  data$y <- rbinom(400, 1, plogis(data$x + rnorm(40, 0, 2)[data$cluster]))
  data$w <- round(runif(400, 1, 2), 3)
  knots <- wtd.quantile(data$x, data$w, seq(0.05, 0.95, length.out = 5), normwt = TRUE)
  design <- svydesign(~cluster, strata = ~stratum, weights = ~w, data = data)
  fit <- svyglm(eval(bquote(y ~ rcspline.eval(x, .(knots), inclx = TRUE))), design,
                family = quasibinomial, control = list(epsilon = 1e-14))
  points <- predict(fit, data.frame(x = qlogis(at)))
  distances <- abs(fitted(fit) - data$p)
  c(as.list(data[c("y", "p", "w", "cluster", "stratum")]),
    list(knots = unname(knots), log_odds = unname(coef(points)), errors = as.vector(SE(points)),
         distances = unname(c(weighted.mean(distances, data$w),
                              wtd.quantile(distances, data$w, c(0.5, 0.9), normwt = TRUE)))))
}

answers <- list(at = at, rms = Map(by_rms, c(110, 250, 700), c(-2.5, -1.5, -1)), survey = by_survey())
writeLines(jsonlite::toJSON(answers, digits = 12), "smooth_calibration.json")
