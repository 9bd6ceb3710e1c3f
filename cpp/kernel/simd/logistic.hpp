// The inner loops of a logistic fit. The C library's exp and log are neither vectorised nor the
// same on every CPU, so these are series, within a few units in the last place.
#pragma once

#include "kernel/simd/sums.hpp"

namespace rankroc::RANKROC_ISA {

// ln 2 in two parts, the first so short that its multiples are exact.
inline constexpr double kLn2High = 0x1.62e42fee00000p-1, kLn2Low = 0x1.a39ef35793c76p-33;

// The sum of Coefficient(First + i) * x^i over Count terms, halved for a short chain of operations.
template <auto Coefficient, int Count, int First = 0>
RANKROC_INLINE F64 series(const F64 (&squarings)[4]) {
  if constexpr (Count == 1) {
    constexpr double kValue = Coefficient(First);
    return F64{} + kValue;
  } else {
    constexpr int kLevel = 31 - __builtin_clz(Count - 1), kHalf = 1 << kLevel;
    return series<Coefficient, kHalf, First>(squarings) +
           series<Coefficient, Count - kHalf, First + kHalf>(squarings) * squarings[kLevel];
  }
}

template <auto Coefficient, int Count>
RANKROC_INLINE F64 series(F64 x) {
  const F64 x2 = x * x, x4 = x2 * x2;
  return series<Coefficient, Count>({x, x2, x4, x4 * x4});
}

constexpr double exp_coefficient(int k) { return k ? exp_coefficient(k - 1) / k : 1; }
constexpr double log_coefficient(int k) { return 2.0 / (2 * k + 1); }

// exp(-size), but no less than exp(-700).
RANKROC_INLINE F64 exp_of_minus(F64 size) {
  constexpr double kRound = 0x1.8p52;
  const F64 x = -min(size, F64{} + 700), shifted = x * 0x1.71547652b82fep0 + kRound;
  const F64 octaves = shifted - kRound, rest = x - octaves * kLn2High - octaves * kLn2Low;
  return F64(U64(series<exp_coefficient, 13>(rest)) + (U64(shifted) << 52));
}

// ln(x / 2^scale), for a positive normal x.
RANKROC_INLINE F64 log_of(F64 x, double scale = 0) {
  constexpr std::uint64_t kOne = 0x3ff0000000000000, kRootHalf = 0x3fe6a09e667f3bcd;
  const U64 exponent = (U64(x) + (kOne - kRootHalf)) >> 52;
  const F64 octaves = to_doubles(exponent) - (1023 + scale);
  const F64 rest = F64(U64(x) - (exponent << 52) + kOne), s = (rest - 1) / (rest + 1);
  return s * series<log_coefficient, 10>(s * s) + octaves * kLn2Low + octaves * kLn2High;
}

inline void logits(const double* probabilities, std::size_t n, double* values) {
  for (std::size_t i = 0; i < n; i += kWideLanes) {
    const F64 p = load<F64>(probabilities + i);
    store(values + i, log_of(p * 0x1p64 / (1 - p), 64));  // Scaled, as p may be subnormal.
  }
}

template <int Terms>
LogisticSums logistic_sums_of(const LogisticModel& model, const double* coefficients,
                              std::size_t first, std::size_t n) {
  double totals[1 + Terms * (Terms + 5) / 2];
  sum_series(n, totals, [&](std::size_t i, F64* terms) __attribute__((always_inline)) {
    F64 x[Terms] = {F64{} + 1}, linear = F64{} + coefficients[0];
    if (model.offset) linear += load<F64>(model.offset + first + i);
#pragma GCC unroll 8
    for (int k = 1; k < Terms; ++k) {
      x[k] = load<F64>(model.covariates[k - 1] + first + i);
      linear += x[k] * coefficients[k];
    }
    const U64 sign = load_bytes<U64>(model.classes + first + i) << 63;
    const F64 error = F64(U64(linear) ^ sign);  // The log odds of the class not observed.
    const F64 odds = exp_of_minus(F64(U64(linear) & INT64_MAX)), likelier = 1 / (1 + odds);
    const F64 other = odds * likelier, weight = other * likelier;
    // Residuals near 1 and -1 cancel, and would take the small ones with them if summed together.
    const F64 whole = -F64(U64(error > 0 ? F64{} + 1 : F64{}) ^ sign);
    const F64 part = -F64(U64(error > 0 ? -other : other) ^ sign);
    const F64 lost = odds - (1 + odds - 1);  // Makes up log1p.
    *terms++ = 2 * (log_of(1 + odds) + lost * likelier + max(error, F64{}));
#pragma GCC unroll 8
    for (int k = 0; k < Terms; ++k) {
      *terms++ = whole * x[k];
      *terms++ = part * x[k];
#pragma GCC unroll 8
      for (int j = 0; j <= k; ++j) *terms++ = weight * x[k] * x[j];
    }
  });
  LogisticSums sums{};
  __builtin_memcpy(sums.of, totals, sizeof totals);
  return sums;
}

template <int Terms = 1>
LogisticSums logistic_sums(const LogisticModel& model, const double* coefficients,
                           std::size_t first, std::size_t n) {
  if constexpr (Terms < kMaxTerms) {
    if (model.terms > Terms) return logistic_sums<Terms + 1>(model, coefficients, first, n);
  }
  return logistic_sums_of<Terms>(model, coefficients, first, n);
}

}  // namespace rankroc::RANKROC_ISA
