// What a simulation keeps of an analysis's answers for a block of studies.
#pragma once

#include <cstddef>

namespace rankroc {

// A value for each study. A column that the analysis does not give is null.
struct Answers {
  std::size_t studies;
  const double *estimates, *standard_errors, *lows, *highs, *pvalues;
};

// How many values are not NaN, their mean, and their sum of squares about it.
struct Spread {
  std::size_t n;
  double mean, squares;
};

struct Performance {
  Spread estimates, variances, widths;
  std::size_t covered, rejected;
  std::size_t failed;  // The studies in which any answer is NaN.
};

// A NaN limit is a miss, and a NaN p-value rejects nothing.
Performance performance_of(const Answers& answers, double true_value, double alpha);

}  // namespace rankroc
