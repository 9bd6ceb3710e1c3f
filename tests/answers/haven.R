# Writes one made-up table as a clean CSV, and with haven in the formats of Stata, SPSS and SAS,
# each with its own kind of missing codes. Run it in this folder.
library(haven)
set.seed(16)
n <- 40
outcome <- rep(1:2, n / 2)
clean <- data.frame(
  outcome = outcome,
  marker = round(rnorm(n, 50 + 8 * outcome, 9), 1),
  risk = round(plogis(rnorm(n, outcome - 1.5)), 3),
  site = rep(1:2, each = n / 2)
)
clean$marker[c(3, 8, 30)] <- NA
clean$outcome[5] <- NA
write.csv(clean, "haven/clean.csv", row.names = FALSE)

with_codes <- function(marker, outcome) {
  table <- clean
  table$marker[c(3, 8, 30)] <- marker
  table$outcome[5] <- outcome
  table
}
outcomes <- c(well = 1, ill = 2)
sites <- c(south = 1, north = 2)

stata <- with_codes(tagged_na(c("a", "z", "k")), tagged_na("b"))
stata$outcome <- labelled(stata$outcome, c(outcomes, refused = tagged_na("b")))
stata$site <- labelled(stata$site, sites)
write_dta(stata, "haven/table.dta")

spss <- with_codes(c(-9, 900, 999), 9)
spss$marker <- labelled_spss(spss$marker, c(lost = -9), na_values = -9, na_range = c(900, Inf))
spss$outcome <- labelled_spss(spss$outcome, c(outcomes, refused = 9), na_values = 9)
spss$site <- labelled(spss$site, sites)
write_sav(spss, "haven/table.sav")
write_sav(spss, "haven/table.zsav", compress = "zsav")

sas <- with_codes(tagged_na(c("A", "Z", "_")), tagged_na("B"))
write_xpt(sas, "haven/table.xpt")
suppressWarnings(write_sas(sas, "haven/table.sas7bdat"))
