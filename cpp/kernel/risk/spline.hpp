// Restricted cubic splines: cubic between the knots, and straight beyond the outer ones.
#pragma once

#include <cmath>
#include <cstddef>

namespace rankroc {

inline constexpr std::size_t kMostKnots = 5;

// It has a term for each knot, counting the constant. So two knots make a line.
struct Spline {
  double knots[kMostKnots] = {NAN, NAN, NAN, NAN, NAN};  // Ascending, and then NaN.

  std::size_t terms() const;
  double span() const { return knots[terms() - 1] - knots[0]; }
  // Writes each term after the constant into a column. The first is 0 at the first knot and 1 at
  // the last, and none ever falls.
  void write_terms(const double* values, std::size_t n, double* const* columns) const;
};

}  // namespace rankroc
