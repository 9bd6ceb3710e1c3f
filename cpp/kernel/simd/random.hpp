// Random streams: xoshiro256++ (Blackman and Vigna) with Lemire's unbiased bounded draws.
#pragma once

#include "kernel/simd/vector.hpp"

namespace rankroc::RANKROC_ISA {

inline constexpr int kStreamVectors = 8 / kWideLanes;

// The state is 32 steps of SplitMix64.
inline void seed_stream(std::uint64_t seed, Stream& stream) {
  for (int word = 0; word < 32; ++word) {
    std::uint64_t z = seed + (word + 1) * 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    stream.state[word / 8][word % 8] = z ^ z >> 31;
  }
}

RANKROC_INLINE U64 next_bits(U64& a, U64& b, U64& c, U64& d) {
  const U64 mixed = a + d, bits = (mixed << 23 | mixed >> 41) + a, shifted = b << 17;
  c ^= a;
  d ^= b;
  b ^= c;
  a ^= d;
  c ^= shifted;
  d = d << 45 | d >> 19;
  return bits;
}

constexpr int high_half(int lane) { return lane % 2 ? lane + kLanes : lane + 1; }
constexpr int low_half(int lane) { return lane % 2 ? lane + kLanes - 1 : lane; }

inline void draw(Stream& stream, std::uint32_t bound, std::size_t n, std::uint32_t* draws) {
  U64 state[4][kStreamVectors];
  __builtin_memcpy(state, stream.state, sizeof state);
  const U64 bounds = U64{} + bound;
  const std::uint32_t threshold = -bound % bound;
  for (std::size_t i = 0; i < n; i += kDrawsPerStep) {
    // All eight generators step together, also to replace a rejected draw.
    I32 rejected[kStreamVectors];
    U32 values[kStreamVectors];
    const auto step = [&](bool again) __attribute__((always_inline)) {
      I32 any{};
#pragma GCC unroll 4
      for (int k = 0; k < kStreamVectors; ++k) {
        const U64 bits = next_bits(state[0][k], state[1][k], state[2][k], state[3][k]);
        const U32 even = U32(multiply_low(bits, bounds)),
                  odd = U32(multiply_low(bits >> 32, bounds));
        const U32 value = shuffle<high_half>(even, odd);
        const I32 biased = shuffle<low_half>(even, odd) < threshold;
        values[k] = again ? (rejected[k] ? value : values[k]) : value;
        rejected[k] = again ? rejected[k] & biased : biased;
        any |= rejected[k];
      }
      return sign_bits(U32(any)) != 0;
    };
    if (step(false)) [[unlikely]] {
      while (step(true)) {
      }
    }
#pragma GCC unroll 4
    for (int k = 0; k < kStreamVectors; ++k) store(draws + i + k * kLanes, values[k]);
  }
  __builtin_memcpy(stream.state, state, sizeof state);
}

}  // namespace rankroc::RANKROC_ISA
