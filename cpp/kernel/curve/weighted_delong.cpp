// DeLong's variance with weights, from the components of each row.
#include <cmath>

#include "kernel/curve/delong.hpp"
#include "kernel/curve/statistics.hpp"

namespace rankroc {
namespace {

// Frequencies count as that many subjects. Sampling weights give the linearisation variance of a
// weighted mean. `value(row)` has the weighted mean `mean` in each class.
template <class Value>
Variance variance_of(const Worker& worker, const Subjects& subjects, Value value, double mean) {
  const Weights totals = subjects.total_weights, sizes = subjects.sizes();
  Weights squares{}, low{{HUGE_VAL, HUGE_VAL}}, high{{-HUGE_VAL, -HUGE_VAL}};
  worker.in_order(subjects.size(), [&](std::size_t row) {
    const Class c = subjects.classes[row];
    if (c == kOmitted) return;
    const double share = subjects.weights[row] / totals.of[c], gap = value(row) - mean;
    squares.of[c] += share * (subjects.frequencies ? 1 / totals.of[c] : share) * (gap * gap);
    low.of[c] = std::min(low.of[c], gap);
    high.of[c] = std::max(high.of[c], gap);
  });
  Variance variance;
  for (Class c : {kNegative, kPositive}) {
    const bool constant = high.of[c] - low.of[c] < kRoundingError;
    variance.of[c] = sizes.of[c] < 2 ? NAN
                     : constant      ? 0
                                     : squares.of[c] * sizes.of[c] / (sizes.of[c] - 1);
  }
  return variance;
}

double mann_whitney_variance(const Worker& worker, Curve<double> curve) {
  const auto rows = [&](std::size_t g) { return curve[g].of[kNegative] + curve[g].of[kPositive]; };
  double spread = 0;
  worker.in_order(curve.size() - 1, [&](std::size_t g) {
    spread += (rows(g + 1) - rows(g)) * rows(g) * rows(g + 1);
  });
  return null_variance(spread, curve.back());
}

}  // namespace

AucVariance weighted_delong(const Worker& worker, const Subjects& subjects, const TieTable& table) {
  const Buffer<double> components(subjects.size());
  structural_components(worker, subjects, table, components.data());
  const double auc = area_under(worker, table.weights());
  return {auc,
          variance_of(
              worker, subjects, [&](std::size_t row) { return components[row]; }, auc),
          subjects.frequencies ? mann_whitney_variance(worker, table.weights()) : NAN};
}

PairedAucs weighted_paired_delong(const Worker& worker, const Subjects& subjects,
                                  const Scores (&scores)[2]) {
  PairedAucs found;
  const Buffer<double> components[2] = {Buffer<double>(subjects.size()),
                                        Buffer<double>(subjects.size())};
  for (int k : {0, 1}) {
    const TieTable table = make_tie_table(worker, subjects, scores[k], true);
    structural_components(worker, subjects, table, components[k].data());
    found.auc[k] = area_under(worker, table.weights());
  }
  found.difference = difference_of(found.auc[0], found.auc[1]);
  const auto gap = [&](std::size_t row) { return components[0][row] - components[1][row]; };
  found.variance = variance_of(worker, subjects, gap, found.difference);
  return found;
}

}  // namespace rankroc
