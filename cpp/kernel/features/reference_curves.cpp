#include "kernel/features/reference_curves.hpp"

namespace rankroc {
namespace {

// (base + added)^3 - base^3, without cancellation.
double cube_gain(double base, double added) {
  return added * (3 * base * (base + added) + added * added);
}

}  // namespace

ReferenceCurves::ReferenceCurves(const Worker& worker, const SampleClasses& classes,
                                 const SortedFeature& feature, const ClassCurves& curves)
    : curves_(curves),
      above_zeros_(feature.above_zeros),
      before_(feature.listed + 1),
      points_(2 * feature.listed + 4) {
  for (const Row own : feature.zeros) zeros_ += own;
  if (zeros_) own_zeros_ = feature.zeros[kReference];
  Row count = before_[0] = 0;
  worker.in_order(feature.listed, [&](std::size_t i) {
    before_[i + 1] = count += classes.of_sample[feature.ranking.order[i]] == kReference;
  });
  const Curve<std::uint32_t> curve = curves.of(kReference);
  worker.in_order(curve.size() / 2 - 1, [&](std::size_t group) {
    const double start = curve[2 * group + 1].of[kPositive],
                 stop = curve[2 * group + 2].of[kPositive];
    own_spread_ += (stop - start) * start * stop;
  });
}

// The spread is (N^3 - sum of t^3) / 3, and the class changes only N and the groups that hold it.
Curve<std::uint32_t> ReferenceCurves::of(const Worker& worker, std::size_t k) {
  const Curve<std::uint32_t> curve = curves_.of(k);
  worker.in_order(curve.size(), [&](std::size_t g) {
    points_[g] = {{before(total(curve[g])), curve[g].of[kPositive]}};
  });
  double tied = 0;
  worker.in_order(curve.size() / 2 - 1, [&](std::size_t group) {
    const Counts from = points_[2 * group + 1], to = points_[2 * group + 2];
    tied += cube_gain(to.of[kNegative] - from.of[kNegative], to.of[kPositive] - from.of[kPositive]);
  });
  const Counts all = points_[curve.size() - 1];
  rank_spread_ = own_spread_ + (cube_gain(all.of[kNegative], all.of[kPositive]) - tied) / 3;
  return {points_.data(), curve.size()};
}

}  // namespace rankroc
