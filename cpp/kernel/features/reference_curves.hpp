// The curve of each class against one reference class, from the same sort as all the others.
#pragma once

#include "kernel/features/sorted_feature.hpp"

namespace rankroc {

class ReferenceCurves {
 public:
  static constexpr Row kReference = 0;

  ReferenceCurves(const Worker& worker, const SampleClasses& classes, const SortedFeature& feature,
                  const ClassCurves& curves);

  // It lasts until the next call, as does rank_spread().
  Curve<std::uint32_t> of(const Worker& worker, std::size_t k);
  // As CurveSums::kRankSpread, over the samples of those two classes.
  double rank_spread() const { return rank_spread_; }

 private:
  // How many samples of the reference come before a place that no tie group spans.
  Row before(std::size_t place) const {
    return place <= above_zeros_ ? before_[place] : before_[place - zeros_] + own_zeros_;
  }

  const ClassCurves& curves_;
  const std::size_t above_zeros_;
  std::size_t zeros_ = 0;
  Row own_zeros_ = 0;
  Buffer<Row> before_;  // For each listed place, without the zeros.
  Buffer<Counts> points_;
  double own_spread_ = 0, rank_spread_ = 0;
};

}  // namespace rankroc
