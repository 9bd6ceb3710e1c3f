// Braga, Costa and Oliveira's (2013) sectors: the area under a curve, cut by rays from (1, 0).
#pragma once

#include <array>
#include <cmath>
#include <numbers>

#include "kernel/order/tie_table.hpp"

namespace rankroc {

inline constexpr std::size_t kSectors = 101;
inline constexpr double kSectorAngle = std::numbers::pi / 2 / kSectors;

// How far each ray runs to the curve. The first points at (1, 1) and the last at (0, 0).
template <class Amount>
std::array<double, kSectors + 1> ray_lengths(Curve<Amount> curve) {
  static const auto sines = [] {
    std::array<double, kSectors + 1> values;
    for (std::size_t k = 0; k <= kSectors; ++k) values[k] = std::sin(double(k) * kSectorAngle);
    return values;
  }();
  const double negatives = curve.back().of[kNegative], positives = curve.back().of[kPositive];
  std::array<double, kSectors + 1> lengths;
  lengths.front() = lengths.back() = 1;
  for (std::size_t k = 1; k < kSectors; ++k) {
    const double sine = sines[k], cosine = sines[kSectors - k];
    const auto across = [&](const ByClass<Amount>& p) {
      return (1 - p.of[kNegative] / negatives) * cosine - p.of[kPositive] / positives * sine;
    };
    const auto along = [&](const ByClass<Amount>& p) {
      return (1 - p.of[kNegative] / negatives) * sine + p.of[kPositive] / positives * cosine;
    };
    const auto to = std::ranges::partition_point(curve, [&](auto& p) { return across(p) > 0; });
    lengths[k] =
        std::lerp(along(to[-1]), along(*to), across(to[-1]) / (across(to[-1]) - across(*to)));
  }
  return lengths;
}

// Adds `sign` times the area of each sector.
template <class Amount>
void add_sector_areas(Curve<Amount> curve, double sign, double* areas) {
  const auto lengths = ray_lengths(curve);
  const double factor = sign * std::sin(kSectorAngle) / 2;
  for (std::size_t k = 0; k < kSectors; ++k) areas[k] += factor * lengths[k] * lengths[k + 1];
}

}  // namespace rankroc
