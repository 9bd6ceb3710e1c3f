// Student's t against its closed forms, and each limit against the test that it inverts.
// A simulation's tallies against theirs, and derivatives against differences.
#include "kernel/inference/measures.hpp"
#include "kernel/inference/performance.hpp"
#include "kernel/inference/pivots.hpp"
#include "kernel/inference/rates.hpp"
#include "kernel/inference/student.hpp"
#include "kernel/infra/normal.hpp"
#include "tests/checks.hpp"

namespace rankroc::tests {
namespace {

// Abramowitz and Stegun's 26.7.4.
double tails_for_even(double t, int df) {
  double sum = 0, term = 1;
  for (int k = 0; k < df; k += 2) sum += term, term *= df / (df + t * t) * (k + 1) / (k + 2);
  return 1 - t / std::sqrt(df + t * t) * sum;
}

void check_student() {
  for (double t = 0.01; t < 4; t *= 1.3) {
    expect(near(student_tails(t, 1), 2 * std::atan(1 / t) / std::numbers::pi), "Cauchy", 1, 0);
    for (int df : {2, 4, 16, 18, 20, 60, 500})
      expect(near(student_tails(t, df), tails_for_even(t, df)), "Student's tails", df, 0);
  }
  for (double df = 0.5; df < 1e30; df *= 1.7) {
    for (double tail : {1e-16, 1e-5, 0.025, 0.49, 0.8}) {
      const double t = student_quantile(tail, -normal_quantile(tail), df);
      expect(near(student_cdf(-t, df) / tail, 1), "Student's quantile", 0, 0);
    }
  }
}

void check_interpolated_quantiles() {
  std::vector<double> dfs{NAN, INFINITY};
  for (double df = 0.5; df < 1e9; df *= 1.05) dfs.push_back(df);
  std::vector<double> quantiles(dfs.size());
  for (double tail : {1e-10, 0.025, 0.25}) {
    const double z = -normal_quantile(tail);
    student_quantiles(tail, z, dfs, quantiles.data());
    expect(std::isnan(quantiles[0]), "a quantile for no degrees of freedom", 0, 0);
    for (std::size_t k = 1; k < dfs.size(); ++k)
      expect(near(quantiles[k] / student_quantile(tail, z, dfs[k]), 1), "interpolation", k, 0);
  }
}

// The scores are the studies' estimates and p-values, and their limits lie 2 away.
void check_performance(std::size_t n, int kind) {
  std::vector<double> estimates(n), lows(n), highs(n), known;
  for (std::size_t i = 0; i < n; ++i) {
    estimates[i] = is_missing(i, 3) ? NAN : std::clamp(score(kind, i), -1e6, 1e6);
    lows[i] = estimates[i] - 2, highs[i] = estimates[i] + 2;
    if (!std::isnan(estimates[i])) known.push_back(estimates[i]);
  }
  const double* values = estimates.data();
  const Performance result =
      performance_of({n, values, values, lows.data(), highs.data(), values}, 1, 0.05);
  expect(result.estimates.n == known.size() && result.failed == n - known.size(), "failed studies",
         n, kind);
  if (known.empty()) return;
  Wide mean = 0, mean_square = 0, squares = 0;
  std::size_t covered = 0, rejected = 0;
  for (const double x : known) {
    mean += Wide(x) / known.size(), mean_square += Wide(x) * x / known.size();
    covered += x - 2 <= 1 + 1e-12 && x + 2 >= 1 - 1e-12, rejected += x <= 0.05;
  }
  for (const double x : known) squares += (x - mean) * (x - mean);
  expect_near(result.estimates.mean, mean, 1e-9, "the mean estimate", n, kind);
  expect_near(result.estimates.squares, squares, 1e-15, "the sum of squares", n, kind);
  expect_near(result.variances.mean, mean_square, 1e-15, "the mean variance", n, kind);
  expect_near(result.widths.mean, 4, 0, "the mean width", n, kind);
  expect(result.covered == covered && result.rejected == rejected, "coverage and rejections", n,
         kind);
}

void check_pivots() {
  std::uniform_real_distribution<double> uniform(0.01, 0.99);
  const auto draw = [&] { return uniform(generator); };
  for (int round = 0; round < 100; ++round) {
    const double m = 50 * draw(), n = 500 * draw(), critical = 4 * draw();
    const Share a{draw(), draw() / 100, m, n}, b{draw(), draw() / 100, m, n};
    const Ends own = shrunken_limits(a, critical);
    expect(near(shrunken_statistic(a, own.low), critical), "Wilson's limit", 0, round);
    const Ends from_a = shrunken_half_widths(a), from_b = shrunken_half_widths(b);
    const double gap = a.estimate - b.estimate, variance = draw() * (a.variance + b.variance);
    for (const Pivot& pivot :
         {paired_pivot(gap, 9, {a.estimate, b.estimate, variance, m, n, m, n}, NAN, NAN),
          mover_pivot(gap, variance, 9, round % 2, least_distance(1, m, n),
                      {a.variance, 9, from_a.low, from_a.high},
                      {b.variance, 9, from_b.low, from_b.high})}) {
      const auto [low, high] = pivot_limits(pivot, critical);
      expect(near(pivot_statistic(pivot, low), critical), "a pivot's low limit", 0, round);
      expect(near(pivot_statistic(pivot, high), -critical), "a pivot's high limit", 0, round);
    }
  }
}

void check_rates() {
  std::uniform_real_distribution<double> uniform(0.05, 0.95);
  const auto rate = [&] {
    const double share = uniform(generator);
    return Rate{share, share * uniform(generator), (1 - share) * uniform(generator)};
  };
  const auto logit = [](double x) { return std::log(x / (1 - x)); };
  for (int round = 0; round < 100; ++round) {
    const Rate a = rate(), b = rate();
    const double correlation = uniform(generator) - 0.5;
    const auto [low, high] = quotient_limits(a, b, correlation, {1, 0}, {0, 1});
    expect(near(a.share - low * b.share, mover_distance(a.below, low * b.above, correlation)),
           "a quotient's low limit", 0, round);
    expect(near(b.share - a.share / high, mover_distance(a.above / high, b.below, correlation)),
           "a quotient's high limit", 0, round);
    const Ends odds = odds_ratio_limits(a, b, 0, 100, 100);
    const double x = logit(a.share), y = logit(b.share);
    const double below = std::hypot(x - logit(a.share - a.below), logit(b.share + b.above) - y);
    const double above = std::hypot(logit(a.share + a.above) - x, y - logit(b.share - b.below));
    expect(near(odds.low / std::exp(x - y - below), 1), "an odds ratio's low limit", 0, round);
    expect(near(odds.high / std::exp(x - y + above), 1), "an odds ratio's high limit", 0, round);
  }
}

// Each derivative against a central difference.
void check_measures(int kind) {
  std::size_t row = 0;
  const auto amount = [&] { return 1 + 8 * risk(kind, row++); };
  const auto draw = [&] { return ByCell{amount(), amount(), amount(), amount()}; };
  const ByCell amounts = draw(), top = draw(), bottom = draw();
  for (const int form : {0, 1, 2}) {
    const auto measure = [&](ByCell at) {
      return form == 2 ? linearised_odds_ratio(at, 9, 9)
                       : linearised_ratio(at, top, bottom, form, 9);
    };
    for (const auto cell : {&ByCell::tp, &ByCell::fn, &ByCell::fp, &ByCell::tn}) {
      ByCell more = amounts, less = amounts;
      more.*cell += 1e-5, less.*cell -= 1e-5;
      const double slope = (measure(more).value - measure(less).value) / 2e-5;
      expect_near(measure(amounts).slopes.*cell, slope, 1e-6, "a measure's slope", 0, kind);
    }
  }
}

}  // namespace

// At any numbers, the ends of their ranges too, limits enclose their estimate.
void check_formulas(std::size_t n, int kind) {
  check_performance(n, kind), check_measures(kind);
  std::size_t row = 0;
  const auto share = [&] { return std::abs(risk(kind, row++)); };
  const auto size = [&] { return std::min(weight_or(row++, double(generator() % 50)), 0x1p53); };

  const double t = score(kind, row++), df = size(), tail = std::clamp(share(), 1e-16, 0.5);
  const int even = 2 + 2 * int(n * n / 8);
  if (std::abs(t) < 1e150)
    expect_near(student_tails(t, even), tails_for_even(std::abs(t), even), 1e-13, "Student's tails",
                n, kind);
  if (df >= 0.5) {
    const double quantile = student_quantile(tail, -normal_quantile(tail), df);
    expect_near(student_cdf(-quantile, df), tail, 0, "Student's quantile", n, kind);
    if (double interpolated; 1e-10 <= tail && tail <= 0.25) {
      student_quantiles(tail, -normal_quantile(tail), {&df, 1}, &interpolated);
      expect_near(interpolated, quantile, 0, "interpolated quantile", n, kind);
    }
    expect(student_tails(t, df) >= 0 && student_tails(t, df) <= 1, "a tail's range", n, kind);
  }

  const auto encloses = [](Ends ends, double x, double most) {
    return ends.low <= x * (1 + 1e-7) + 1e-15 && x * (1 - 1e-7) - 1e-15 <= ends.high &&
           ends.high <= most;
  };
  const double m = size(), k = size(), critical = 0.01 + 8 * share();
  const Share a{share(), share() / 4, m, k}, b{share(), share() / 4, m, k};
  expect(encloses(shrunken_limits(a, critical), a.estimate, 1), "Wilson's limits", n, kind);
  const Ends from_a = shrunken_half_widths(a), from_b = shrunken_half_widths(b);
  const double gap = a.estimate - b.estimate, variance = share() * (a.variance + b.variance);
  for (const Pivot& pivot :
       {paired_pivot(gap, 9, {a.estimate, b.estimate, variance, m, k, m, k}, NAN, NAN),
        mover_pivot(gap, variance, 9, kind % 2, least_distance(1, m, k),
                    {a.variance, 9, from_a.low, from_a.high},
                    {b.variance, 9, from_b.low, from_b.high})}) {
    const auto [low, high] = pivot_limits(pivot, critical);
    expect(low <= gap && gap <= high, "a pivot's limits", n, kind);
    // The test and the interval agree on any value that is not on a limit.
    const double value = 2 * share() - 1, statistic = std::abs(pivot_statistic(pivot, value));
    expect(std::min(std::abs(value - low), std::abs(value - high)) < 1e-7 ||
               (low < value && value < high ? statistic < critical : statistic > critical),
           "a pivot's test", n, kind);
  }
  const auto rate = [&](double subjects) {
    const double x = std::round(share() * subjects) / subjects;
    const auto [low, high] = wilson_limits(x, 3.84 / subjects);
    return Rate{x, std::max(x - low, 0.0), std::max(high - x, 0.0)};
  };
  const double sizes[] = {1 + std::floor(std::min(m, 1e9)), 1 + std::floor(std::min(k, 1e9))};
  const Rate top = rate(sizes[0]), bottom = rate(sizes[1]);
  const double correlation = 2 * share() - 1;
  const double ratio = top.share / bottom.share,
               odds = ratio * (1 - bottom.share) / (1 - top.share);
  expect(std::isnan(ratio) ||
             encloses(quotient_limits(top, bottom, correlation, {1, 0}, {0, 1}), ratio, HUGE_VAL),
         "a quotient's limits", n, kind);
  expect(
      std::isnan(odds) ||
          encloses(odds_ratio_limits(top, bottom, correlation, sizes[0], sizes[1]), odds, HUGE_VAL),
      "an odds ratio's limits", n, kind);
}

void check_inference() {
  check_student(), check_interpolated_quantiles(), check_pivots();
  check_rates();
}

}  // namespace rankroc::tests
