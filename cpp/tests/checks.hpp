// Checks of the kernel against slow references. They need no Python, so they run under the
// sanitizers, under a fuzzer, and on other CPUs through an emulator.
#pragma once

#include <cmath>
#include <cstdio>

#include "kernel/input/light_weights.hpp"
#include "kernel/simd/dispatch.hpp"
#include "tests/dual.hpp"
#include "tests/inputs.hpp"

namespace rankroc::tests {

inline int passed = 0, failed = 0;

inline void expect(bool right, const char* what, std::size_t n, int kind) {
  ++(right ? passed : failed);
  if (!right) std::printf("FAILED %s: %s, n = %zu, kind %d\n", what, routines().name, n, kind);
}

// To nine digits, or within `slack`. NaN equals NaN.
inline void expect_near(double found, Wide expected, Wide slack, const char* what, std::size_t n,
                        int kind) {
  const bool right = found == double(expected) || (std::isnan(found) && std::isnan(expected)) ||
                     std::abs(found - expected) <= 1e-9 * std::abs(expected) + slack;
  expect(right, what, n, kind);
  if (!right) std::printf("  found %.17g, expected %.17g\n", found, double(expected));
}

template <class T>
Column column_of(const std::vector<T>& values, Dtype type, std::ptrdiff_t step = 1) {
  return {reinterpret_cast<const char*>(values.data()), step * std::ptrdiff_t(sizeof(T)), type};
}

// The weights may be empty.
inline Subjects subjects_of(const std::vector<double>& labels,
                            const std::vector<double>& weights = {}, bool frequencies = false) {
  return read_subjects({}, labels.size(), {Dtype::kFloat64, {}},
                       {column_of(labels, Dtype::kFloat64),
                        weights.empty() ? Column{} : column_of(weights, Dtype::kFloat64)},
                       frequencies);
}

// Whether the public functions would analyse these subjects.
inline bool is_accepted(const Subjects& subjects) {
  return subjects.has_both_classes() && !has_too_light_class(subjects);
}

inline bool near(double a, double b) { return std::abs(a - b) <= 1e-9 * std::abs(b) + 1e-15; }

// Expects the same numbers from run() on every instruction set, and returns them.
template <class Run>
std::vector<double> on_every_instruction_set(const char* what, std::size_t n, int kind, Run run) {
  const auto same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  std::vector<double> first;
  for (const Routines* supported : supported_routines()) {
    active_routines = supported;
    const std::vector<double> numbers = run();
    if (supported == &baseline::kRoutines) first = numbers;
    expect(std::ranges::equal(numbers, first, same), what, n, kind);
  }
  return first;
}

struct Expected {
  std::uint64_t twice = 0;
  std::vector<double> components;
};

// Pairs and DeLong's components by binary search.
Expected by_search(const Subjects& subjects, const std::vector<double>& x);
double variance_of(const Subjects& subjects, const std::vector<double>& values, double mean);

void check_vector(std::size_t n, int kind);
void check_weighted_ranking(std::size_t n, int kind);
void check_defeated_sampling(std::size_t n, int kind);
void check_batch(std::size_t rows, std::size_t vectors);
void check_placement_sums(std::size_t rows, int kind);
void check_flushing(std::size_t n);
void check_censoring(std::size_t n, int kind);
void check_pooled_rows(std::size_t n, int kind);
void check_horizon_aucs(std::size_t n, int kind);
void check_concordance(std::size_t n, int kind);
void check_long_concordance(std::size_t n, int kind);
void check_segments(std::size_t n);
void check_streams(std::size_t n, int kind);
void check_text_codes(std::size_t n);
void check_corrected_variances(std::size_t n, int kind);
void check_resampling(std::size_t n, int kind);
void check_replicate_summary(std::size_t n, int kind);
void check_draws();
void check_censored_draws(std::size_t n, int kind);
void check_generator(std::size_t rows, int kind);
void check_generators();
void check_formulas(std::size_t n, int kind);
void check_inference();
void check_lanes(std::size_t n, int kind);
void check_features(std::size_t rows, std::size_t count, int kind);
void check_markers(std::size_t rows, std::size_t count, int kind);
void check_risks(std::size_t n, int kind);
void check_smooth_calibration(std::size_t n, int kind);
void check_regression(std::size_t rows, std::size_t count, int kind);
void check_any_regression(std::size_t rows, std::size_t count, int kind);
void check_plain_auc(std::size_t n, int kind);

}  // namespace rankroc::tests
