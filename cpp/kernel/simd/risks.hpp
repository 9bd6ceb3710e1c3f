// Passes over predicted risks that need no fit.
#pragma once

#include "kernel/simd/sums.hpp"

namespace rankroc::RANKROC_ISA {

inline RiskRanges risk_ranges(const double* risks, const Class* classes, std::size_t n) {
  F64 low[2] = {F64{} + 1, F64{} + 1}, high[2] = {};
  for (std::size_t i = 0; i < n; i += kWideLanes) {
    const F64 risk = load<F64>(risks + i), outcome = to_doubles(load_bytes<U64>(classes + i));
    const F64 label = lane_numbers<F64>() < double(n - i) ? outcome : F64{} - 1;
    for (int c = 0; c < 2; ++c) {
      low[c] = min(low[c], label == double(c) ? risk : F64{} + 1);
      high[c] = max(high[c], label == double(c) ? risk : F64{});
    }
  }
  const auto least = [](F64 x) { return reduce(x, [](F64 a, F64 b) { return min(a, b); }); };
  const auto most = [](F64 x) { return reduce(x, [](F64 a, F64 b) { return max(a, b); }); };
  return {{least(low[0]), least(low[1])}, {most(high[0]), most(high[1])}};
}

inline RiskSums risk_sums(const double* risks, const Class* classes, const double* weights,
                          std::size_t n) {
  RiskSums sums;
  sum_series(n, sums.of, [&](std::size_t i, F64* terms) __attribute__((always_inline)) {
    const F64 p = load<F64>(risks + i), error = to_doubles(load_bytes<U64>(classes + i)) - p;
    const F64 weight = weights ? load<F64>(weights + i) : F64{} + 1;
    const F64 factor = 1 - 2 * p, square = error * error;
    const F64 own[] = {p,     square,         error * factor, factor * factor * p * (1 - p),
                       p * p, square * square};
#pragma GCC unroll 8
    for (int k = 0; k < RiskSums::kCount; ++k) terms[k] = weight * own[k];
  });
  return sums;
}

inline void spline_terms(const double* knots, std::size_t n_knots, const double* values,
                         std::size_t n, double* const* columns) {
  const double origin = knots[0], scale = 1 / (knots[n_knots - 1] - origin);
  const double last_inner = (knots[n_knots - 2] - origin) * scale;
  const auto each_value = [n](const double* from, double* to, auto term) {
    std::size_t i = 0;
    for (; i + kWideLanes <= n; i += kWideLanes) store(to + i, term(load<F64>(from + i)));
    for (; i < n; ++i) to[i] = term(from[i]);
  };
  each_value(values, columns[0], [=](auto x) { return (x - origin) * scale; });
  for (std::size_t k = 0; k + 2 < n_knots; ++k) {
    const double knot = (knots[k] - origin) * scale, ratio = (1 - knot) / (1 - last_inner);
    const double final_slope = 3 * (1 - knot) * (last_inner - knot);
    each_value(columns[0], columns[k + 1], [=]<class T>(T x) {
      // Past the last knot the cubes would cancel, so the straight part is added on its own.
      const T within = x < 1 ? x : T{} + 1;
      const T a = within > knot ? within - knot : T{};
      const T b = within > last_inner ? within - last_inner : T{};
      return a * a * a - ratio * (b * b * b) + final_slope * (x - within);
    });
  }
}

}  // namespace rankroc::RANKROC_ISA
