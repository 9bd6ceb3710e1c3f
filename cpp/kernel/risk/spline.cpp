#include "kernel/risk/spline.hpp"

#include <algorithm>

#include "kernel/simd/dispatch.hpp"

namespace rankroc {

std::size_t Spline::terms() const {
  return std::size_t(std::ranges::count_if(knots, [](double knot) { return knot == knot; }));
}

void Spline::write_terms(const double* values, std::size_t n, double* const* columns) const {
  const std::size_t count = terms();
  if (count >= 2) routines().spline_terms(knots, count, values, n, columns);
}

}  // namespace rankroc
