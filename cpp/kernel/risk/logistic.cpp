#include "kernel/risk/logistic.hpp"

#include <numbers>

#include "kernel/simd/dispatch.hpp"

namespace rankroc {

LogisticFitter::LogisticFitter(const Worker& worker, const LogisticModel& model,
                               const double* magnitudes, SumRows sum_rows)
    : worker_(worker),
      model_(model),
      sum_rows_(std::move(sum_rows)),
      terms_(model.terms),
      memory_((6 + terms_) * terms_ + 2 * logistic_sums_size(terms_)) {
  double* next = memory_.data();
  for (double** line : {&at_, &trial_, &step_, &magnitudes_, &scratch_, &diagonal_})
    *line = std::exchange(next, next + terms_);
  for (double** sums : {&sums_, &trial_sums_})
    *sums = std::exchange(next, next + logistic_sums_size(terms_));
  factors_ = next;
  for (std::size_t k = 0; k < terms_; ++k) magnitudes_[k] = k == 0;
  if (magnitudes) {
    std::copy_n(magnitudes, terms_ - 1, magnitudes_ + 1);
    return;
  }
  worker.limited_to(1).each_range(
      model.rows, kMaxLeaf, [&](std::size_t first, std::size_t n, const Worker&) {
        for (std::size_t k = 1; k < terms_; ++k) {
          const double most = routines().largest_magnitude(model.covariates[k - 1] + first, n);
          magnitudes_[k] = std::max(magnitudes_[k], most);
        }
      });
}

// Pieces are added in a fixed order, whichever threads computed them.
void LogisticFitter::evaluate(const double* coefficients, bool with_information,
                              double* sums) const {
  const std::size_t rows = model_.rows, size = logistic_sums_size(terms_);
  const std::size_t grain = terms_ > 8 ? kMaxLeaf : 4 * kMaxLeaf;
  if (rows * size > kPassRows) worker_.check();
  const auto sum_piece = [&](std::size_t first, std::size_t n, double* own) {
    if (sum_rows_) return sum_rows_(coefficients, first, n, with_information, own);
    routines().logistic_sums(model_, coefficients, first, n, with_information, own);
  };
  if (rows <= grain) return sum_piece(0, rows, sums);
  const Buffer<double> pieces((rows + grain - 1) / grain * size);
  worker_.each_range(rows, grain, [&](std::size_t first, std::size_t n, const Worker&) {
    sum_piece(first, n, &pieces[first / grain * size]);
  });
  std::fill_n(sums, size, 0);
  for (std::size_t start = 0; start < pieces.size(); start += size) {
    for (std::size_t k = 0; k < size; ++k) sums[k] += pieces[start + k];
  }
}

void LogisticFitter::factorise() {
  std::copy_n(sums_ + 2 * terms_, terms_ * terms_, factors_);
  for (std::size_t j = 0; j < terms_; ++j) {
    double* __restrict column = factors_ + j * terms_;
    diagonal_[j] = sums_[(2 + j) * terms_ + j];
    const double scale = column[j] = column[j] > 1e-13 * diagonal_[j] ? 1 / column[j] : NAN;
    for (std::size_t k = j + 1; k < terms_; ++k) column[k] = factors_[k * terms_ + j] * scale;
    for (std::size_t k = j + 1; k < terms_; ++k) {
      double* __restrict line = factors_ + k * terms_;
      const double rest = std::exchange(line[j], column[k]);
      for (std::size_t i = j + 1; i <= k; ++i) line[i] -= rest * column[i];
    }
  }
}

void LogisticFitter::find_step() {
  for (std::size_t k = 0; k < terms_; ++k) step_[k] = score(k);
  solve(step_);
}

// Multiplies by the inverse of L. The values before `first` are zero.
void LogisticFitter::solve_lower(double* values, std::size_t first) const {
  for (std::size_t j = first; j < terms_; ++j) {
    const double known = values[j], *column = factors_ + j * terms_;
    for (std::size_t k = j + 1; k < terms_; ++k) values[k] -= column[k] * known;
  }
}

// Multiplies by the inverse of the information.
void LogisticFitter::solve(double* values) const {
  solve_lower(values, 0);
  for (std::size_t k = terms_; k--;) {
    double rest = values[k] * factors_[k * terms_ + k];
    for (std::size_t j = terms_; --j > k;) rest -= factors_[j * terms_ + k] * values[j];
    values[k] = rest;
  }
}

double LogisticFitter::covariance(std::size_t j, std::size_t k) const {
  for (std::size_t i = 0; i < terms_; ++i) scratch_[i] = i == k;
  solve(scratch_);
  return scratch_[j];
}

// No inflation exceeds this. The covariates' correlations have no eigenvalue below their
// determinant over e, and means other than zero inflate the variances by no more than `offsets`.
double LogisticFitter::inflation_bound() const {
  double bound = std::numbers::e * diagonal_[0] * factors_[0], offsets = 1;
  for (std::size_t k = 1; k < terms_; ++k) {
    const double of_mean = factors_[k] * factors_[k] * diagonal_[0],
                 centred = diagonal_[k] - of_mean;
    bound *= centred * factors_[k * terms_ + k];
    offsets += of_mean / centred;
  }
  return bound * offsets;
}

bool LogisticFitter::is_inflated(double most) const {
  if (inflation_bound() <= most) return false;
  for (std::size_t k = 0; k < terms_; ++k) {
    for (std::size_t i = k; i < terms_; ++i) scratch_[i] = i == k;
    solve_lower(scratch_, k);
    double variance = 0;
    for (std::size_t i = k; i < terms_; ++i)
      variance += scratch_[i] * scratch_[i] * factors_[i * terms_ + i];
    if (!(variance * diagonal_[k] <= most)) return true;
  }
  return false;
}

double LogisticFitter::ascent(const double* sums) const {
  double total = 0;
  for (std::size_t k = 0; k < terms_; ++k) total += (sums[k] + sums[terms_ + k]) * step_[k];
  return total;
}

void LogisticFitter::start_at(std::span<const double> coefficients) {
  for (std::size_t k = 0; k < terms_; ++k) at_[k] = k < coefficients.size() ? coefficients[k] : 0;
  evaluate(at_, true, sums_);
  factorise();
  find_step();
}

bool LogisticFitter::climb(Limits limits) {
  // Where predictions are near 0 or 1 the information vanishes, and Newton's step can be
  // absurdly long, or creep by one unit at a time.
  double radius = 30, stretch = 1, last_move = 0;
  bool is_stale = false;
  for (int pass = 0; pass < limits.passes; ++pass) {
    double move = 0;
    for (std::size_t k = 0; k < terms_; ++k) move += std::abs(step_[k]) * magnitudes_[k];
    if (!std::isfinite(move)) break;
    // With stale or rough information the error shrinks by a ratio, where it would be squared.
    const bool is_linear = is_stale || model_.rough_covariates;
    const bool is_last = move < limits.settled && !(is_linear && move * move > 1e-9 * last_move);
    const double share = is_last ? 1 : std::min(stretch, radius / move);
    for (std::size_t k = 0; k < terms_; ++k) trial_[k] = at_[k] + share * step_[k];
    if (is_last) {
      std::swap(at_, trial_);
      return true;
    }
    is_stale = !is_stale && move < limits.nearly_settled;  // Never twice in a row.
    last_move = move;
    evaluate(trial_, !is_stale, trial_sums_);
    // Where the deviance is level to rounding, only the score can tell an overshoot.
    const double left = ascent(trial_sums_) / ascent();
    const double trial_deviance = trial_sums_[logistic_sums_size(terms_) - 1];
    if (trial_deviance <= deviance() * (left > -0.5 ? 1 + 1e-12 : 1 - 1e-12)) {
      std::swap(at_, trial_);
      std::swap(sums_, trial_sums_);
      if (!is_stale) factorise();
      find_step();
      radius = std::max(radius, 4 * share * move);
      stretch = move > 0.5 && left > 0.9 * std::exp(-share) ? 2 * std::max(1.0, share) : 1;
    } else {
      radius = share * move / 4;
      stretch = 1;
    }
  }
  return false;
}

}  // namespace rankroc
