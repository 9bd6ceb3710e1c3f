// A look at four rows, to guess whether a leaf has only two keys, or one common key.
#pragma once

#include "kernel/simd/routines.hpp"

namespace rankroc {

struct LeafProbe {
  bool two_keys, common;
  Key key;
};

// These are static, so each instruction set has its own copies.

static constexpr LeafProbe probe_leaf(const Leaf& leaf) {
  const std::size_t step = leaf.size / 5;
  const Key a = leaf.keys[step], b = leaf.keys[2 * step], c = leaf.keys[3 * step],
            d = leaf.keys[4 * step], key = a == b ? a : c;
  const auto extreme = [&](Key k) { return (k == leaf.range.low) | (k == leaf.range.high); };
  return {bool(extreme(a) & extreme(b) & extreme(c) & extreme(d)),
          (a == key) + (b == key) + (c == key) + (d == key) >= 3, key};
}

// Whether rank_leaf(), which has a shortcut for such leaves, is likely to beat any sort.
static constexpr bool is_long_and_repetitive(const Leaf& leaf) {
  if (leaf.size < 256) return false;
  const LeafProbe probe = probe_leaf(leaf);
  return probe.two_keys || probe.common;
}

}  // namespace rankroc
