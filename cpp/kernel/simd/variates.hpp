// Random variates in double precision, and the steps that make scores of them.
//
// Only +, -, *, / and the square root are used, which IEEE 754 rounds in one way, so every
// instruction set gives the same bits. The polynomials interpolate at Chebyshev nodes.
#pragma once

#include "kernel/simd/random.hpp"

namespace rankroc::RANKROC_ISA {

inline constexpr std::uint64_t kBitsOfOne = 0x3ff0000000000000, kSignBit = 1ull << 63;

// c[0] + c[1] x + ... + c[6] x^6.
RANKROC_INLINE F64 polynomial(F64 x, const double (&c)[7]) {
  return c[0] + x * (c[1] + x * (c[2] + x * (c[3] + x * (c[4] + x * (c[5] + x * c[6])))));
}

// Uniform on [1, 2), from the high 52 bits.
RANKROC_INLINE F64 one_to_two(U64 bits) { return F64(bits >> 12 | kBitsOfOne); }

// -log(u), for u = (bits | 1) / 2^64. It is at most 44.4.
RANKROC_INLINE F64 standard_exponential(U64 bits) {
  // log((1 + s) / (1 - s)) / s in powers of s^2, within 5e-16 for |s| <= 3 - 2 sqrt(2).
  constexpr double kLog[] = {2.0000000000000004, 0.6666666666655292,  0.4000000006174162,
                             0.2857141602110684, 0.22223434547578502, 0.18121934429201014,
                             0.16837659995576676};
  constexpr std::uint64_t kBitsOfRootHalf = 0x3fe6a09e667f3bcd, kExponent = 0xfffull << 52;
  // bits | 1 is m * 2^e, with m between sqrt(1/2) and sqrt(2).
  const U64 whole = U64(to_double(bits | 1)), e = (whole - kBitsOfRootHalf) & kExponent;
  const F64 m = F64(whole - e), s = (m - 1) / (m + 1);
  const F64 halvings = (0x1p52 + 64) - F64(e >> 52 | 0x4330000000000000);
  return halvings * 0.6931471805599453 - s * polynomial(s * s, kLog);
}

// Box and Muller's pair, from a standard exponential. The angle is pi/4 + a with |a| <= pi/4, whose
// cosine and sine are (cos a -+ sin a) / sqrt(2). The two lowest bits give the signs.
RANKROC_INLINE void normal_pair(F64 exponential, U64 bits, double* first, double* second) {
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
  const F64 t = one_to_two(bits) - 1.5, squared = t * t, radius = square_root(exponential);
  const F64 sine = t * polynomial(squared, kSine), cosine = polynomial(squared, kCosine);
  store(first, U64(radius * (cosine - sine)) ^ bits << 63);
  store(second, U64(radius * (cosine + sine)) ^ (bits << 62 & kSignBit));
}

inline void variates(Variate kind, std::uint64_t seed, std::size_t first, std::size_t stop,
                     double* values) {
  Stream stream;
  seed_stream(seed, stream);
  const std::size_t start = first / kVariatesPerStep * kVariatesPerStep;
  // The eight generators are taken a vector at a time, which keeps their state in registers.
  for (int lane = 0; lane < 8; lane += kWideLanes) {
    U64 a = load<U64>(stream.state[0] + lane), b = load<U64>(stream.state[1] + lane),
        c = load<U64>(stream.state[2] + lane), d = load<U64>(stream.state[3] + lane);
    for (std::size_t i = 0; i < start; i += 8) next_bits(a, b, c, d);
    for (std::size_t i = start; i < stop; i += kVariatesPerStep) {
      store(values + i + lane, next_bits(a, b, c, d));
      store(values + i + lane + 8, next_bits(a, b, c, d));
    }
  }
  // Short loops, as the processor cannot overlap the turns of one long one.
  const auto for_each_vector = [&](auto convert) __attribute__((always_inline)) {
    for (std::size_t i = start; i < stop; i += kVariatesPerStep) {
#pragma GCC unroll 4
      for (int lane = 0; lane < 8; lane += kWideLanes) convert(values + i + lane);
    }
  };
  if (kind == Variate::kUniform) {
    return for_each_vector([](double* pair) {
      store(pair, one_to_two(load<U64>(pair)) - 1);
      store(pair + 8, one_to_two(load<U64>(pair + 8)) - 1);
    });
  }
  for_each_vector([](double* pair) { store(pair, standard_exponential(load<U64>(pair))); });
  if (kind == Variate::kExponential) {
    for_each_vector(
        [](double* pair) { store(pair + 8, standard_exponential(load<U64>(pair + 8))); });
  } else {
    for_each_vector(
        [](double* pair) { normal_pair(load<F64>(pair), load<U64>(pair + 8), pair, pair + 8); });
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
