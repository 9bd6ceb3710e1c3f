#include "kernel/risk/spline.hpp"

#include <algorithm>

namespace rankroc {
namespace {

// max(x, 0), in a form that compilers vectorise.
double positive_part(double x) { return (x + std::abs(x)) * 0.5; }

}  // namespace

std::size_t Spline::terms() const {
  return std::size_t(std::ranges::count_if(knots, [](double knot) { return knot == knot; }));
}

void Spline::write_terms(const double* values, std::size_t n, double* const* columns) const {
  const std::size_t count = terms();
  if (count < 2) return;
  const double origin = knots[0], scale = 1 / span();
  double* line = columns[0];
  for (std::size_t i = 0; i < n; ++i) line[i] = (values[i] - origin) * scale;
  const double last_inner = (knots[count - 2] - origin) * scale;
  for (std::size_t k = 0; k + 2 < count; ++k) {
    const double knot = (knots[k] - origin) * scale, ratio = (1 - knot) / (1 - last_inner);
    const double final_slope = 3 * (1 - knot) * (last_inner - knot);
    double* column = columns[k + 1];
    for (std::size_t i = 0; i < n; ++i) {
      // Past the last knot the cubes would cancel, so the straight part is added on its own.
      const double beyond = positive_part(line[i] - 1), within = line[i] - beyond;
      const double a = positive_part(within - knot), b = positive_part(within - last_inner);
      column[i] = a * a * a - ratio * (b * b * b) + final_slope * beyond;
    }
  }
}

}  // namespace rankroc
