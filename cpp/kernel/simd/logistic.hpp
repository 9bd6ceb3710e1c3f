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

RANKROC_INLINE F64 log_of_one_plus(F64 x) {
  const F64 lost = x - (1 + x - 1);
  return log_of(1 + x) + lost / (1 + x);
}

inline void logits(const double* probabilities, std::size_t n, double* values) {
  for (std::size_t i = 0; i < n; i += kWideLanes) {
    const F64 p = load<F64>(probabilities + i);
    store(values + i, log_of(p * 0x1p64 / (1 - p), 64));  // Scaled, as p may be subnormal.
  }
}

// The lanes that hold rows below `n`, given the first lane's row. The others become zero.
RANKROC_INLINE F64 only_rows_below(std::size_t n, std::size_t row, F64 values) {
  return lane_numbers<I64>() + Key(row) < Key(n) ? values : F64{};
}

RANKROC_INLINE F64 magnitude_of(F64 x) { return F64(U64(x) & INT64_MAX); }

// Compared as integers, NaN is above infinity.
inline double largest_magnitude(const double* values, std::size_t n) {
  I64 most{};
  std::size_t i = 0;
  for (; i + 4 * kWideLanes <= n; i += 4 * kWideLanes) {
    I64 x[4];
#pragma GCC unroll 4
    for (int v = 0; v < 4; ++v) x[v] = I64(magnitude_of(load<F64>(values + i + v * kWideLanes)));
    most = max(most, max(max(x[0], x[1]), max(x[2], x[3])));
  }
  for (; i < n; i += kWideLanes)
    most = max(most, I64(magnitude_of(only_rows_below(n, i, load<F64>(values + i)))));
  const Key bits = reduce(most, [](I64 a, I64 b) { return max(a, b); });
  return load<double>(&bits);
}

inline void centre_columns(const char* rows, std::size_t n, std::size_t count,
                           const double* centres, double* const* columns, std::size_t first) {
  for (std::size_t i = 0; i < n; i += kWideLanes) {
    for (std::size_t k = 0; k < count; k += kWideLanes) {
      F64 tile[kWideLanes];
#pragma GCC unroll 8
      for (int row = 0; row < kWideLanes; ++row) {
        const char* values = rows + ((i + row) * count + k) * sizeof(double);
        __builtin_prefetch(values + 4096);
        tile[row] = load<F64>(values);
      }
      transpose_tile(tile);
#pragma GCC unroll 8
      for (int c = 0; c < kWideLanes; ++c) {
        if (k + c < count) store(columns[k + c] + first + i, tile[c] - centres[k + c]);
      }
    }
  }
}

using F32 = float __attribute__((vector_size(kBytes)));

inline void round_to_floats(const double* values, std::size_t n, float* floats) {
  using Half = float __attribute__((vector_size(kBytes / 2)));
  for (std::size_t i = 0; i < n; i += kWideLanes)
    store(floats + i, __builtin_convertvector(load<F64>(values + i), Half));
}

// Rows whose weights and residuals are held at a time.
inline constexpr std::size_t kLogisticBlock = 512;
// A sum has eight parts, or 16 of floats, whatever the width. A group is a row for each part.
inline constexpr int kGroupRows = 8, kGroupVectors = kGroupRows / kWideLanes;

// The first steps of a sum, which leave one vector.
template <class V>
RANKROC_INLINE V joined(const V (&parts)[kGroupVectors]) {
  if constexpr (kGroupVectors == 4) return (parts[0] + parts[2]) + (parts[1] + parts[3]);
  if constexpr (kGroupVectors == 2) return parts[0] + parts[1];
  return parts[0];
}

// Writes the log odds of rows [first, first + n), rounding `n` up to whole groups.
inline void linear_predictor(const LogisticModel& model, const double* coefficients,
                             std::size_t first, std::size_t n, double* __restrict log_odds) {
  const auto write = [&]<int Vectors>(std::size_t i) __attribute__((always_inline)) {
    F64 sums[Vectors];
#pragma GCC unroll 8
    for (int v = 0; v < Vectors; ++v) {
      sums[v] = F64{} + coefficients[0];
      if (model.offset) sums[v] += load<F64>(model.offset + first + i + v * kWideLanes);
    }
    for (std::size_t k = 1; k < model.terms; ++k) {
      const double* x = model.covariates[k - 1] + first + i;
#pragma GCC unroll 8
      for (int v = 0; v < Vectors; ++v) sums[v] += load<F64>(x + v * kWideLanes) * coefficients[k];
    }
#pragma GCC unroll 8
    for (int v = 0; v < Vectors; ++v) store(log_odds + i + v * kWideLanes, sums[v]);
  };
  std::size_t i = 0;
  for (; i + 8 * kWideLanes <= n; i += 8 * kWideLanes) write.template operator()<8>(i);
  for (; i < n; i += kGroupRows) write.template operator()<kGroupVectors>(i);
}

