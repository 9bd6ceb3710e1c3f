// The sums of squares from which a clustered or stratified variance is made. Knows no scores.
#pragma once

#include "kernel/design/units.hpp"

namespace rankroc {

// T is the total of a unit's influences.
struct UnitSquares {
  // The sum of T^2. With strata, the sum over strata of K / (K - 1) * sum (T - mean T)^2, over all
  // K units of the stratum, in use or not.
  double squares = 0;
  Weights class_squares{};  // The sum of T^2, where T takes only the rows of one class.
  // How many have a row in use.
  std::size_t units = 0;
  Counts class_units{};
  std::size_t strata = 0;
};

// `influences` has a value for each row.
UnitSquares unit_squares(const Worker& worker, const Cohort& cohort, const Units& units,
                         const double* influences);

}  // namespace rankroc
