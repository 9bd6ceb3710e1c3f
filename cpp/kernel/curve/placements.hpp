// A row's placement is twice the amount of the other class that is ranked ahead of it, ties
// counting half. Without weights it is an exact integer. With P positives and N negatives, DeLong's
// component is placement / 2P for a negative, and 1 - placement / 2N for a positive.
#pragma once

#include "kernel/order/tie_table.hpp"

namespace rankroc {

// Of a row of class `own` in the tie group that starts at `point`.
template <class Amount>
auto placement_at(const ByClass<Amount>* point, std::size_t own) {
  using Wide = std::conditional_t<std::is_integral_v<Amount>, std::int64_t, double>;
  return Wide(point[0].of[own ^ 1]) + point[1].of[own ^ 1];
}

// Calls use(row, class, placement) for each row in use.
template <class Amount, class Use>
void each_placement(const Worker& worker, const Subjects& subjects, const Row* tie_group_of_row,
                    Curve<Amount> curve, Use use) {
  worker.each_range(subjects.size(), kPassRows / 4,
                    [&](std::size_t first, std::size_t n, const Worker&) {
                      const Class* classes = subjects.classes.data();
                      const ByClass<Amount>* points = curve.data();
                      const Row* groups = tie_group_of_row;
#pragma GCC unroll 4
                      for (std::size_t row = first; row < first + n; ++row) {
                        const std::size_t own = classes[row];
                        if (own == kOmitted) continue;
                        use(row, own, placement_at(points + groups[row], own));
                      }
                    });
}

// Of one marker, or two on the same subjects. Weights are ignored, and omitted rows are unset.
struct Placements {
  Buffer<std::int64_t> of_row[2];
  std::int64_t twice_concordant[2] = {};
  Weights mean;  // In each class, of the first marker's placements minus any second's.
};

Placements place_rows(const Worker& worker, const Subjects& subjects,
                      std::span<const Scores> scores);

// In each class. Exact when whole, so that equal placements have a variance of exactly zero.
Weights mean_placements(std::int64_t twice_concordant, std::int64_t twice_discordant,
                        Counts counts);

}  // namespace rankroc
