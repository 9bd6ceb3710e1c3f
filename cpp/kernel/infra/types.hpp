// The vocabulary that every part of the kernel shares.
#pragma once

#include <cstddef>
#include <cstdint>

namespace rankroc {

// A score as an integer with exactly the same order and ties. The most positive-looking score has
// the smallest key, so that ascending keys walk the ROC curve from (0, 0) to (1, 1).
using Key = std::int64_t;
using Row = std::uint32_t;
using Class = std::uint8_t;

inline constexpr Class kNegative = 0;
inline constexpr Class kPositive = 1;
inline constexpr Class kOmitted = 2;

inline constexpr std::size_t kMaxRows = UINT32_MAX;

// Vector loops may touch this many bytes past the end of a Buffer.
inline constexpr std::size_t kSlackBytes = 128;

enum class Dtype : std::uint8_t {
  kBool,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kUInt8,
  kUInt16,
  kUInt32,
  kUInt64,
  kFloat16,
  kFloat32,
  kFloat64,
  kFloatKey,  // Keys already made from floating-point scores.
};

struct KeyRange {
  Key low;
  Key high;
};

// An amount of each class, indexed by kNegative and kPositive.
template <class Amount>
struct ByClass {
  Amount of[2];
};
using Counts = ByClass<std::uint32_t>;
using Weights = ByClass<double>;

constexpr std::size_t total(Counts counts) { return std::size_t{counts.of[0]} + counts.of[1]; }

}  // namespace rankroc
