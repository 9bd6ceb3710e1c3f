// The inner loops of a screen of features: permuted rank sums, and undoing logarithms.
#pragma once

#include "kernel/simd/logistic.hpp"

namespace rankroc::RANKROC_ISA {

// Sums are taken in unsigned lanes of the type V, and read as the signed type Sum.
template <class V, class Sum>
RANKROC_INLINE void add_chosen_in(const RankedMember* ranked, std::size_t n, const Choices* chosen,
                                  double* sums) {
  // As many sums as the registers hold.
  constexpr int kWidth = kLanesOf<V>, kVectors = kWidth > 16 ? kPermutationLanes / kWidth : 8;
  for (std::size_t first = 0; first < kPermutationLanes; first += kVectors * kWidth) {
    V totals[kVectors] = {};
    for (std::size_t i = 0; i < n; ++i) {
      const std::uint8_t* bits = chosen[ranked[i].member].bits + first / 8;
      const V rank = V{} + std::make_unsigned_t<Sum>(ranked[i].rank);
#pragma GCC unroll 8
      for (int k = 0; k < kVectors; ++k) totals[k] = add_where(bits, k * kWidth, totals[k], rank);
    }
    Sum lanes[kVectors * kWidth];
#pragma GCC unroll 8
    for (int k = 0; k < kVectors; ++k) store(lanes + k * kWidth, totals[k]);
    for (int lane = 0; lane < kVectors * kWidth; ++lane) sums[first + lane] += lanes[lane];
  }
}

inline void add_chosen_ranks(const RankedMember* ranked, std::size_t n, const Choices* chosen,
                             bool narrow, double* sums) {
  using U16 = std::uint16_t __attribute__((vector_size(kBytes)));
  if (narrow) return add_chosen_in<U16, std::int16_t>(ranked, n, chosen, sums);
  add_chosen_in<U32, std::int32_t>(ranked, n, chosen, sums);
}

inline std::size_t lanes_reaching(double* sums, double scale, bool folded, double observed,
                                  const double* lows, const double* highs, std::uint8_t* lanes) {
  const U64 kept_bits = U64{} + (folded ? INT64_MAX : UINT64_MAX);
  std::size_t count = 0;
  for (std::size_t first = 0; first < kPermutationLanes; first += kWideLanes) {
    const F64 z = F64(U64(load<F64>(sums + first) * scale) & kept_bits);
    store(sums + first, z);
    const I64 fresh =
        (z >= observed) & ((z > load<F64>(highs + first)) | (load<F64>(lows + first) > observed));
    if (sign_bits(U32(fresh)) == 0) continue;
    for (int lane = 0; lane < kWideLanes; ++lane) {
      if (fresh[lane]) lanes[count++] = std::uint8_t(first + lane);
    }
  }
  return count;
}

constexpr double expm1_coefficient(int power) { return exp_coefficient(power + 1); }

inline void antilogs(const double* logs, std::size_t n, double ln_base, bool less_one,
                     double* values) {
  for (std::size_t i = 0; i < n; i += kWideLanes) {
    const F64 x = load<F64>(logs + i) * ln_base, size = max(x, -x), small = exp_of_minus(size);
    const F64 power = x > 0 ? 1 / small : small;
    store(values + i, !less_one     ? power
                      : size < 0.25 ? x * series<expm1_coefficient, 12>(x)
                                    : power - 1);
  }
}

}  // namespace rankroc::RANKROC_ISA
