#include "kernel/risk/logistic.hpp"

#include <numeric>
#include <utility>

#include "kernel/simd/dispatch.hpp"

namespace rankroc {
namespace {

constexpr int kMostPasses = 200;
// The fit has converged once a step moves no row's log odds by more. The deviance would not do as
// a guide: under separation it levels off while the coefficients run away.
constexpr double kSettled = 1e-8;

Coefficients score_of(const LogisticSums& sums, int terms) {
  Coefficients score{};
  for (int k = 0; k < terms; ++k) {
    const double* parts = sums.of + 1 + k * (k + 5) / 2;
    score[k] = parts[0] + parts[1];
  }
  return score;
}

// How fast the likelihood rises along a step.
double ascent(const LogisticSums& sums, int terms, const Coefficients& step) {
  const Coefficients score = score_of(sums, terms);
  return std::inner_product(score.begin(), score.end(), step.begin(), 0.0);
}

// Fills the covariance and returns Newton's step, which is NaN if the information is singular.
Coefficients solve(const LogisticSums& sums, int terms, LogisticFit& fit) {
  const Coefficients score = score_of(sums, terms);
  Coefficients step{};
  auto& matrix = fit.covariance;
  const double* next = sums.of + 1;
  for (int k = 0; k < terms; ++k) {
    next += 2;
    for (int j = 0; j <= k; ++j) matrix[k][j] = matrix[j][k] = *next++;
  }
  const auto information = matrix;
  for (int k = 0; k < terms; ++k) {  // Gauss-Jordan inversion in place.
    const double scale = matrix[k][k] > 1e-13 * information[k][k] ? 1 / matrix[k][k] : NAN;
    matrix[k][k] = 1;
    for (int j = 0; j < terms; ++j) matrix[k][j] *= scale;
    for (int i = 0; i < terms; ++i) {
      const double factor = i == k ? 0 : std::exchange(matrix[i][k], 0);
      for (int j = 0; j < terms; ++j) matrix[i][j] -= factor * matrix[k][j];
    }
  }
  for (int k = 0; k < terms; ++k) {
    for (int j = 0; j < terms; ++j) step[k] += matrix[k][j] * score[j];
  }
  return step;
}

// The largest magnitude of each term.
Coefficients largest_magnitudes(const Worker& worker, const LogisticModel& model) {
  Coefficients magnitudes{1};
  for (int k = 1; k < model.terms; ++k) {
    worker.limited_to(1).each_range(model.rows, kPassRows,
                                    [&](std::size_t first, std::size_t n, const Worker&) {
                                      const double* values = model.covariates[k - 1] + first;
                                      double most[4] = {magnitudes[k]};
                                      for (std::size_t i = 0; i < n; ++i)
                                        most[i % 4] = std::max(most[i % 4], std::abs(values[i]));
                                      magnitudes[k] = std::ranges::max(most);
                                    });
  }
  return magnitudes;
}

}  // namespace

LogisticFit fit_logistic(const Worker& worker, const LogisticModel& model, Coefficients start) {
  const auto sums_at = [&](const Coefficients& at) {
    return sum_pieces(worker, model.rows, [&](std::size_t first, std::size_t n) {
      return routines().logistic_sums(model, at.data(), first, n);
    });
  };
  const Coefficients magnitudes = largest_magnitudes(worker, model);
  LogisticFit fit{.coefficients = start};
  LogisticSums sums = sums_at(start);
  fit.start_deviance = sums.of[0];
  // Where predictions are near 0 or 1 the information vanishes, and Newton's step can be
  // absurdly long, or creep by one unit at a time.
  double radius = 30, stretch = 1;
  for (int pass = 0; pass < kMostPasses; ++pass) {
    if (model.rows > kMaxLeaf) worker.check();
    const Coefficients step = solve(sums, model.terms, fit);
    double move = 0;
    for (int k = 0; k < model.terms; ++k) move += std::abs(step[k]) * magnitudes[k];
    if (!std::isfinite(move)) break;
    const double share = move < kSettled ? 1 : std::min(stretch, radius / move);
    Coefficients trial = fit.coefficients;
    for (int k = 0; k < model.terms; ++k) trial[k] += share * step[k];
    if (move < kSettled) return {true, trial, fit.covariance, sums.of[0], fit.start_deviance};
    const LogisticSums trial_sums = sums_at(trial);
    // Where the deviance is level to rounding, only the score can tell an overshoot.
    const double left = ascent(trial_sums, model.terms, step) / ascent(sums, model.terms, step);
    if (trial_sums.of[0] <= sums.of[0] * (left > -0.5 ? 1 + 1e-12 : 1 - 1e-12)) {
      sums = trial_sums;
      fit.coefficients = trial;
      radius = std::max(radius, 4 * share * move);
      stretch = move > 0.5 && left > 0.9 * std::exp(-share) ? 2 * std::max(1.0, share) : 1;
    } else {
      radius = share * move / 4;
      stretch = 1;
    }
  }
  return fit;
}

}  // namespace rankroc
