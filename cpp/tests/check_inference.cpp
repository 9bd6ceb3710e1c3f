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

// Every third study has no estimate. The others have 0, 1, 2, ..., with limits 2 away.
void check_performance() {
  for (std::size_t n = 0; n < 40; ++n) {
    std::vector<double> estimates(n), lows(n), highs(n);
    std::size_t known = 0;
    for (std::size_t i = 0; i < n; ++i) {
      estimates[i] = i % 3 == 2 ? NAN : double(known++);
      lows[i] = estimates[i] - 2, highs[i] = estimates[i] + 2;
    }
    const double* values = estimates.data();
    const Performance result =
        performance_of({n, values, nullptr, lows.data(), highs.data(), values}, 1, 0.05);
    expect(result.estimates.n == known && result.failed == n - known, "failed studies", n, 0);
    if (!known) continue;
    const double k = double(known);
    expect(near(result.estimates.mean, (k - 1) / 2), "the mean estimate", n, 0);
    expect(near(result.estimates.squares, k * (k * k - 1) / 12), "the sum of squares", n, 0);
    expect(near(result.widths.mean, 4), "the mean width", n, 0);
    expect(result.covered == std::min<std::size_t>(known, 4), "coverage", n, 0);
    expect(result.rejected == 1, "rejections", n, 0);
  }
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
void check_measures() {
  std::uniform_real_distribution<double> uniform(1, 9);
  const auto draw = [&] {
    return ByCell{uniform(generator), uniform(generator), uniform(generator), uniform(generator)};
  };
  for (int round = 0; round < 99; ++round) {
    const ByCell amounts = draw(), top = draw(), bottom = draw();
    const auto measure = [&](ByCell at) {
      return round % 3 == 2 ? linearised_odds_ratio(at, 9, 9)
                            : linearised_ratio(at, top, bottom, round % 3, 9);
    };
    for (const auto cell : {&ByCell::tp, &ByCell::fn, &ByCell::fp, &ByCell::tn}) {
      ByCell more = amounts, less = amounts;
      more.*cell += 1e-5, less.*cell -= 1e-5;
      const double slope = (measure(more).value - measure(less).value) / 2e-5;
      expect(std::abs(measure(amounts).slopes.*cell - slope) < 1e-6, "a measure's slope", 0, round);
    }
  }
}

}  // namespace

// At any numbers, the ends of their ranges too, limits enclose their estimate.
void check_formulas(std::size_t n, int kind) {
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
  const auto rate = [&] {
    const double subjects = 1 + std::floor(size()), x = std::round(share() * subjects) / subjects;
    const auto [low, high] = wilson_limits(x, 3.84 / subjects);
    return Rate{x, std::max(x - low, 0.0), std::max(high - x, 0.0)};
  };
  const Rate top = rate(), bottom = rate();
  if (top.share > 0 || bottom.share > 0) {
    const Ends ends = quotient_limits(top, bottom, 2 * share() - 1, {1, 0}, {0, 1});
    expect(encloses(ends, top.share / bottom.share, HUGE_VAL), "a quotient's limits", n, kind);
  }
}

void check_inference() {
  check_student(), check_interpolated_quantiles(), check_performance(), check_pivots();
  check_rates(), check_measures();
}

}  // namespace rankroc::tests
