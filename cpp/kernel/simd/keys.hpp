// From values to keys and classes.
#pragma once

#include "kernel/simd/vector.hpp"

namespace rankroc::RANKROC_ISA {

// Applies `to_key` to `n` 8-byte values. `values` may be `keys`.
template <class ToKey>
RANKROC_INLINE KeyRange map_keys(const void* values, std::size_t n, Key* keys, ToKey to_key) {
  const char* bytes = static_cast<const char*>(values);
  if (n < kWideLanes) {
    KeyRange range{INT64_MAX, INT64_MIN};
    for (std::size_t i = 0; i < n; ++i) {
      keys[i] = to_key(I64{} + load<Key>(bytes + 8 * i))[0];
      range = {min(range.low, keys[i]), max(range.high, keys[i])};
    }
    return range;
  }
  // The last vector may overlap the one before it, so it is read before anything is written.
  const I64 last = to_key(load<I64>(bytes + 8 * (n - kWideLanes)));
  I64 low = last, high = last;
  std::size_t i = 0;
  for (; i + 2 * kWideLanes < n; i += 2 * kWideLanes) {
    const I64 a = to_key(load<I64>(bytes + 8 * i));
    const I64 b = to_key(load<I64>(bytes + 8 * (i + kWideLanes)));
    store(keys + i, a);
    store(keys + i + kWideLanes, b);
    low = min(low, min(a, b));
    high = max(high, max(a, b));
  }
  if (i + kWideLanes < n) {
    const I64 a = to_key(load<I64>(bytes + 8 * i));
    store(keys + i, a);
    low = min(low, a);
    high = max(high, a);
  }
  store(keys + n - kWideLanes, last);
  return {reduce(low, [](I64 a, I64 b) { return min(a, b); }),
          reduce(high, [](I64 a, I64 b) { return max(a, b); })};
}

// Sign and magnitude become two's complement, so -0.0 ties 0.0 and NaN lies beyond the infinities.
inline KeyRange float_keys(const void* values, std::size_t n, bool flip, Key* keys) {
  const Key sign = flip ? INT64_MIN : 0;
  return map_keys(values, n, keys, [sign](I64 bits) {
    const I64 magnitude = bits & INT64_MAX;
    return (bits ^ sign) < 0 ? -magnitude : magnitude;
  });
}

inline KeyRange integer_keys(const void* values, std::size_t n, Key toggle, Key* keys) {
  return map_keys(values, n, keys, [toggle](I64 bits) { return bits ^ toggle; });
}

template <class From, class To>
const void* widen(const void* __restrict values, std::size_t n, Key* __restrict keys) {
  for (std::size_t i = 0; i < n; ++i) {
    store(keys + i, To(load<From>(static_cast<const char*>(values) + i * sizeof(From))));
  }
  return keys;
}

inline KeyRange make_keys(const void* values, Dtype type, std::size_t n, bool flip, Key* keys) {
  Key toggle = flip ? -1 : 0;
  switch (type) {
    case Dtype::kFloat64: return float_keys(values, n, flip, keys);
    case Dtype::kFloat32: return float_keys(widen<float, double>(values, n, keys), n, flip, keys);
    case Dtype::kBool:
      return map_keys(widen<std::uint8_t, Key>(values, n, keys), n, keys,
                      [toggle](I64 byte) { return -(byte != 0) ^ toggle; });
    case Dtype::kInt8: values = widen<std::int8_t, Key>(values, n, keys); break;
    case Dtype::kInt16: values = widen<std::int16_t, Key>(values, n, keys); break;
    case Dtype::kInt32: values = widen<std::int32_t, Key>(values, n, keys); break;
    case Dtype::kUInt8: values = widen<std::uint8_t, Key>(values, n, keys); break;
    case Dtype::kUInt16: values = widen<std::uint16_t, Key>(values, n, keys); break;
    case Dtype::kUInt32: values = widen<std::uint32_t, Key>(values, n, keys); break;
    case Dtype::kUInt64: toggle ^= INT64_MIN; break;
    default: break;
  }
  return integer_keys(values, n, toggle, keys);
}

inline std::size_t classify_bools(const void* labels, std::size_t n, Class* classes) {
  using U8 = std::uint8_t __attribute__((vector_size(kBytes)));
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  const auto* bytes = static_cast<const std::uint8_t*>(labels);
  std::size_t positives = 0, i = 0;
  U64 totals{};
  for (; i + kBytes <= n; i += kBytes) {
    U64 ones = U64(min(load<U8>(bytes + i), U8{} + 1));
    store(classes + i, ones);
    ones += ones >> 32;
    totals += (multiply_low(ones, U64{} + kOnes) >> 24) & 0xff;
  }
  for (; i + 8 <= n; i += 8) {
    const auto word = load<std::uint64_t>(bytes + i);
    const std::uint64_t ones = ((((word & 127 * kOnes) + 127 * kOnes) | word) >> 7) & kOnes;
    store(classes + i, ones);
    positives += ones * kOnes >> 56;
  }
  for (; i < n; ++i) positives += classes[i] = bytes[i] != 0;
  return positives + sum(totals);
}

// Bit i of the low eight becomes byte i, as 0 or 1.
RANKROC_INLINE std::uint64_t bits_to_bytes(std::uint64_t bits) {
  return (((bits & 0x7f) * 0x0002040810204081) | (bits & 0x80) << 49) & 0x0101010101010101;
}

inline Counts classify_keys(const Key* labels, std::size_t n, Key negative, Key positive,
                            Class* classes) {
  U32 negatives{}, positives{};
  std::size_t i = 0;
  for (; i + kLanes <= n; i += kLanes) {
    const I64 a = load<I64>(labels + i), b = load<I64>(labels + i + kWideLanes);
    const U32 is_positive = low_halves(U64(a == positive), U64(b == positive));
    negatives -= U32(a == negative) + U32(b == negative);  // Each match fills two lanes.
    positives -= is_positive;
    const std::uint64_t bits = sign_bits(is_positive);
    const std::uint64_t bytes[2] = {bits_to_bytes(bits), bits_to_bytes(bits >> 8)};
    __builtin_memcpy(classes + i, bytes, kLanes < 8 ? kLanes : 8);
    if constexpr (kLanes > 8) store(classes + i + 8, bytes[1]);
  }
  Counts counts{{sum(negatives) / 2, sum(positives)}};
  for (; i < n; ++i) {
    counts.of[kNegative] += labels[i] == negative;
    counts.of[kPositive] += classes[i] = labels[i] == positive;
  }
  return counts;
}

}  // namespace rankroc::RANKROC_ISA