inline void logistic_risks(const LogisticModel& model, const double* coefficients, double* risks) {
  linear_predictor(model, coefficients, 0, model.rows, risks);
  for (std::size_t i = 0; i < model.rows; i += kWideLanes) {
    const F64 linear = load<F64>(risks + i), odds = exp_of_minus(magnitude_of(linear));
    store(risks + i, linear == linear ? (linear < 0 ? odds : F64{} + 1) / (1 + odds) : linear);
  }
}

// A row's residual is whole + part. Residuals near 1 and -1 cancel, and would take the small ones
// with them if summed together.
struct alignas(64) Residuals {
  double whole[kLogisticBlock], part[kLogisticBlock], weight[kLogisticBlock];
};

// Fills the residuals of up to a block of rows, with zeros to the end of the last group.
// Returns their deviance.
template <bool Weighted>
inline double find_residuals(const LogisticModel& model, const double* coefficients,
                             std::size_t first, std::size_t n, Residuals& __restrict out) {
  // Each array holds a step's result until it gets its own, since short loops overlap better.
  double *log_odds = out.whole, *lesser_odds = out.part;
  const std::size_t padded = (n + kGroupRows - 1) / kGroupRows * kGroupRows;
  bool at_zero = !model.offset;  // Where most fits begin.
  for (std::size_t k = 0; k < model.terms && at_zero; ++k) at_zero = coefficients[k] == 0;
  if (at_zero) {
    for (std::size_t i = 0; i < padded; i += kWideLanes)
      store(log_odds + i, F64{}), store(lesser_odds + i, F64{} + 1);
  } else {
    linear_predictor(model, coefficients, first, n, log_odds);
    for (std::size_t i = 0; i < padded; i += kWideLanes)
      store(lesser_odds + i, exp_of_minus(magnitude_of(load<F64>(log_odds + i))));
  }
  for (std::size_t i = n; i < padded; ++i) log_odds[i] = lesser_odds[i] = 0;

  const Class* classes = model.classes + first;
  F64 deviances[kGroupVectors];
  for (int v = 0; v < kGroupVectors; ++v) {
    F64 errors{}, excess{};  // The product of (1 + odds), less 1: it needs only one logarithm.
    for (std::size_t i = v * kWideLanes; i < padded; i += kGroupRows) {
      const U64 sign = load_bytes<U64>(classes + i) << 63;
      const F64 error = F64(load<U64>(log_odds + i) ^ sign);  // Log odds of the class not observed.
      const F64 odds = load<F64>(lesser_odds + i), likelier = 1 / (1 + odds);
      const F64 other = odds * likelier;
      F64 row_weight = F64{} + 1;
      if constexpr (Weighted) {
        row_weight = only_rows_below(n, i, load<F64>(model.weights + first + i));
        errors += row_weight * (log_of_one_plus(odds) + (error > 0 ? error : F64{}));
      } else {
        errors += error > 0 ? error : F64{};
        excess = excess * (1 + odds) + odds;
      }
      const F64 weighted_other = Weighted ? other * row_weight : other;
      store(out.whole + i, -F64(U64(error > 0 ? row_weight : F64{}) ^ sign));
      store(out.part + i, -F64(U64(error > 0 ? -weighted_other : weighted_other) ^ sign));
      store(out.weight + i, weighted_other * likelier);
    }
    deviances[v] = log_of_one_plus(excess) + errors;
  }
  return 2 * sum(joined(deviances));
}

// The sums of several vectors, one in each lane. Each is added in the order of sum().
template <class V, int Count>
RANKROC_INLINE V sum_each(const V (&vectors)[Count]) {
  if constexpr (Count == 1) {
    return vectors[0];
  } else {
    V halved[Count / 2];
#pragma GCC unroll 8
    for (int k = 0; k < Count / 2; ++k) {
      const V a = vectors[k], b = vectors[k + Count / 2];
      halved[k] =
          shuffle<interleaved<0, kLanesOf<V>>>(a, b) + shuffle<interleaved<1, kLanesOf<V>>>(a, b);
    }
    return sum_each(halved);
  }
}

// Adds the products of two factors with Count columns to two lines of sums, `pitch` apart. The
// factors are those given, times the weights if Weighted. V is a vector of T.
template <class V, bool Weighted, int Count, class T>
void add_products(const T* weights, const T* const (&factors)[2], const T* const* columns,
                  std::size_t count, std::size_t n, double* sums, std::size_t pitch) {
  if constexpr (Count > 1) {
    if (count < Count)
      return add_products<V, Weighted, Count - 1>(weights, factors, columns, count, n, sums, pitch);
  }
  constexpr int kWidth = kLanesOf<V>;
  V parts[2 * Count][kGroupVectors];
  for (int v = 0; v < kGroupVectors; ++v) {
    V totals[2 * Count] = {};
    const auto add = [&](std::size_t i, bool partial) __attribute__((always_inline)) {
      const auto read = [&](const T* values) __attribute__((always_inline)) {
        const V x = load<V>(values + i);
        return partial ? (lane_numbers<V>() < T(n - i) ? x : V{}) : x;
      };
      V a = read(factors[0]), b = read(factors[1]);
      if constexpr (Weighted) {
        const V weight = in_register(read(weights));
        a *= weight, b *= weight;
      }
#pragma GCC unroll 16
      for (int c = 0; c < Count; ++c) {
        const V x = in_register(read(columns[c]));
        totals[c] += a * x;
        totals[Count + c] += b * x;
      }
    };
    std::size_t i = v * kWidth;
    for (; i + kWidth <= n; i += kGroupVectors * kWidth) add(i, false);
    if (i < n) add(i, true);
#pragma GCC unroll 32
    for (int c = 0; c < 2 * Count; ++c) parts[c][v] = totals[c];
  }
#pragma GCC unroll 8
  for (int first = 0; first < 2 * Count; first += kWidth) {
    V some[kWidth];
#pragma GCC unroll 16
    for (int k = 0; k < kWidth; ++k)
      some[k] = first + k < 2 * Count ? joined(parts[first + k]) : V{};
    const V totals = sum_each(some);
#pragma GCC unroll 16
    for (int k = 0; k < kWidth; ++k) {
      const int c = first + k;
      if (c < 2 * Count) sums[c / Count * pitch + c % Count] += totals[k];
    }
  }
}

