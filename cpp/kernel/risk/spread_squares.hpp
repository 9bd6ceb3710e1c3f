// Wu and Lee's measures with their variances, under any design.
#pragma once

#include "kernel/design/pooled_rows.hpp"

namespace rankroc {

// Gini, Pietra and scaled Brier. Only their prevalence needs outcomes, so censored rows count too.
struct SpreadSquares {
  double estimates[3];
  double squares[3];  // Sums of squared totals of influences.
};

// The rows' values are their risks.
SpreadSquares spread_squares(const Worker& worker, const PooledRows& rows);

}  // namespace rankroc
