# Writes epir.json: generated 2x2 tables with the answers of epiR's epi.tests and of binom.test.
# Run in this folder: Rscript epir.R
suppressMessages(library(epiR))
set.seed(20270102)

measures <- c(
  sensitivity = "se", specificity = "sp", ppv = "pv.pos", npv = "pv.neg", accuracy = "diag.ac",
  positive_likelihood_ratio = "lr.pos", negative_likelihood_ratio = "lr.neg",
  diagnostic_odds_ratio = "diag.or"
)
describe <- function(size, level) {
  cells <- setNames(1 + drop(rmultinom(1, size, rexp(4))), c("tp", "fp", "fn", "tn"))
  by <- function(method) {
    detail <- epi.tests(unname(cells), method = method, conf.level = level)$detail
    lapply(measures, function(m) unname(unlist(detail[detail$statistic == m, 2:4])))
  }
  exact <- binom.test(cells[["tp"]], cells[["tp"]] + cells[["fn"]], conf.level = level)
  list(
    cells = as.list(cells), level = level, "clopper-pearson" = by("exact"), wilson = by("wilson"),
    binom.test = as.vector(exact$conf.int)
  )
}
tables <- Map(describe, c(8, 20, 60, 200, 1000, 50000), c(0.95, 0.9, 0.99))
origin <- paste("epiR", packageVersion("epiR"), "on", R.version.string)
jsonlite::write_json(list(origin = origin, tables = tables), "epir.json", digits = NA, auto_unbox = TRUE)
