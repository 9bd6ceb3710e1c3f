// Smooth curves fitted to a tie table. A fit that does not exist has NaN parameters.
#pragma once

#include <vector>

#include "kernel/infra/normal.hpp"
#include "kernel/order/tie_table.hpp"

namespace rankroc {

// What some fits need beside a curve. It is made once, and serves every replicate.
struct SmoothingInputs {
  Buffer<double> values;      // Each tie group's score, signed to ascend.
  double subjects = 0;        // How many there are.
  Buffer<double> probits[2];  // For each class, the probit of every possible rate.
};

// TPR = Phi(a + b * probit(FPR)).
struct Binormal {
  double a = NAN;
  double b = NAN;

  double auc() const { return normal_cdf(a / std::sqrt(1 + b * b)); }
};

// Least squares of probit(FPR) on probit(TPR) over the interior points, as pROC fits it.
template <class Amount>
Binormal regress_probits(const Worker& worker, Curve<Amount> curve, const SmoothingInputs& inputs);

// The probits alone. They are optional, and spare a bootstrap most of its time.
SmoothingInputs tabulate_probits(const Worker& worker, Counts counts);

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

// Gaussian kernel densities with one bandwidth, by Silverman's rule on the pooled scores. `inputs`
// must come from tabulate_values().
template <class Amount>
DensityFit smooth_densities(const Worker& worker, Curve<Amount> curve,
                            const SmoothingInputs& inputs);

// The values and the number of subjects. The table must know its rows.
SmoothingInputs tabulate_values(const Worker& worker, const Subjects& subjects,
                                const Scores& scores, const TieTable& table);

}  // namespace rankroc
