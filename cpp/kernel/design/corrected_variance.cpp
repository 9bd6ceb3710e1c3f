#include "kernel/design/corrected_variance.hpp"

#include <cmath>

namespace rankroc {
namespace {

struct UnitSums {
  Weights share, influence;
};

// Below this, 1 - 2p + P is rounding error.
constexpr double kLeastRemainder = 1e-12;

template <class SumsOf>
double corrected_squares(const Worker& worker, std::size_t count, SumsOf sums_of) {
  Weights squared_shares{};
  worker.in_order(count, [&](std::size_t unit) {
    const Weights share = sums_of(unit).share;
    for (Class c : {kNegative, kPositive}) squared_shares.of[c] += share.of[c] * share.of[c];
  });
  double squares = 0;
  worker.in_order(count, [&](std::size_t unit) {
    const UnitSums sums = sums_of(unit);
    double total = 0;
    for (Class c : {kNegative, kPositive}) {
      if (sums.share.of[c] == 0) continue;
      const double remainder = 1 - 2 * sums.share.of[c] + squared_shares.of[c];
      total += remainder > kLeastRemainder ? sums.influence.of[c] / std::sqrt(remainder) : NAN;
    }
    squares += total * total;
  });
  return squares;
}

}  // namespace

double unbiased_variance(double auc, Weights delong, Weights sizes, double tied_pairs) {
  const double m = sizes.of[kPositive], n = sizes.of[kNegative];
  if (m < 2 || n < 2) return NAN;
  const double single_pair = auc * (1 - auc) - tied_pairs / (4 * m * n);
  return (n * (m - 1) * delong.of[kPositive] + m * (n - 1) * delong.of[kNegative] - single_pair) /
         ((m - 1) * (n - 1));
}

double leverage_corrected_variance(const Worker& worker, const Cohort& cohort, std::size_t n_units,
                                   const double* influences) {
  const Subjects& subjects = *cohort.subjects;
  const double* weights = subjects.weights.data();
  const Weights whole = weights ? subjects.total_weights : subjects.sizes();
  const auto add_row = [&](UnitSums& sums, std::size_t row) {
    const Class c = subjects.classes[row];
    if (c == kOmitted) return;
    sums.share.of[c] += (weights ? weights[row] : 1) / whole.of[c];
    sums.influence.of[c] += influences[row];
  };
  if (n_units == 0) {
    return corrected_squares(worker, subjects.size(), [&](std::size_t row) {
      UnitSums sums{};
      add_row(sums, row);
      return sums;
    });
  }
  const Buffer<UnitSums> sums(n_units);
  worker.in_order(n_units, [&](std::size_t unit) { sums[unit] = {}; });
  worker.in_order(subjects.size(),
                  [&](std::size_t row) { add_row(sums[cohort.unit_of_row[row]], row); });
  return corrected_squares(worker, n_units, [&](std::size_t unit) { return sums[unit]; });
}

}  // namespace rankroc
