// Random variates in double precision, and the steps that make scores of them.
//
// Only +, -, *, / and the square root are used, which IEEE 754 rounds in one way, so every
// instruction set gives the same bits. The polynomials interpolate at Chebyshev nodes.
#pragma once

#include "kernel/simd/random.hpp"

namespace rankroc::RANKROC_ISA {

inline constexpr std::uint64_t kBitsOfOne = 0x3ff0000000000000, kSignBit = 1ull << 63;

// Each formula is a long chain of dependent steps, so this many vectors go through it side by side.
inline constexpr int kChains = 4;
using Chains = F64[kChains];

template <class Body>
RANKROC_INLINE void each_chain(Body body) {
#pragma GCC unroll 8
  for (int k = 0; k < kChains; ++k) body(k);
}

// A step's first eight values pair with its last eight. This is where chain k's first ones lie.
constexpr int chain_place(int k) { return k * kWideLanes / 8 * 16 + k * kWideLanes % 8; }

// y = c[0] + c[1] x + ... + c[6] x^6.
RANKROC_INLINE void polynomial(const Chains& x, const double (&c)[7], Chains& y) {
  each_chain([&](int k) { y[k] = F64{} + c[6]; });
#pragma GCC unroll 6
  for (int power = 5; power >= 0; --power)
    each_chain([&](int k) { y[k] = c[power] + x[k] * y[k]; });
}

// Uniform on [1, 2), from the high 52 bits.
RANKROC_INLINE F64 one_to_two(U64 bits) { return F64(bits >> 12 | kBitsOfOne); }

// Replaces random bits by -log(u), for u = (bits | 1) / 2^64. It is at most 44.4.
RANKROC_INLINE void make_exponential(double* values) {
  // log((1 + s) / (1 - s)) / s in powers of s^2, within 5e-16 for |s| <= 3 - 2 sqrt(2).
  constexpr double kLog[] = {2.0000000000000004, 0.6666666666655292,  0.4000000006174162,
                             0.2857141602110684, 0.22223434547578502, 0.18121934429201014,
                             0.16837659995576676};
  constexpr std::uint64_t kBitsOfRootHalf = 0x3fe6a09e667f3bcd, kExponent = 0xfffull << 52;
  Chains s, squared, whole_logs, ratio;
  each_chain([&](int k) {
    // bits | 1 is m * 2^e, with m between sqrt(1/2) and sqrt(2).
    const U64 whole = U64(to_double(load<U64>(values + chain_place(k)) | 1));
    const U64 e = (whole - kBitsOfRootHalf) & kExponent;
    const F64 m = F64(whole - e), halvings = (0x1p52 + 64) - F64(e >> 52 | 0x4330000000000000);
    s[k] = (m - 1) / (m + 1);
    squared[k] = s[k] * s[k];
    whole_logs[k] = halvings * 0.6931471805599453;
  });
  polynomial(squared, kLog, ratio);
  each_chain([&](int k) { store(values + chain_place(k), whole_logs[k] - s[k] * ratio[k]); });
}

// Box and Muller's pairs, in place of a standard exponential and random bits. The angle is pi/4 + a
// with |a| <= pi/4, whose cosine and sine are (cos a -+ sin a) / sqrt(2). Two low bits give the
// signs.
RANKROC_INLINE void make_normal(double* values) {
  // sin(t pi/2) / t and cos(t pi/2) in powers of t^2, within 2e-16 for |t| <= 1/2.
  constexpr double kSine[] = {1.5707963267948966,    -0.6459640975062443,   0.07969262624604301,
                              -0.004681754132340976, 0.0001604411507421909, -3.59864335298231e-06,
                              5.633933781537854e-08};
  constexpr double kCosine[] = {1.0,
                                -1.2337005501361513,
                                0.25366950789986475,
                                -0.02086348073494657,
                                0.000919259950041661,
                                -2.520013526428479e-05,
                                4.6552961874867623e-07};
  Chains radius, t, squared, ratio, cosine;
  each_chain([&](int k) {
    radius[k] = square_root(load<F64>(values + chain_place(k)));
    t[k] = one_to_two(load<U64>(values + chain_place(k) + 8)) - 1.5;
    squared[k] = t[k] * t[k];
  });
  polynomial(squared, kSine, ratio);
  polynomial(squared, kCosine, cosine);
  each_chain([&](int k) {
    double* pair = values + chain_place(k);
    const U64 bits = load<U64>(pair + 8);
    const F64 sine = t[k] * ratio[k];
    store(pair, U64(radius[k] * (cosine[k] - sine)) ^ bits << 63);
    store(pair + 8, U64(radius[k] * (cosine[k] + sine)) ^ (bits << 62 & kSignBit));
  });
}

inline void variates(Variate kind, std::uint64_t seed, std::size_t first, std::size_t stop,
                     double* values) {
  Stream stream;
  seed_stream(seed, stream);
  const std::size_t start = first / kVariatesPerRound * kVariatesPerRound;
  const std::size_t end = (stop + kVariatesPerRound - 1) / kVariatesPerRound * kVariatesPerRound;
  U64 state[4][kStreamVectors];
  __builtin_memcpy(state, stream.state, sizeof state);
  const auto next = [&](int vector) __attribute__((always_inline)) {
    const int k = vector % kStreamVectors;
    return next_bits(state[0][k], state[1][k], state[2][k], state[3][k]);
  };
  for (std::size_t i = 0; i < start; i += 8) {
#pragma GCC unroll 4
    for (int k = 0; k < kStreamVectors; ++k) next(k);
  }
  constexpr int kTurn = 2 * kChains * kWideLanes;
  static_assert(kVariatesPerRound % kTurn == 0 && kTurn % kVariatesPerStep == 0);
  const auto draw_bits = [&](double* turn) __attribute__((always_inline)) {
#pragma GCC unroll 16
    for (int k = 0; k < 2 * kChains; ++k) store(turn + k * kWideLanes, next(k));
  };
  // The next turn's bits are drawn early, so that their integer steps overlap the arithmetic.
  draw_bits(values + start);
  for (std::size_t i = start; i < end; i += kTurn) {
    if (i + kTurn < end) draw_bits(values + i + kTurn);
    if (kind == Variate::kUniform) {
      for (int k = 0; k < kTurn; k += kWideLanes)
        store(values + i + k, one_to_two(load<U64>(values + i + k)) - 1);
    } else {
      make_exponential(values + i);
      if (kind == Variate::kExponential) make_exponential(values + i + 8);
    }
  }
  if (kind == Variate::kNormal) {
    for (std::size_t i = start; i < end; i += kTurn) make_normal(values + i);
  }
}

inline void weighted_sum(const double* terms, std::size_t stride, const double* weights,
                         std::size_t n_terms, std::size_t n, double* sums) {
  constexpr int kTogether = 4;
  for (std::size_t i = 0; i < n; i += kTogether * kWideLanes) {
    F64 sum[kTogether] = {};
    for (std::size_t term = 0; term < n_terms; ++term) {
#pragma GCC unroll 4
      for (int k = 0; k < kTogether; ++k)
        sum[k] += weights[term] * load<F64>(terms + term * stride + i + k * kWideLanes);
    }
#pragma GCC unroll 4
    for (int k = 0; k < kTogether; ++k) store(sums + i + k * kWideLanes, sum[k]);
  }
}

inline void move_positives(const double* noise, const Class* classes, double shift, double scale,
                           std::size_t n, double* scores) {
  std::size_t i = 0;
  for (; i + kWideLanes <= n; i += kWideLanes) {
    const F64 z = load<F64>(noise + i);
    store(scores + i, load_bytes<I64>(classes + i) > 0 ? shift + scale * z : z);
  }
  for (; i < n; ++i) scores[i] = classes[i] ? shift + scale * noise[i] : noise[i];
}

inline void rate(const double* cuts, std::size_t n_cuts, std::size_t n, double* scores) {
  const auto rating = [&]<class T>(T score) __attribute__((always_inline)) {
    T category = T{} + 1;
    for (std::size_t k = 0; k < n_cuts; ++k) category = score >= cuts[k] ? category + 1 : category;
    return category;
  };
  std::size_t i = 0;
  for (; i + kWideLanes <= n; i += kWideLanes) store(scores + i, rating(load<F64>(scores + i)));
  for (; i < n; ++i) scores[i] = rating(scores[i]);
}

}  // namespace rankroc::RANKROC_ISA
