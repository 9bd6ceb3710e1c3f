// The curves of a set of replicates, side by side: one pass over a marker's rows in score order.
#pragma once

#include "kernel/curve/statistics.hpp"
#include "kernel/design/draws.hpp"
#include "kernel/simd/censored_routines.hpp"

namespace rankroc {

template <class Amount>
const LaneRoutines<Amount>& lane_routines() {
  if constexpr (std::is_integral_v<Amount>) {
    return routines().replicates.counted;
  } else {
    return routines().replicates.weighted;
  }
}

// One replicate's point.
template <class Amount, class T>
ByClass<Amount> point_in_lane(const LanePoint<T>& point, std::size_t lane) {
  return {{Amount(point.of[kNegative].of[lane]), Amount(point.of[kPositive].of[lane])}};
}

// A set of replicates, as one cohort sees it.
struct LaneSet {
  const DrawCounts* counts;
  const Lanes<double>* factors = nullptr;  // If it is censored, 1 / G in each epoch.
};

// Amount is double if draws.weighted(), and else std::uint32_t.
class LaneWalk {
 public:
  // The curves have a point after each cell: see merge_tie_groups(). The draws must be in lanes.
  LaneWalk(const Worker& worker, const SortedMarker& marker, const RowDraws& draws,
           const Row* cell_of_group);
  // A censored cohort's curves back in time, with a point after each epoch and the censored as the
  // positives. Amount is double only if draws.weighted_as_drawn().
  LaneWalk(const Worker& worker, const DrawnCohort& cohort, const RowDraws& draws);

  // Calls read(points, n) on each stretch of the curves, from points[0] to points[n], until it
  // returns false. Returns the last point reached.
  template <class Amount, class Read>
  LanePoint<Amount> each_stretch(const Worker& worker, const LaneSet& set, Read read) const {
    constexpr std::size_t kSteps = 256 / sizeof(Amount);  // Their points stay in the L1 cache.
    alignas(64) LanePoint<Amount> points[kSteps + 2];
    points[0] = points[1] = {};
    for (std::size_t first = 0;; first += kSteps) {
      if (first && first % kPassRows == 0) worker.check();
      const Steps steps{&members_[first], &marks_[first],
                        weights_.data() ? &weights_[first] : nullptr,
                        std::min(kSteps, marks_.size() - first)};
      const std::size_t n = walk(set, steps, first, +points);
      if (!read(+points, n) || first + kSteps >= marks_.size()) return points[n];
      if (n) points[0] = points[n], points[1] = points[n + 1];
    }
  }

  // The last point of the curves.
  template <class Amount>
  LanePoint<Amount> totals(const Worker& worker, const LaneSet& set) const {
    if (!fixed_totals_) return each_stretch<Amount>(worker, set, [](auto...) { return true; });
    LanePoint<Amount> point;
    for (Class c : {kNegative, kPositive}) std::ranges::fill(point.of[c].of, fixed_totals_->of[c]);
    return point;
  }

  // Writes the curves of `n` lanes from `first_lane` on, which start `stride` points apart.
  template <class Amount>
  void write_curves(const Worker& worker, const LaneSet& set, std::size_t first_lane, std::size_t n,
                    ByClass<Amount>* curves, std::size_t stride) const;

  // Whether products of two amounts are far from overflow and underflow.
  bool has_moderate_weights() const { return moderate_; }

 private:
  // The rows' groups, in the order of the walk.
  struct Groups {
    std::size_t count;
    const Row* of_row;
    const Class* classes;        // A row that is kOmitted takes no step.
    const Row* cells = nullptr;  // Null if each group is a cell.
  };
  // How many steps each group has, from index 1 on.
  static Buffer<Row> count_steps(const Worker& worker, const Subjects& subjects,
                                 const RowDraws& draws, const Groups& groups);
  void lay_steps(const Worker& worker, const Subjects& subjects, const RowDraws& draws,
                 const Groups& groups, Buffer<Row> sizes, bool weighted, const Row* epoch_of_row);

  template <class Amount>
  std::size_t walk(const LaneSet& set, const Steps& steps, std::size_t first,
                   LanePoint<Amount>* points) const {
    if constexpr (!std::is_integral_v<Amount>) {
      if (epochs_.data())
        return censored_routines().walk(set.counts, steps, {set.factors, &epochs_[first]}, points);
    }
    return lane_routines<Amount>().walk(set.counts, steps, points);
  }

  Buffer<Row> members_;
  Buffer<std::uint8_t> marks_;
  Buffer<double> weights_;
  Buffer<Row> epochs_;  // If the steps have factors.
  std::optional<Counts> fixed_totals_;
  bool moderate_ = true;
};

// Estimates G anew in each replicate of a set.
class LaneCensoring {
 public:
  LaneCensoring(const Worker& worker, const DrawnCohort& cohort, const RowDraws& draws)
      : walk_(worker, cohort, draws),
        epochs_(cohort.follow_up->epochs),
        weighted_(draws.weighted_as_drawn()) {}

  std::size_t bytes() const { return epochs_ * sizeof(Lanes<double>); }
  // The factors lie in `space`, which is made on first use.
  LaneSet reweigh(const Worker& worker, const DrawCounts* counts,
                  Buffer<Lanes<double>>& space) const;

 private:
  LaneWalk walk_;
  std::size_t epochs_;
  bool weighted_;
};

}  // namespace rankroc
