#include "kernel/features/screening.hpp"

#include "kernel/curve/delong.hpp"
#include "kernel/features/reference_curves.hpp"

namespace rankroc {

void screen_features(const Worker& worker, const Features& features, const Screen& screen,
                     Screened* results, CentredRanks* ranks) {
  const SampleClasses& classes = features.classes;
  const auto visit = [&](const Worker& task, std::size_t index, const SortedFeature& feature) {
    if (ranks) ranks[index] = CentredRanks(task, classes, feature);
    const ClassCurves curves(task, classes, feature);
    std::optional<ReferenceCurves> pairs;
    if (screen.against_reference) pairs.emplace(task, classes, feature, curves);
    for (std::size_t k = screen.first_class; k < classes.sizes.size(); ++k) {
      const Curve<std::uint32_t> curve = pairs ? pairs->of(task, k) : curves.of(k);
      const Counts all = curve.back();
      Screened& own = results[(k - screen.first_class) * features.batch.vectors + index];
      own = {double(all.of[kPositive]), double(all.of[kNegative]), NAN, NAN, NAN, NAN};
      // A value that some third class lacks does not spoil a pair.
      const bool whole_pair =
          pairs && classes.complete &&
          total(all) == classes.sizes[ReferenceCurves::kReference] + classes.sizes[k];
      if (!(feature.usable || whole_pair) || !all.of[kNegative] || !all.of[kPositive]) continue;
      const std::uint64_t twice = twice_concordant(task, curve);
      const AucVariance estimate = delong(task, curve, twice);
      own.auc = estimate.auc;
      own.variance = estimate.variance.of[kNegative] + estimate.variance.of[kPositive];
      own.null_variance = null_variance(pairs ? pairs->rank_spread() : curves.rank_spread(), all);
      own.score = screen.score(task, twice, curve.size(), [&](std::size_t g) { return curve[g]; });
    }
  };
  features.each(worker, 4, std::ref(visit));
}

}  // namespace rankroc
