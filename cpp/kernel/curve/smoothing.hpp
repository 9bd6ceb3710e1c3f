// Smooth curves fitted to a tie table. A fit that does not exist has NaN parameters.
#pragma once

#include <vector>

#include "kernel/infra/normal.hpp"
#include "kernel/order/tie_table.hpp"

namespace rankroc {

// TPR = Phi(a + b * probit(FPR)).
struct Binormal {
  double a = NAN;
  double b = NAN;

  double auc() const { return normal_cdf(a / std::sqrt(1 + b * b)); }
};

// Least squares of probit(FPR) on probit(TPR) over the interior points, as pROC fits it.
template <class Amount>
Binormal regress_probits(const Worker& worker, Curve<Amount> curve, const TieTable& table);

// Fills the table's probits, which spares a bootstrap most of its time.
void tabulate_probits(const Worker& worker, TieTable& table);

struct LikelihoodFit {
  Binormal curve;
  double variance_a = NAN, variance_b = NAN, covariance = NAN;  // From the observed information.
  double log_likelihood = NAN;
  double pearson = NAN;
  std::vector<double> cuts;  // On the negatives' scale, ascending.
};

// Dorfman and Alf's (1969) maximum likelihood. Neighbouring groups of one class are one category,
// which changes neither a nor b.
template <class Amount>
LikelihoodFit maximise_likelihood(const Worker& worker, Curve<Amount> curve);

struct DensityFit {
  double bandwidth = NAN;
  std::vector<Weights> points;
};

// Gaussian kernel densities with one bandwidth, by Silverman's rule on the pooled scores. The table
// must have its values.
template <class Amount>
DensityFit smooth_densities(const Worker& worker, Curve<Amount> curve, const TieTable& table);

// Fills the table's values and subjects. It must know its rows.
void tabulate_values(const Worker& worker, const Subjects& subjects, const Scores& scores,
                     TieTable& table);

}  // namespace rankroc
