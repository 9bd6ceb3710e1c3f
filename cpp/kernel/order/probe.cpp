#include "kernel/order/probe.hpp"

namespace rankroc {

Probe probe_marker(const Marker& marker) {
  constexpr std::size_t kRows = 256;
  alignas(64) Key keys[kRows] = {};
  const std::size_t n = sample_keys(marker, std::min(kRows, marker.size / 256), keys);
  // With d equally common scores, about n^2 / 2d keys repeat an earlier one.
  Key seen[4 * kRows] = {};
  std::size_t repeats = 0;
  for (std::size_t i = 0; i < n; ++i) {
    Key& slot = seen[std::uint64_t(keys[i]) * 0x9e3779b97f4a7c15 >> 54];
    repeats += std::exchange(slot, keys[i]) == keys[i];
  }
  const Key key = keys[0] == keys[n / 2] ? keys[0] : keys[n / 4];
  const bool common = n > 0 && 10 * std::size_t(std::count(keys, keys + n, key)) >= 9 * n;
  return {repeats >= 4, std::is_sorted(keys, keys + n),
          std::is_sorted(keys, keys + n, std::greater{}),
          common ? std::optional(key) : std::nullopt};
}

}  // namespace rankroc
