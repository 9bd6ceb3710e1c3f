# Writes proc.json: generated data with pROC's answers. Run in this folder: Rscript proc.R
suppressMessages(library(pROC))
set.seed(20270102)

generate <- function(m, n, shift, digits) {
  y <- sample(c(rep(1, m), rep(0, n)))
  shared <- rnorm(m + n)
  list(
    y = y,
    a = round(shared + rnorm(m + n) + shift * y, digits),
    b = round(shared + rnorm(m + n) * (1 + y) + 0.6 * shift * y, digits)
  )
}

curve <- function(y, x) roc(y, x, levels = c(0, 1), direction = "<", quiet = TRUE)

describe <- function(data, other) {
  a <- curve(data$y, data$a)
  b <- curve(data$y, data$b)
  paired <- roc.test(a, b, method = "delong", paired = TRUE)
  unpaired <- roc.test(a, curve(other$y, other$b), method = "delong", paired = FALSE)
  partial <- function(focus, correct) {
    as.numeric(auc(a, partial.auc = c(0.95, 0.7), partial.auc.focus = focus, partial.auc.correct = correct))
  }
  c(data, list(
    auc = as.numeric(a$auc),
    variance = var(a, method = "delong"),
    interval = as.numeric(ci.auc(a, method = "delong"))[c(1, 3)],
    sensitivities = rev(a$sensitivities),
    specificities = rev(a$specificities),
    paired = list(
      z = unname(paired$statistic), p = paired$p.value, interval = as.numeric(paired$conf.int),
      p_greater = roc.test(a, b, method = "delong", alternative = "greater")$p.value
    ),
    unpaired = list(t = unname(unpaired$statistic), df = unname(unpaired$parameter), p = unpaired$p.value),
    bootstrap_interval = as.numeric(ci.auc(a, method = "bootstrap", boot.n = 20000))[c(1, 3)],
    bootstrap_z = unname(roc.test(a, b, method = "bootstrap", boot.n = 20000)$statistic),
    best = coords(a, "best", ret = c("specificity", "sensitivity", "ppv", "npv", "accuracy")),
    topleft = coords(a, "best", best.method = "closest.topleft", best.weights = c(3, 0.1), ret = c("specificity", "sensitivity")),
    sensitivity_at = coords(a, c(0.5, 0.83, 0.9, 1), input = "specificity", ret = "sensitivity")$sensitivity,
    specificity_at = coords(a, c(0.5, 0.8, 0.93, 1), input = "sensitivity", ret = "specificity")$specificity,
    band = unname(ci.se(a, specificities = c(0.7, 0.9), boot.n = 10000)[, c(1, 3)]),
    binormal = as.numeric(smooth(a, method = "binormal")$auc),
    density = as.numeric(smooth(a, method = "density")$auc),
    partial = list(
      specificity = c(partial("specificity", FALSE), partial("specificity", TRUE)),
      sensitivity = c(partial("sensitivity", FALSE), partial("sensitivity", TRUE))
    )
  ))
}

sets <- list(generate(40, 70, 1.5, 4), generate(55, 30, 2, 0), generate(15, 200, 2.5, 1))
# Each set's unpaired test is against marker b of the next set.
answers <- lapply(seq_along(sets), function(k) describe(sets[[k]], sets[[k %% length(sets) + 1]]))
# pROC breaks ties by row order in Venkatraman's tests, so these data have none.
untied <- generate(45, 45, 1.2, 12)
other <- generate(45, 45, 1.8, 12)
permuted <- function(second, paired) {
  found <- roc.test(curve(untied$y, untied$a), second, method = "venkatraman", paired = paired, boot.n = 10000)
  list(E = unname(found$statistic), p = found$p.value)
}
venkatraman <- list(
  data = untied, other = other,
  paired = permuted(curve(untied$y, untied$b), TRUE), unpaired = permuted(curve(other$y, other$a), FALSE)
)
classes <- list(y = sample(rep(c("a", "b", "c"), c(12, 20, 9))))
classes$scores <- round(matrix(rnorm(123), 41, dimnames = list(NULL, c("a", "b", "c"))) + outer(classes$y, c("a", "b", "c"), "=="), 1)
classes$auc <- as.numeric(multiclass.roc(classes$y, classes$scores)$auc)

origin <- paste("pROC", packageVersion("pROC"), "on", R.version.string)
jsonlite::write_json(list(origin = origin, sets = answers, venkatraman = venkatraman, classes = classes), "proc.json", digits = NA, auto_unbox = TRUE)
