// Vectors of the widest kind that the compiler flags allow, as GCC and Clang generic vectors.
// Only this file names intrinsics.
//
// Nothing in simd/ may call an inline function or template from outside its namespace, std::
// included: the linker could keep this file's AVX copy of it for the whole program.
#pragma once

#include <type_traits>
#include <utility>

#include "kernel/simd/routines.hpp"

#ifdef __SSE2__
#include <immintrin.h>
#endif

#define RANKROC_INLINE [[gnu::always_inline]] inline

namespace rankroc::RANKROC_ISA {

#if defined(__AVX512F__)
inline constexpr int kBytes = 64;
#elif defined(__AVX2__)
inline constexpr int kBytes = 32;
#else
inline constexpr int kBytes = 16;
#endif
inline constexpr int kLanes = kBytes / 4;
inline constexpr int kWideLanes = kBytes / 8;

using I32 = std::int32_t __attribute__((vector_size(kBytes)));
using U32 = std::uint32_t __attribute__((vector_size(kBytes)));
using I64 = std::int64_t __attribute__((vector_size(kBytes)));
using U64 = std::uint64_t __attribute__((vector_size(kBytes)));
using F64 = double __attribute__((vector_size(kBytes)));

template <class T>
RANKROC_INLINE T load(const void* from) {
  T value;
  __builtin_memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
RANKROC_INLINE void store(void* to, T value) {
  __builtin_memcpy(to, &value, sizeof value);
}

template <class T>
RANKROC_INLINE T min(T a, T b) {
  return a < b ? a : b;
}

template <class T>
RANKROC_INLINE T max(T a, T b) {
  return a > b ? a : b;
}

// Keeps the compiler from loading a vector again for each use.
template <class V>
RANKROC_INLINE V in_register(V v) {
#ifdef __SSE2__
  asm("" : "+v"(v));
#endif
  return v;
}

template <class V>
inline constexpr int kLanesOf = sizeof(V) / sizeof(V{}[0]);

template <auto Source, class V, int... Lane>
RANKROC_INLINE V shuffle(V a, V b, std::integer_sequence<int, Lane...>) {
  return __builtin_shufflevector(a, b, Source(Lane)...);
}

// Lane i of the result is lane Source(i) of `a` followed by `b`.
template <auto Source, class V>
RANKROC_INLINE V shuffle(V a, V b) {
  return shuffle<Source>(a, b, std::make_integer_sequence<int, kLanesOf<V>>{});
}

template <int Half, int Lanes>
constexpr int interleaved(int lane) {
  return Half * Lanes / 2 + lane / 2 + lane % 2 * Lanes;
}

// Moves the element at (row, lane) to the place lane * Rows + row of the vectors laid end to end.
template <int Round = 1, class V, int Rows>
RANKROC_INLINE void transpose_tile(V (&tile)[Rows]) {
  if constexpr (Round < Rows) {
    V mixed[Rows];
#pragma GCC unroll 16
    for (int row = 0; row < Rows / 2; ++row) {
      mixed[2 * row] = shuffle<interleaved<0, kLanesOf<V>>>(tile[row], tile[row + Rows / 2]);
      mixed[2 * row + 1] = shuffle<interleaved<1, kLanesOf<V>>>(tile[row], tile[row + Rows / 2]);
    }
#pragma GCC unroll 16
    for (int row = 0; row < Rows; ++row) tile[row] = mixed[row];
    transpose_tile<2 * Round>(tile);
  }
}

template <int Mask>
constexpr int xor_lane(int lane) {
  return lane ^ Mask;
}

// Lane i of the result is lane i ^ Mask.
template <int Mask, class V>
RANKROC_INLINE V swap_lanes(V v) {
  return shuffle<xor_lane<Mask>>(v, v);
}

template <class V>
RANKROC_INLINE V lane_numbers() {
  V numbers{};
  for (int lane = 0; lane < kLanesOf<V>; ++lane) numbers[lane] = lane;
  return numbers;
}

// Combines all lanes with a commutative operation.
template <class V, class Combine, int Distance = kLanesOf<V> / 2>
RANKROC_INLINE auto reduce(V v, Combine combine) {
  if constexpr (Distance == 0) {
    return +v[0];
  } else {
    return reduce<V, Combine, Distance / 2>(combine(v, swap_lanes<Distance>(v)), combine);
  }
}

template <class V>
RANKROC_INLINE auto sum(V v) {
  return reduce(v, [](V a, V b) { return a + b; });
}

constexpr int even_lane(int lane) { return 2 * lane; }

// The low 32 bits of each lane of `a`, then of `b`.
RANKROC_INLINE U32 low_halves(U64 a, U64 b) { return shuffle<even_lane>(U32(a), U32(b)); }

// Bit i is the sign of lane i.
RANKROC_INLINE std::uint64_t sign_bits(U32 v) {
#if defined(__AVX512F__)
  return _mm512_movepi32_mask(__m512i(v));
#elif defined(__AVX2__)
  return unsigned(_mm256_movemask_ps(__m256(v)));
#elif defined(__SSE2__)
  return unsigned(_mm_movemask_ps(__m128(v)));
#else
  return sum((v >> 31) << lane_numbers<U32>());
#endif
}

// Bit i is whether keys[i] is `key`, for kLanes keys.
RANKROC_INLINE std::uint64_t equal_bits(const Key* keys, Key key) {
  const I64 a = load<I64>(keys), b = load<I64>(keys + kWideLanes);
#if defined(__AVX512F__)
  const __m512i wanted = _mm512_set1_epi64(key);
  return _mm512_kunpackb(_mm512_cmpeq_epi64_mask(__m512i(b), wanted),
                         _mm512_cmpeq_epi64_mask(__m512i(a), wanted));
#else
  return sign_bits(low_halves(U64(a == key), U64(b == key)));
#endif
}

// Stores the lanes in which `chosen` is set. It may read and write back the others.
RANKROC_INLINE void store_where(std::int32_t* to, I32 chosen, I32 v) {
#if defined(__AVX512F__)
  _mm512_mask_storeu_epi32(to, __mmask16(sign_bits(U32(chosen))), __m512i(v));
#else
  store(to, chosen ? v : load<I32>(to));
#endif
}

// Adds `v` in each lane i for which bit first + i is set. `first` is a multiple of the lanes, which
// have 16 or 32 bits.
template <class V>
RANKROC_INLINE V add_where(const std::uint8_t* bits, int first, V sums, V v) {
#if defined(__AVX512F__)
  // GCC would take the mask through a general register, at half the speed.
  if constexpr (sizeof(v[0]) == 2) {
    __mmask32 mask;
    asm("kmovd %1, %0" : "=k"(mask) : "m"(*reinterpret_cast<const char (*)[4]>(bits + first / 8)));
    return V(_mm512_mask_add_epi16(__m512i(sums), mask, __m512i(sums), __m512i(v)));
  } else {
    __mmask16 mask;
    asm("kmovw %1, %0" : "=k"(mask) : "m"(*reinterpret_cast<const char (*)[2]>(bits + first / 8)));
    return V(_mm512_mask_add_epi32(__m512i(sums), mask, __m512i(sums), __m512i(v)));
  }
#else
  using Word = std::remove_cvref_t<decltype(v[0])>;
  constexpr int kBits = 8 * sizeof(Word);
  const V word = V{} + load<Word>(bits + first / kBits * sizeof(Word));
  const Word first_bit = Word(first % kBits);
  const V own = (V{} + 1) << (lane_numbers<V>() + first_bit);
  return sums + (V((word & own) == own) & v);
#endif
}

// The full products of the lanes' low 32 bits.
RANKROC_INLINE U64 multiply_low(U64 a, U64 b) {
#if defined(__AVX512F__)
  return U64(_mm512_maskz_mul_epu32(0xff, __m512i(a), __m512i(b)));
#elif defined(__AVX2__)
  return U64(_mm256_mul_epu32(__m256i(a), __m256i(b)));
#elif defined(__SSE2__)
  return U64(_mm_mul_epu32(__m128i(a), __m128i(b)));
#else
  return (a & UINT32_MAX) * (b & UINT32_MAX);
#endif
}

// The nearest double to each lane.
RANKROC_INLINE F64 to_double(U64 v) {
#if defined(__SSE2__) && !defined(__AVX512DQ__)
  // Each half is exact, so their sum is rounded once.
  const F64 high = F64(v >> 32 | 0x4530000000000000) - (0x1p84 + 0x1p52);
  return high + F64((v & UINT32_MAX) | 0x4330000000000000);
#else
  return __builtin_convertvector(v, F64);
#endif
}

RANKROC_INLINE F64 square_root(F64 v) {
#if defined(__AVX512F__)
  return _mm512_maskz_sqrt_pd(0xff, v);
#elif defined(__AVX2__)
  return _mm256_sqrt_pd(v);
#elif defined(__SSE2__)
  return _mm_sqrt_pd(v);
#else
  for (int lane = 0; lane < kWideLanes; ++lane) v[lane] = __builtin_sqrt(v[lane]);
  return v;
#endif
}

// Copies each key to the array of its class, and returns the number of positives. Each array may be
// written up to one vector past its last key.
RANKROC_INLINE std::size_t split_keys(const Key* __restrict keys, const Class* __restrict classes,
                                      std::size_t n, Key* __restrict negatives,
                                      Key* __restrict positives) {
  std::size_t n_positives = 0;
#if defined(__AVX512F__)
  for (std::size_t i = 0; i < n; i += kWideLanes) {
    const auto some = load<__m512i>(keys + i);
    const auto bytes = __m128i{load<long long>(classes + i), 0};
    const __mmask8 positive = _mm_test_epi8_mask(bytes, bytes) & _bzhi_u32(0xff, unsigned(n - i));
    store(negatives + i - n_positives, _mm512_mask_compress_epi64(some, ~positive, some));
    store(positives + n_positives, _mm512_mask_compress_epi64(some, positive, some));
    n_positives += __builtin_popcount(positive);
  }
#else
#pragma GCC unroll 4
  for (std::size_t i = 0; i < n; ++i) {
    negatives[i - n_positives] = positives[n_positives] = keys[i];
    n_positives += classes[i];
  }
#endif
  return n_positives;
}

// One whole number below 2^31 into each lane.
RANKROC_INLINE F64 to_doubles(const std::uint32_t* values) {
#if defined(__AVX512F__)
  return F64(_mm512_maskz_cvtepi32_pd(0xff, load<__m256i>(values)));
#elif defined(__AVX2__)
  return F64(_mm256_cvtepi32_pd(load<__m128i>(values)));
#else
  return F64{double(std::int32_t(values[0])), double(std::int32_t(values[1]))};
#endif
}

// One byte into each lane.
template <class V>
RANKROC_INLINE V load_bytes(const std::uint8_t* bytes) {
#if defined(__AVX512F__)
  const auto packed = load<__m128i>(bytes);
  return V(kLanesOf<V> == kLanes ? _mm512_maskz_cvtepu8_epi32(0xffff, packed)
                                 : _mm512_maskz_cvtepu8_epi64(0xff, packed));
#elif defined(__AVX2__)
  const auto packed = load<__m128i>(bytes);
  return V(kLanesOf<V> == kLanes ? _mm256_cvtepu8_epi32(packed) : _mm256_cvtepu8_epi64(packed));
#elif defined(__SSE2__)
  const __m128i zero{}, packed = _mm_cvtsi32_si128(load<int>(bytes));
  const __m128i words = _mm_unpacklo_epi16(_mm_unpacklo_epi8(packed, zero), zero);
  return V(kLanesOf<V> == kLanes ? words : _mm_unpacklo_epi32(words, zero));
#else
  V v{};
  for (int lane = 0; lane < kLanesOf<V>; ++lane) v[lane] = bytes[lane];
  return v;
#endif
}

}  // namespace rankroc::RANKROC_ISA
