// The measures of a yes-or-no call, with the derivatives that their variances come from. They are
// finite, since a divisor of 0 is taken as half a subject.
#pragma once

namespace rankroc {

// A number for each cell of a two-by-two table.
struct ByCell {
  double tp, fn, fp, tn;
};

// A value, and its derivative by the amount in each cell.
struct Linearised {
  double value;
  ByCell slopes;
};

// One weighted sum of the cells over another. With `of_rates`, which is 0 or 1, each cell is first
// made a share of its class.
Linearised linearised_ratio(ByCell amounts, ByCell top, ByCell bottom, double of_rates,
                            double n_negatives);

Linearised linearised_odds_ratio(ByCell amounts, double n_positives, double n_negatives);

}  // namespace rankroc
