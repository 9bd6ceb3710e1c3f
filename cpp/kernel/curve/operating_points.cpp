#include "kernel/curve/operating_points.hpp"

namespace rankroc {
namespace {

template <class Amount>
bool is_kept(Curve<Amount> curve, std::size_t g, Keep keep) {
  if (keep == Keep::kAll || g < 2 || g + 1 == curve.size()) return true;
  const auto step = [&](std::size_t to, Class c) { return curve[to].of[c] - curve[to - 1].of[c]; };
  if (keep == Keep::kNearPositives)
    return (step(g, kPositive) != 0) | (step(g + 1, kPositive) != 0);
  return (step(g, kNegative) != step(g + 1, kNegative)) |
         (step(g, kPositive) != step(g + 1, kPositive));
}

}  // namespace

AccuratePoint most_accurate(const Worker& worker, const Subjects& subjects, const TieTable& table) {
  return table.visit([&](auto curve) {
    const auto best = best_points(worker, curve, {});
    const std::size_t point = best[best[0] == 0 && best.size() > 1];
    const double negatives = curve.back().of[kNegative], positives = curve.back().of[kPositive];
    const double fp = curve[point].of[kNegative], tp = curve[point].of[kPositive];
    AccuratePoint result{
        (tp + (negatives - fp)) / (positives + negatives), fp / negatives, tp / positives, {}};
    if (point == 0) return result;
    Row row = 0;
    while (row + 1 < subjects.size() &&
           (subjects.classes[row] == kOmitted || table.tie_group_of_row[row] != point - 1))
      ++row;
    result.row = row;
    return result;
  });
}

KeptPoints kept_points(const Worker& worker, const Subjects& subjects, const TieTable& table,
                       Keep keep) {
  KeptPoints kept;
  kept.examples = example_rows(worker, subjects, table);
  for (auto& amount : kept.amounts) (amount = Buffer<double>(table.tie_groups + 1))[0] = 0;
  table.visit([&](auto curve) {
    worker.in_order(table.tie_groups, [&](std::size_t g) {
      for (Class c : {kNegative, kPositive}) kept.amounts[c][kept.count + 1] = curve[g + 1].of[c];
      kept.examples[kept.count] = kept.examples[g];
      kept.count += is_kept(curve, g + 1, keep);
    });
  });
  return kept;
}

}  // namespace rankroc
