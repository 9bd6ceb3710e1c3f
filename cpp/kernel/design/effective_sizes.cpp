#include "kernel/design/effective_sizes.hpp"

#include <cmath>

namespace rankroc {
namespace {

constexpr double kSubjectsPerCluster = 2;

// A heavy weight is sum w^3 / sum w^2. One that the other class shows could occur in this one too,
// scaled down if this class's lightest weight is lighter.
CautiousSizes of_sampling_weights(const Worker& worker, const Subjects& subjects) {
  const Weights totals = subjects.total_weights;
  Weights squares{}, cubes{}, lightest{{HUGE_VAL, HUGE_VAL}};
  const double per_weight[2] = {1 / totals.of[0], 1 / totals.of[1]};
  worker.in_order(subjects.size(), [&](std::size_t row) {
    const Class c = subjects.classes[row];
    if (c == kOmitted) return;
    const double share = subjects.weights[row] * per_weight[c];
    squares.of[c] += share * share;
    cubes.of[c] += share * share * share;
    lightest.of[c] = std::min(lightest.of[c], subjects.weights[row]);
  });
  const auto heavy = [&](int c) { return cubes.of[c] / squares.of[c] * totals.of[c]; };
  CautiousSizes sizes;
  for (Class c : {kNegative, kPositive}) {
    const double borrowed = heavy(1 - c) * std::min(1.0, lightest.of[c] / lightest.of[1 - c]);
    sizes.by_heaviest.of[c] = totals.of[c] / std::max(heavy(c), borrowed);
    sizes.kish.of[c] = 1 / squares.of[c];
  }
  return sizes;
}

}  // namespace

CautiousSizes cautious_sizes(const Worker& worker, const Cohort& cohort, std::size_t n_units) {
  const Subjects& subjects = *cohort.subjects;
  const double* weights = subjects.weights.data();
  CautiousSizes sizes = weights && !subjects.frequencies
                            ? of_sampling_weights(worker, subjects)
                            : CautiousSizes{subjects.sizes(), subjects.sizes()};
  if (n_units == 0) return sizes;
  const Buffer<Weights> totals(n_units);
  worker.in_order(n_units, [&](std::size_t unit) { totals[unit] = {}; });
  worker.in_order(subjects.size(), [&](std::size_t row) {
    const Class c = subjects.classes[row];
    if (c != kOmitted) totals[cohort.unit_of_row[row]].of[c] += weights ? weights[row] : 1;
  });
  const Weights whole = weights ? subjects.total_weights : subjects.sizes();
  const double per_weight[2] = {1 / whole.of[0], 1 / whole.of[1]};
  Weights squares{}, holding{};
  worker.in_order(n_units, [&](std::size_t unit) {
    for (Class c : {kNegative, kPositive}) {
      const double share = totals[unit].of[c] * per_weight[c];
      squares.of[c] += share * share;
      holding.of[c] += share > 0;
    }
  });
  for (Class c : {kNegative, kPositive}) {
    sizes.by_heaviest.of[c] =
        std::min(sizes.by_heaviest.of[c], kSubjectsPerCluster * holding.of[c]);
    sizes.kish.of[c] = 1 / squares.of[c];
  }
  return sizes;
}

}  // namespace rankroc
