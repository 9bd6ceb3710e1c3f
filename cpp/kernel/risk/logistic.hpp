// Unpenalised logistic regression, by Newton's method.
#pragma once

#include <cmath>
#include <span>

#include "kernel/infra/buffer.hpp"
#include "kernel/infra/parallel.hpp"
#include "kernel/simd/routines.hpp"

namespace rankroc {

// Fits one model, whose arrays must outlive it. The intercept is the first coefficient.
class LogisticFitter {
 public:
  struct Limits {
    int passes;
    // The fit has converged once a step moves no row's log odds by more. The deviance would not do
    // as a guide: under separation it levels off while the coefficients run away.
    double settled;
    // After a step shorter than this the information is not summed again. That saves time, but
    // leaves the covariance out of date.
    double nearly_settled;
  };

  // Stands in for Routines::logistic_sums, for covariates that are made anew in each pass.
  using SumRows = std::function<void(const double* coefficients, std::size_t first, std::size_t n,
                                     bool with_information, double* sums)>;

  // `magnitudes` are the covariates' largest, if the caller has them. With `sum_rows` it must.
  LogisticFitter(const Worker& worker, const LogisticModel& model,
                 const double* magnitudes = nullptr, SumRows sum_rows = {});

  // Evaluates the model at some coefficients. Those not given are zero.
  void start_at(std::span<const double> coefficients = {});
  // Climbs from there. Returns whether it converged, which it cannot under separation.
  bool climb(Limits limits = {200, 1e-8, 0});

  std::span<const double> coefficients() const { return {at_, terms_}; }
  // The rest describe the last point evaluated, which after convergence is one step short.
  double deviance() const { return sums_[logistic_sums_size(terms_) - 1]; }
  double score(std::size_t k) const { return sums_[k] + sums_[terms_ + k]; }
  // Newton's step, which is NaN if the information is singular.
  std::span<const double> step() const { return {step_, terms_}; }
  // How fast the likelihood rises along that step.
  double ascent() const { return ascent(sums_); }
  double covariance(std::size_t j, std::size_t k) const;
  // Whether the other terms inflate some coefficient's variance more than `most` times.
  bool is_inflated(double most) const;

 private:
  double ascent(const double* sums) const;
  void evaluate(const double* coefficients, bool with_information, double* sums) const;
  void factorise();
  void find_step();
  void solve_lower(double* values, std::size_t first) const;
  void solve(double* values) const;
  double inflation_bound() const;

  const Worker worker_;
  const LogisticModel model_;
  const SumRows sum_rows_;
  std::size_t terms_;
  Buffer<double> memory_;
  double *at_, *trial_, *step_, *magnitudes_, *scratch_, *sums_, *trial_sums_;
  double* diagonal_;  // Of the information that was last factorised.
  double* factors_;   // That information as L D L': L below the diagonal, 1 / D on it, L' above.
};

}  // namespace rankroc
