#include "kernel/resampling/bands.hpp"

#include <bit>

#include "kernel/curve/curve_gaps.hpp"
#include "kernel/resampling/replicate_summary.hpp"

namespace rankroc {

void confidence_band(const Worker& worker, const Arm& arm, const Resampling& plan,
                     std::span<const double> fprs, double tail, bool simultaneous,
                     double* estimates, double* lows, double* highs) {
  const std::size_t count = plan.replicates;
  const Buffer<double> values(fprs.size() * count), distances(count);
  // A class's rate varies as one over the root of its size, so each axis is stretched by that root.
  const Weights sizes = effective_sizes(worker, *arm.subjects);
  const Weights slope{{std::sqrt(sizes.of[kNegative]), std::sqrt(sizes.of[kPositive])}};
  arm.table->visit([&](auto curve) {
    Resampler(worker, {&arm, 1}, plan, Detail::kCorners)
        .each(worker, [&](const Worker& task, std::size_t r, const auto& curves, const double*) {
          task.in_order(fprs.size(), [&](std::size_t i) {
            values[i * count + r] = point_at(curves[0], kNegative, fprs[i]).other_rate;
          });
          double largest = 0;
          if (simultaneous)
            each_gap(task, curves[0], curve, slope,
                     [&](double, double gap) { largest = std::max(largest, std::abs(gap)); });
          distances[r] = largest;
        });
    const double rise =
        spread_of(worker, {distances.data(), count}, {1 - 2 * tail, NAN}).quantiles[0];
    const double run = rise * slope.of[kPositive] / slope.of[kNegative];
    const auto tpr_at = [&](double fpr) {
      return fpr < 0 ? 0 : point_at(curve, kNegative, std::min(fpr, 1.0)).other_rate;
    };
    worker.each(fprs.size(), [&](std::size_t i, const Worker& task) {
      const Spread spread = spread_of(task, {&values[i * count], count}, {tail, 1 - tail});
      estimates[i] = tpr_at(fprs[i]);
      lows[i] = spread.quantiles[0];
      highs[i] = spread.quantiles[1];
      if (!simultaneous || fprs[i] == 1) return;
      lows[i] = std::clamp(tpr_at(fprs[i] - run) - rise, 0.0, lows[i]);
      highs[i] = std::clamp(tpr_at(fprs[i] + run) + rise, highs[i], 1.0);
    });
  });
}

void bootstrap_best(const Worker& worker, const Arm& arm, const Resampling& plan,
                    const Criterion& criterion, Choice* choices) {
  const Subjects& subjects = *arm.subjects;
  const Class* classes = subjects.classes.data();
  const Row* groups = arm.table->group_of_row.data();
  const double* given = subjects.weights.data();
  const bool many_in_a_row = subjects.frequencies && plan.strata.empty();
  Resampler(worker, {&arm, 1}, plan, Detail::kRows)
      .each(worker, [&](const Worker& task, std::size_t r, const auto& curves,
                        const double* drawn) {
        const auto curve = curves[0];
        const auto best = best_points(task, curve, criterion);
        // Of two middle optima, replicates take each in turn.
        const std::size_t point = best[(best.size() - r % 2) / 2];
        double sums[4][3][2] = {};  // Neighbouring rows add to different sums, and need not wait.
        const auto add_up = [&](auto chance_missed) {
          task.in_order(subjects.size(),
                        [&sums, classes, groups, given, point, chance_missed](std::size_t row) {
                          if (classes[row] == kOmitted) return;
                          sums[row % 4][classes[row]][groups[row] < point] +=
                              (given ? given[row] : 1) * chance_missed(row);
                        });
        };
        if (many_in_a_row) {
          // Of w like subjects, each is missed by k draws among them with chance (1 - 1 / w)^k.
          add_up([=](std::size_t row) { return std::pow(1 - 1 / given[row], drawn[row]); });
        } else {
          static constexpr double kIfZero[] = {0, 1};
          add_up([=](std::size_t row) {
            return kIfZero[std::bit_cast<std::uint64_t>(drawn[row]) == 0];
          });
        }
        choices[r].point = double(point);
        for (Class c : {kNegative, kPositive}) {
          choices[r].rates.of[c] = double(curve[point].of[c]) / curve.back().of[c];
          choices[r].left_out.of[c] = choices[r].called.of[c] = 0;
          for (const auto& part : sums) {
            choices[r].left_out.of[c] += part[c][0] + part[c][1];
            choices[r].called.of[c] += part[c][1];
          }
        }
      });
}

}  // namespace rankroc
