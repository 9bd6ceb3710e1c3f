#include "kernel/resampling/best_threshold.hpp"

#include <bit>

namespace rankroc {

void bootstrap_best(const Worker& worker, const SortedMarker& marker, const RowDraws& draws,
                    const Criterion& criterion, Choice* choices) {
  const Subjects& subjects = *marker.subjects;
  const Class* classes = subjects.classes.data();
  const Row* groups = marker.table.tie_group_of_row.data();
  const double* given = subjects.weights.data();
  const Subjects& observed = draws.drawn(subjects);
  const double* copies =
      observed.frequencies && !draws.strata() ? observed.weights.data() : nullptr;
  Resampler(worker, {&marker, 1}, draws, Detail::kRows)
      .each(worker, [&](const Worker& task, std::size_t r, std::size_t, auto curve,
                        const double* drawn) {
        const auto best = best_points(task, curve, criterion);
        // Take the middle optimum. If there are two, replicates alternate between them.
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
        if (copies) {
          // Of w like subjects, each is missed by k draws among them with chance (1 - 1 / w)^k.
          add_up([=](std::size_t row) { return std::pow(1 - 1 / copies[row], drawn[row]); });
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
