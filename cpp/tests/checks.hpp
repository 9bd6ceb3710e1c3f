// Checks of the kernel against slow references. They need no Python, so they run under the
// sanitizers, under a fuzzer, and on other CPUs through an emulator.
#pragma once

#include <cmath>
#include <cstdio>
#include <random>

#include "kernel/input/subjects.hpp"
#include "kernel/simd/dispatch.hpp"

namespace rankroc::tests {

inline std::mt19937_64 generator;
inline int passed = 0, failed = 0;

inline void expect(bool right, const char* what, std::size_t n, int kind) {
  ++(right ? passed : failed);
  if (!right) std::printf("FAILED %s: %s, n = %zu, kind %d\n", what, routines().name, n, kind);
}

inline constexpr int kKinds = 18;

inline double score(int kind, std::size_t row) {
  const double x = std::normal_distribution<double>()(generator);
  switch (kind) {
    case 0: return x;
    case 1: return 1 / (1 + std::exp(25 * x));
    case 2: return std::round(100 * x) / 100;
    case 3: return x > 0 ? -0.0 : 0.0;
    case 4: return x > 0.5 ? HUGE_VAL : x < -1 ? -HUGE_VAL : x;
    case 5: return x > 2.5 ? -1e300 : 1 + double(generator() % 5000) * 0x1p-52;
    case 6: return std::ldexp(x, int(generator() % 2000) - 1070);
    case 7: return double(row / 3);
    case 8: return -double(std::max<std::size_t>(row, 3000));
    case 9: return x > 0 ? 0 : x;
    case 10: return double(row % 2 ? row : ~row % 100'000);  // Sawtooth.
    case 11: return double(row % 1024) * (row / 1024 % 2 ? 1 : -1);
    case 12: return generator() % 100 ? 0 : 1 / (x * x * x);
    case 13: return generator() % 16 ? 0.25 : std::round(3 * x) / 4;
    case 14: return x > 0 ? 0.5 : generator() % 2000 ? -3 : x;
    case 15: return double(row) - (generator() % 3000 ? 0 : 1);
    case 16: return -double(row);
    default: return 1 + std::ldexp(double(generator() % 4), -int(generator() % 4) * 17);
  }
}

template <class T>
Column column_of(const std::vector<T>& values, Dtype type, std::ptrdiff_t step = 1) {
  return {reinterpret_cast<const char*>(values.data()), step * std::ptrdiff_t(sizeof(T)), type};
}

inline bool near(double a, double b) { return std::abs(a - b) <= 1e-9 * std::abs(b) + 1e-15; }

struct Expected {
  std::uint64_t twice = 0;
  std::vector<double> components;
};

// Pairs and DeLong's components by binary search.
Expected by_search(const Subjects& subjects, const std::vector<double>& x);
double variance_of(const Subjects& subjects, const std::vector<double>& values, double mean);

// Labels are 0, 1 or NaN, with two or more of each class.
void check_scores(const std::vector<double>& labels, const std::vector<double>& a, int kind);
void check_vector(std::size_t n, int kind);
void check_defeated_sampling(std::size_t n, int kind);
void check_batch(std::size_t rows, std::size_t vectors);
void check_placement_sums(std::size_t rows, int kind);
void check_flushing(std::size_t n);
void check_censoring(std::size_t n, int kind);
void check_horizon_aucs(std::size_t n, int kind);
void check_concordance(const std::vector<double>& scores, int kind);
void check_concordance(std::size_t n, int kind);
void check_long_concordance(std::size_t n, int kind);
void check_segments(std::size_t n);
void check_streams(std::size_t n, int kind);
void check_text_codes(std::size_t n);
void check_corrected_variances(std::size_t n, int kind);
void check_resampling(std::size_t n, int kind);
void check_draws();
void check_censored_draws(std::size_t n, int kind);
void check_generators();
void check_inference();
void check_lanes(std::size_t n, int kind);
void check_features(std::size_t rows, std::size_t count, int kind);
void check_markers(std::size_t rows, std::size_t count, int kind);
void check_risks(std::size_t n, int kind);
void check_smooth_calibration(std::size_t n, int kind);
void check_regression(std::size_t rows, std::size_t count, int kind);
void check_plain_auc(std::size_t n, int kind);

}  // namespace rankroc::tests
