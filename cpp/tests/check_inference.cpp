// Student's t against its closed forms, and each limit against the test that it inverts.
#include "kernel/inference/pivots.hpp"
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

}  // namespace

void check_inference() { check_student(), check_pivots(); }

}  // namespace rankroc::tests