template <class T>
struct alignas(64) Ones {
  T of[kLogisticBlock];
};
template <class T>
inline constexpr Ones<T> kOnes = [] {
  Ones<T> ones{};
  for (T& one : ones.of) one = 1;
  return ones;
}();

// The terms of up to a block of rows.
template <class T>
struct TermBlock {
  const T* const* covariates;
  std::size_t terms, first, rows;

  const T* operator[](std::size_t k) const { return k ? covariates[k - 1] + first : kOnes<T>.of; }
};

// Twice as many sums fit in the registers.
inline constexpr std::size_t kTermTile = kBytes == 64 ? 8 : 6;

// Calls body(j, stop, columns) for terms [j, stop), a tile at a time. An even number follow each.
template <class T, class Body>
RANKROC_INLINE void each_tile(const TermBlock<T>& block, Body body) {
  for (std::size_t j = 0, stop; j < block.terms; j = stop) {
    stop = min(block.terms, j + kTermTile - (block.terms - j) % 2);
    const T* columns[kTermTile] = {};
    for (std::size_t k = j; k < stop; ++k) columns[k - j] = block[k];
    body(j, stop, columns);
  }
}

RANKROC_INLINE void fetch_some(Upcoming* upcoming, std::size_t bytes) {
  if (!upcoming) return;
  const std::uintptr_t stop = min<std::uintptr_t>(upcoming->end, upcoming->next + bytes);
  for (std::uintptr_t line = upcoming->next; line < stop; line += 64)
    __builtin_prefetch(reinterpret_cast<const void*>(line), 0, 2);
  upcoming->next = stop;
}

template <class V, class T>
void add_information(const TermBlock<T>& block, const T* weights, double* information,
                     Upcoming* upcoming) {
  const std::size_t terms = block.terms;
  // Lines go in pairs. An odd one out is the first and shortest, and pairs with the spare line.
  const T* const ones = block[0];
  if (terms % 2)
    add_products<V, true, 1>(weights, {ones, ones}, &ones, 1, block.rows, information,
                             terms * terms);
  each_tile(block, [&](std::size_t j, std::size_t stop, const T* const* columns) {
    for (std::size_t k = j ? j : terms % 2; k < terms; k += 2) {
      fetch_some(upcoming, block.rows * sizeof(T) * kTermTile / 12);
      add_products<V, true, kTermTile>(weights, {block[k], block[k + 1]}, columns,
                                       min(k + 2, stop) - j, block.rows,
                                       information + k * terms + j, terms);
    }
  });
}

inline void logistic_sums(const LogisticModel& model, const double* coefficients, std::size_t first,
                          std::size_t n, bool with_information, double* sums) {
  const std::size_t terms = model.terms, size = logistic_sums_size(terms);
  __builtin_memset(sums, 0, size * sizeof(double));
  Residuals residuals;
  for (const std::size_t stop = first + n; first < stop; first += kLogisticBlock) {
    const std::size_t rows = min(kLogisticBlock, stop - first);
    const TermBlock<double> block{model.covariates, terms, first, rows};
    sums[size - 1] += model.weights
                          ? find_residuals<true>(model, coefficients, first, rows, residuals)
                          : find_residuals<false>(model, coefficients, first, rows, residuals);
    each_tile(block, [&](std::size_t j, std::size_t end, const double* const* columns) {
      add_products<F64, false, kTermTile, double>(nullptr, {residuals.whole, residuals.part},
                                                  columns, end - j, rows, sums + j, terms);
    });
    if (!with_information) continue;
    if (model.rough_covariates) {
      alignas(64) float weights[kLogisticBlock];
      round_to_floats(residuals.weight, rows, weights);
      add_information<F32, float>({model.rough_covariates, terms, first, rows}, weights,
                                  sums + 2 * terms, model.upcoming);
    } else {
      add_information<F64>(block, residuals.weight, sums + 2 * terms, model.upcoming);
    }
  }
}

}  // namespace rankroc::RANKROC_ISA
