// DeLong, DeLong and Clarke-Pearson (1988): structural components and their covariance.
#pragma once

#include <array>

#include "kernel/order/tie_table.hpp"

namespace rankroc {

// What each class adds to the variance of an AUC, or of a difference of two.
using Variance = Weights;

struct AucVariance {
  double auc;
  Variance variance;
  double null_variance;  // Under exchangeable labels, corrected for ties. NaN for sampling weights.
};

struct PairedAucs {
  double auc[2];
  double difference;
  Variance variance;
};

// Each needs both classes. A class with one member gives a variance of NaN. With weights, the
// table must know its rows.
AucVariance delong(const Worker& worker, const Subjects& subjects, const TieTable& table);
// The same bits, without a table where none is needed.
AucVariance delong(const Worker& worker, const Subjects& subjects, const Scores& scores);
AucVariance delong(Counts counts, const PlacementSums& sums);
// `concordant` is the curve's twice_concordant().
AucVariance delong(const Worker& worker, Curve<std::uint32_t> curve, std::uint64_t concordant);
PairedAucs paired_delong(const Worker& worker, const Subjects& subjects, const Scores (&scores)[2]);
PairedAucs paired_delong(Counts counts, const PlacementSums& sums);

// Over the tie groups with a positives and b negatives, the sums of ab, a^2 b and a b^2. They turn
// DeLong's variance into Hanley and McNeil's, or Bamber's.
std::array<double, 3> tie_sums(const Worker& worker, const TieTable& table);

// From CurveSums::kRankSpread and the sizes of the classes.
template <class Amount>
double null_variance(double rank_spread, ByClass<Amount> sizes) {
  const double m = sizes.of[kPositive], n = sizes.of[kNegative];
  return rank_spread / ((m + n) * (m + n - 1)) / (4 * m * n);
}

// For each row, the share of its pairs that are concordant. NaN for omitted rows.
void structural_components(const Worker& worker, const Subjects& subjects, const TieTable& table,
                           double* components);

}  // namespace rankroc
