// The curves of a set of replicates, side by side: one pass over a marker's rows in score order.
#pragma once

#include "kernel/curve/statistics.hpp"
#include "kernel/design/draws.hpp"

namespace rankroc {

template <class Amount>
const LaneRoutines<Amount>& lane_routines() {
  if constexpr (std::is_integral_v<Amount>) {
    return routines().replicates.counted;
  } else {
    return routines().replicates.weighted;
  }
}

// Amount is double if draws.weighted(), and else std::uint32_t.
class LaneWalk {
 public:
  // The curves have a point after each cell: see merge_tie_groups(). The draws must be in lanes.
  LaneWalk(const Worker& worker, const SortedMarker& marker, const RowDraws& draws,
           const Row* cell_of_group);

  // Calls read(points, n) on each stretch of the curves, from points[0] to points[n], until it
  // returns false. Returns the last point reached.
  template <class Amount, class Read>
  LanePoint<Amount> each_stretch(const Worker& worker, const DrawCounts* counts, Read read) const {
    constexpr std::size_t kSteps = 256 / sizeof(Amount);  // Their points stay in the L1 cache.
    alignas(64) LanePoint<Amount> points[kSteps + 2];
    points[0] = points[1] = {};
    for (std::size_t first = 0;; first += kSteps) {
      if (first && first % kPassRows == 0) worker.check();
      const Steps steps{&members_[first], &marks_[first],
                        weights_.data() ? &weights_[first] : nullptr,
                        std::min(kSteps, marks_.size() - first)};
      const std::size_t n = lane_routines<Amount>().walk(counts, steps, points);
      if (!read(+points, n) || first + kSteps >= marks_.size()) return points[n];
      if (n) points[0] = points[n], points[1] = points[n + 1];
    }
  }

  // The last point of the curves.
  template <class Amount>
  LanePoint<Amount> totals(const Worker& worker, const DrawCounts* counts) const {
    if (!fixed_totals_) return each_stretch<Amount>(worker, counts, [](auto...) { return true; });
    LanePoint<Amount> point;
    for (Class c : {kNegative, kPositive}) std::ranges::fill(point.of[c].of, fixed_totals_->of[c]);
    return point;
  }

  // Writes the curves of `n` lanes from `first_lane` on, which start `stride` points apart.
  template <class Amount>
  void write_curves(const Worker& worker, const DrawCounts* counts, std::size_t first_lane,
                    std::size_t n, ByClass<Amount>* curves, std::size_t stride) const;

  // Whether products of two amounts are far from overflow and underflow.
  bool has_moderate_weights() const { return moderate_; }

 private:
  Buffer<Row> members_;
  Buffer<std::uint8_t> marks_;
  Buffer<double> weights_;
  std::optional<Counts> fixed_totals_;
  bool moderate_ = true;
};

}  // namespace rankroc
