// Seeds.
#pragma once

#include <chrono>
#include <cstdint>

namespace rankroc {

// An unrelated seed for each index.
constexpr std::uint64_t child_seed(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t z = seed + (index + 1) * 0xd1b54a32d192ed03;
  z = (z ^ z >> 33) * 0xff51afd7ed558ccd;
  z = (z ^ z >> 33) * 0xc4ceb9fe1a85ec53;
  return z ^ z >> 33;
}

#ifdef RANKROC_TESTING
// If not zero, what fresh_random() returns. A test can then build an input that defeats it.
inline std::uint64_t foreseen_random = 0;
#endif

// For choices that affect speed alone, so that no input is always slow.
inline std::uint64_t fresh_random() {
#ifdef RANKROC_TESTING
  if (foreseen_random) return foreseen_random;
#endif
  return child_seed(std::chrono::steady_clock::now().time_since_epoch().count(), 0);
}

}  // namespace rankroc
