# Answers bench/inference_jobs.py: evaluates each line of standard input, and prints one number.
suppressMessages(library(pROC))

load_curves <- function(path) {
  columns <- matrix(readBin(path, "double", file.size(path) / 8), ncol = 3)
  curve <- function(k) roc(columns[, 1], columns[, k], levels = c(0, 1), direction = "<", quiet = TRUE)
  a <<- curve(2)
  b <<- curve(3)
  0
}

partial <- function(curve) auc(curve, partial.auc = c(1, 0.8))

input <- file("stdin", "r")
while (length(line <- readLines(input, 1))) {
  cat(suppressWarnings(eval(parse(text = line))), "\n")
  flush(stdout())
}
