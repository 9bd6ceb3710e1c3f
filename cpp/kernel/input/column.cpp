#include "kernel/input/column.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "kernel/simd/dispatch.hpp"

namespace rankroc {
namespace {

template <class Raw>
Raw byte_swapped(Raw raw) {
  return Raw(__builtin_bswap64(raw) >> (64 - 8 * sizeof raw));
}

float half_to_float(std::uint16_t half) {
  const std::uint32_t magnitude = half & 0x7fff;
  const std::uint32_t rebias = magnitude >= 0x7c00 ? 255 - 31 : 127 - 15;
  const float value = magnitude < 0x400 ? float(magnitude) * 0x1p-24f
                                        : std::bit_cast<float>((magnitude << 13) + (rebias << 23));
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) | std::uint32_t(half >> 15)
                                                                        << 31);
}

// Brings a few values side by side in a native type, then makes their keys.
[[gnu::noinline]] KeyRange read_staged(const Column& column, std::size_t first, std::size_t n,
                                       bool flip, Key* keys) {
  constexpr std::size_t kStage = 512;
  KeyRange range{INT64_MAX, INT64_MIN};
  with_raw_type(column.type, [&]<class Raw>(Raw) {
    for (std::size_t done = 0; done < n; done += kStage) {
      const std::size_t count = std::min(kStage, n - done);
      alignas(64) Raw raw[kStage];
      for (std::size_t i = 0; i < count; ++i) {
        std::memcpy(raw + i, column.at(first + done + i), sizeof(Raw));
      }
      if (column.swapped) std::transform(raw, raw + count, raw, byte_swapped<Raw>);
      KeyRange part;
      if (column.type == Dtype::kFloat16) {
        alignas(64) float floats[kStage];
        for (std::size_t i = 0; i < count; ++i) floats[i] = half_to_float(std::uint16_t(raw[i]));
        part = routines().make_keys(floats, Dtype::kFloat32, count, flip, keys + done);
      } else {
        part = routines().make_keys(raw, column.type, count, flip, keys + done);
      }
      range = {std::min(range.low, part.low), std::max(range.high, part.high)};
    }
  });
  return range;
}

}  // namespace

KeyRange read_keys(const Column& column, std::size_t first, std::size_t n, bool flip, Key* keys) {
  if (column.stride != std::ptrdiff_t(size_of(column.type)) || column.swapped ||
      column.type == Dtype::kFloat16) {
    return read_staged(column, first, n, flip, keys);
  }
  return routines().make_keys(column.at(first), column.type, n, flip, keys);
}

Key key_of_unit(Dtype type, int unit) {
  if (is_floating(type)) return unit * std::bit_cast<Key>(1.0);
  // No unsigned value is -1, so 0 stands in for it.
  return type == Dtype::kUInt64 ? INT64_MIN + std::max(unit, 0) : unit;
}

void keys_to_numbers(Dtype type, const Key* keys, std::size_t n, double* numbers) {
  if (is_floating(type)) {
    std::transform(keys, keys + n, numbers,
                   [](Key key) { return std::bit_cast<double>(key < 0 ? -key | INT64_MIN : key); });
  } else if (type == Dtype::kUInt64) {
    std::transform(keys, keys + n, numbers,
                   [](Key key) { return double(std::uint64_t(key ^ INT64_MIN)); });
  } else {
    std::copy(keys, keys + n, numbers);
  }
}

}  // namespace rankroc
