# Writes survey.json: generated surveys with the answers of R's survey package.
# Run in this folder: Rscript survey.R
suppressMessages(library(survey))
set.seed(20270102)

weighted_auc <- function(w, y, x) {
  wins <- outer(x[y == 1], x[y == 0], ">") + outer(x[y == 1], x[y == 0], "==") / 2
  drop(w[y == 1] %*% wins %*% w[y == 0]) / (sum(w[y == 1]) * sum(w[y == 0]))
}
estimates <- function(w, data) {
  a <- weighted_auc(w, data$y, data$a)
  b <- weighted_auc(w, data$y, data$b)
  c(a = a, b = b, difference = a - b)
}

# The linearised values are derivatives by each weight, taken numerically by a complex step.
linearised <- function(data) {
  t(sapply(seq_len(nrow(data)), function(i) {
    Im(estimates(data$w + 1e-20i * (seq_len(nrow(data)) == i), data)) / 1e-20
  }))
}

describe <- function(data, ids, keep) {
  values <- matrix(0, nrow(data), 3, dimnames = list(NULL, c("za", "zb", "zd")))
  values[keep, ] <- linearised(data[keep, ])
  whole <- svydesign(ids = ids, strata = ~stratum, weights = ~w, nest = TRUE, data = cbind(data, values, keep))
  part <- subset(whole, keep)
  replicated <- function(...) {
    design <- subset(as.svrepdesign(whole, ...), keep)
    unname(SE(withReplicates(design, estimates)))
  }
  total <- svytotal(~ za + zb + zd, part)
  list(
    keep = keep,
    clustered = length(all.vars(ids)) > 0,
    estimates = unname(estimates(data$w[keep], data[keep, ])),
    standard_errors = unname(SE(total)),
    covariance = unname(vcov(total)[1:2, 1:2]),
    df = degf(part),
    jackknife = replicated(type = "JKn"),
    bootstrap = replicated(type = "subbootstrap", replicates = 5000)
  )
}

# Cluster keys start again in each stratum.
clusters <- c(2, 3, 5, 8, 12, 4)
units <- data.frame(stratum = rep(seq_along(clusters), clusters), cluster = sequence(clusters))
units$effect <- rnorm(nrow(units), sd = 0.7) + units$stratum / 4
data <- units[sample(rep(seq_len(nrow(units)), sample(4:10, nrow(units), TRUE))), ]
n <- nrow(data)
data$y <- rbinom(n, 1, plogis(data$effect - 1))
data$a <- round(data$effect + rnorm(n) + data$y, 1)
data$b <- round(data$a / 2 + rnorm(n) + 0.2 * data$y * data$stratum)
data$w <- round(runif(n, 1, 3) * (1 + data$stratum %% 3), 2)
data$effect <- NULL

everyone <- rep(TRUE, n)
# It lacks a whole stratum and some whole clusters, and has one cluster of the first stratum.
some <- runif(n) < 0.8 & data$stratum != 2 & data$cluster != 2
answers <- list(
  clusters = describe(data, ~cluster, everyone),
  rows = describe(data, ~1, everyone),
  "subpopulation of clusters" = describe(data, ~cluster, some),
  "subpopulation of rows" = describe(data, ~1, some)
)
origin <- paste("survey", packageVersion("survey"), "on", R.version.string)
jsonlite::write_json(list(origin = origin, data = as.list(data), answers = answers), "survey.json", digits = NA, auto_unbox = TRUE)
