#include "kernel/resampling/bands.hpp"

#include "kernel/curve/curve_gaps.hpp"
#include "kernel/curve/operating_points.hpp"
#include "kernel/resampling/replicate_summary.hpp"

namespace rankroc {

void confidence_band(const Worker& worker, const SortedMarker& marker, const RowDraws& draws,
                     std::span<const double> fprs, double tail, bool simultaneous,
                     double* estimates, double* lows, double* highs, double* standard_errors) {
  const std::size_t count = draws.plan().replicates;
  const Buffer<double> values(fprs.size() * count), distances(count);
  // A class's rate varies as one over the root of its size, so each axis is stretched by that root.
  const Weights sizes = effective_sizes(worker, *marker.subjects);
  const Weights slope{{std::sqrt(sizes.of[kNegative]), std::sqrt(sizes.of[kPositive])}};
  marker.table.visit([&](auto curve) {
    Resampler(worker, {&marker, 1}, draws, Detail::kCorners)
        .each(worker,
              [&](const Worker& task, std::size_t r, std::size_t, auto replicate, const double*) {
                task.in_order(fprs.size(), [&](std::size_t i) {
                  values[i * count + r] = point_at(replicate, kNegative, fprs[i]).other_rate;
                });
                double largest = 0;
                if (simultaneous)
                  each_gap(task, replicate, curve, slope,
                           [&](double, double gap) { largest = std::max(largest, std::abs(gap)); });
                distances[r] = largest;
              });
    const double rise =
        summarise_replicates(worker, {distances.data(), count}, {1 - 2 * tail, NAN}).quantiles[0];
    const double run = rise * slope.of[kPositive] / slope.of[kNegative];
    const auto tpr_at = [&](double fpr) {
      return fpr < 0 ? 0 : point_at(curve, kNegative, std::min(fpr, 1.0)).other_rate;
    };
    worker.each(fprs.size(), [&](std::size_t i, const Worker& task) {
      const ReplicateSummary summary =
          summarise_replicates(task, {&values[i * count], count}, {tail, 1 - tail});
      estimates[i] = tpr_at(fprs[i]);
      lows[i] = summary.quantiles[0];
      highs[i] = summary.quantiles[1];
      standard_errors[i] = summary.standard_error;
      if (!simultaneous || fprs[i] == 1) return;
      lows[i] = std::clamp(tpr_at(fprs[i] - run) - rise, 0.0, lows[i]);
      highs[i] = std::clamp(tpr_at(fprs[i] + run) + rise, highs[i], 1.0);
    });
  });
}

}  // namespace rankroc
