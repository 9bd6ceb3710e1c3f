#include "kernel/features/screening.hpp"

#include "kernel/curve/delong.hpp"

namespace rankroc {

void screen_features(const Worker& worker, const Features& features, const Screen& screen,
                     Screened* results) {
  const auto visit = [&](const Worker& task, std::size_t index, const SortedFeature& feature) {
    const ClassCurves curves(task, features.classes, feature);
    for (std::size_t k = screen.first_class; k < features.classes.sizes.size(); ++k) {
      const Curve<std::uint32_t> curve = curves.of(k);
      const Counts all = curve.back();
      Screened& own = results[(k - screen.first_class) * features.batch.vectors + index];
      own = {double(all.of[kPositive]), double(all.of[kNegative]), NAN, NAN, NAN, NAN};
      if (!feature.usable || !all.of[kNegative] || !all.of[kPositive]) continue;
      const std::uint64_t twice = twice_concordant(task, curve);
      const AucVariance estimate = delong(task, curve, twice);
      own.auc = estimate.auc;
      own.variance = estimate.variance.of[kNegative] + estimate.variance.of[kPositive];
      own.null_variance = null_variance(curves.rank_spread(), all);
      own.score = screen.score(task, twice, curve.size(), [&](std::size_t g) { return curve[g]; });
    }
  };
  features.each(worker, 4, std::ref(visit));
}

}  // namespace rankroc
