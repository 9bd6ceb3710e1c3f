#include "kernel/inference/performance.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace rankroc {
namespace {

// A limit this close to the true value covers it: both carry rounding errors.
constexpr double kSlack = 1e-12;
constexpr std::size_t kSideBySide = 8;
constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();
constexpr Spread kNoValues{0, kUndefined, kUndefined};

struct Listed {
  const double* values;
  double operator()(std::size_t i) const { return values[i]; }
};

// Adds term(i) over [0, n), in several sums that do not wait for each other.
template <class Term>
double sum_of(std::size_t n, Term term) {
  double sums[kSideBySide]{}, total = 0;
  std::size_t i = 0;
  for (; i + kSideBySide <= n; i += kSideBySide) {
    for (std::size_t k = 0; k < kSideBySide; ++k) sums[k] += term(i + k);
  }
  for (; i < n; ++i) total += term(i);
  for (const double sum : sums) total += sum;
  return total;
}

template <class Holds>
std::size_t count_of(std::size_t n, Holds holds) {
  return std::size_t(sum_of(n, [&](std::size_t i) { return holds(i) ? 1.0 : 0.0; }));
}

template <class Value>
Spread spread_of(std::size_t n, Value value) {
  const double total = sum_of(n, value);
  if (std::isnan(total)) {
    std::vector<double> numbers;
    for (std::size_t i = 0; i < n; ++i) {
      if (!std::isnan(value(i))) numbers.push_back(value(i));
    }
    // With none left out, the total is NaN from infinities of both signs.
    if (numbers.size() < n) return spread_of(numbers.size(), Listed{numbers.data()});
  }
  if (n == 0) return kNoValues;
  const double mean = total / double(n);
  return {n, mean, sum_of(n, [&](std::size_t i) { return (value(i) - mean) * (value(i) - mean); })};
}

std::size_t failures(const Answers& answers) {
  std::vector<char> failed(answers.studies);
  for (const double* column :
       {answers.estimates, answers.standard_errors, answers.lows, answers.highs, answers.pvalues}) {
    if (!column || !std::isnan(sum_of(answers.studies, Listed{column}))) continue;
    for (std::size_t i = 0; i < answers.studies; ++i) failed[i] |= std::isnan(column[i]);
  }
  return std::size_t(std::ranges::count(failed, 1));
}

}  // namespace

Performance performance_of(const Answers& answers, double true_value, double alpha) {
  const std::size_t n = answers.studies;
  const double *errors = answers.standard_errors, *lows = answers.lows, *highs = answers.highs;
  Performance result{kNoValues, kNoValues, kNoValues, 0, 0, failures(answers)};
  if (answers.estimates) result.estimates = spread_of(n, Listed{answers.estimates});
  if (errors) result.variances = spread_of(n, [=](std::size_t i) { return errors[i] * errors[i]; });
  if (lows && highs) {
    result.widths = spread_of(n, [=](std::size_t i) { return highs[i] - lows[i]; });
    result.covered = count_of(n, [=](std::size_t i) {
      return (lows[i] <= true_value + kSlack) & (highs[i] >= true_value - kSlack);
    });
  }
  if (const double* pvalues = answers.pvalues)
    result.rejected = count_of(n, [=](std::size_t i) { return pvalues[i] <= alpha; });
  return result;
}

}  // namespace rankroc
