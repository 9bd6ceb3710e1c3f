// Leaves that need little or no sorting: one key is most of the rows, there are just two keys, or
// the rows are in order.
#pragma once

#include "kernel/simd/leaf.hpp"
#include "kernel/simd/leaf_probe.hpp"
#include "kernel/simd/pairs.hpp"

namespace rankroc::RANKROC_ISA {

// Of the 64 rows from `first` on, a bit for each that the leaf has.
RANKROC_INLINE std::uint64_t present_bits(std::size_t size, std::size_t first) {
  return ~0ull >> (64 - min<std::size_t>(64, size - first));
}

RANKROC_INLINE std::uint64_t positive_bits(const Leaf& leaf, std::size_t first) {
  std::uint64_t bits = 0;
#pragma GCC unroll 16
  for (std::size_t i = 0; i < 64; i += kLanes) {
    if (first + i >= leaf.size) break;
    bits |= sign_bits(load_bytes<U32>(leaf.classes + first + i) << 31) << i;
  }
  return bits & present_bits(leaf.size, first);
}

// The rows of a leaf that have one key, a bit each.
struct Matches {
  std::uint64_t bits[kMaxLeaf / 64];
  std::size_t size;
  Counts counts;

  Matches(const Leaf& leaf, Key key) : size(leaf.size) {
    std::uint32_t all = 0, positives = 0;
    for (std::size_t first = 0; first < size; first += 64) {
      std::uint64_t equal = 0;
#pragma GCC unroll 16
      for (std::size_t i = 0; i < 64; i += kLanes) {
        if (first + i >= size) break;
        equal |= equal_bits(leaf.keys + first + i, key) << i;
      }
      bits[first / 64] = equal &= present_bits(size, first);
      all += popcount(equal);
      positives += popcount(equal & positive_bits(leaf, first));
    }
    counts = {{all - positives, positives}};
  }

  std::size_t count() const { return counts.of[kNegative] + counts.of[kPositive]; }

  // Calls use(row) for the rows that match, or for the others.
  template <class Use>
  RANKROC_INLINE void each(bool matching, Use use) const {
    for (std::size_t first = 0; first < size; first += 64) {
      std::uint64_t rest =
          matching ? bits[first / 64] : ~bits[first / 64] & present_bits(size, first);
      for (; rest; rest &= rest - 1) use(first + __builtin_ctzll(rest));
    }
  }
};

inline constexpr std::size_t kMostRest = kMaxLeaf / 4;

// The rows that do not match, as a leaf of their own.
struct Rest {
  alignas(64) Key keys[kMostRest + kSlackBytes / sizeof(Key)];
  Class classes[kMostRest + kSlackBytes];
  Row rows[kMostRest];
  Leaf leaf;
  Counts before{};  // Those whose key is below the common one.

  Rest(const Leaf& whole, const Matches& matches, Key key) : leaf(whole) {
    std::size_t n = 0, below = 0, positives = 0;
    matches.each(false, [&](std::size_t row) {
      const std::size_t is_below = (keys[n] = whole.keys[row]) < key;
      positives += is_below & (classes[n] = whole.classes[row]);
      below += is_below;
      rows[n++] = Row(row);
    });
    before = {{Row(below - positives), Row(positives)}};
    leaf = {keys, classes, n, integer_keys(keys, n, 0, keys), whole.floating, whole.scratch};
  }
};

inline bool is_worth_peeling(const Matches& matches) {
  return matches.size - matches.count() <= matches.size / 4;
}

inline std::uint64_t count_plainly(const Leaf& leaf) {
  return leaf.size <= kTinyLeaf ? count_all_pairs(leaf) : count_by_sorting(leaf);
}

inline Counts count_key(const Leaf& leaf, Key key) { return Matches(leaf, key).counts; }

inline Counts peel(const Leaf& leaf, Key key, Key* keys, Class* classes) {
  const Matches matches(leaf, key);
  matches.each(false, [&](std::size_t row) {
    *keys++ = leaf.keys[row];
    *classes++ = leaf.classes[row];
  });
  return matches.counts;
}

[[gnu::noinline]] inline std::uint64_t count_repetitive(const Leaf& leaf, LeafProbe probe) {
  const Key key = probe.key;
  const Matches matches(leaf, key);
  const Counts tied = matches.counts;
  if (matches.count() == leaf.size) return twice_with_tie_group(tied, 0, 0);
  if (probe.two_keys) {
    const bool low = key == leaf.range.low;
    const Matches others(leaf, low ? leaf.range.high : leaf.range.low);
    if (matches.count() + others.count() == leaf.size) {
      const Counts rest = others.counts;
      return twice_with_tie_group(rest, 0, 0) +
             twice_with_tie_group(tied, low ? 0 : rest.of[kPositive], low ? rest.of[kNegative] : 0);
    }
  }
  if (!is_worth_peeling(matches)) return count_by_sorting(leaf);
  const Rest rest(leaf, matches, key);
  Row negatives = Row(rest.leaf.size);
  for (std::size_t i = 0; i < rest.leaf.size; ++i) negatives -= rest.classes[i];
  return count_plainly(rest.leaf) + twice_with_tie_group(tied, rest.before.of[kPositive],
                                                         negatives - rest.before.of[kNegative]);
}

// For a leaf that starts and ends with its extremes, and so may be in order already.
[[gnu::noinline]] inline std::uint64_t count_if_ordered(const Leaf& leaf, bool ascending) {
  const Key *lower = leaf.keys + !ascending, *higher = leaf.keys + ascending;
  I64 rising = ~I64{};
  for (std::size_t done = 0; done + 1 < leaf.size; done += kWideLanes) {
    const std::size_t i = min(done, leaf.size - 1 - kWideLanes);
    rising &= load<I64>(lower + i) < load<I64>(higher + i);
  }
  if (sign_bits(U32(~rising))) return count_by_sorting(leaf);
  Ordered ordered;
  for (std::size_t first = 0; first < leaf.size; first += 64)
    ordered.add(first / 64, positive_bits(leaf, first));
  return 2 * (ascending ? ordered.positive_first(leaf.size) : ordered.negative_first());
}

inline std::uint64_t count_leaf(const Leaf& leaf) {
  if (leaf.size <= kTinyLeaf) return count_all_pairs(leaf);
  const LeafProbe probe = probe_leaf(leaf);
  if (probe.two_keys | probe.common) return count_repetitive(leaf, probe);
  const Key first = leaf.keys[0], last = leaf.keys[leaf.size - 1];
  const bool ends = (min(first, last) == leaf.range.low) & (max(first, last) == leaf.range.high);
  return ends ? count_if_ordered(leaf, first < last) : count_by_sorting(leaf);
}

[[gnu::noinline]] inline void rank_repetitive(const Leaf& leaf, LeafProbe probe, const Row* rows,
                                              Row* order, std::uint8_t* marks) {
  const Matches matches(leaf, probe.key);
  const auto write_group = [&](bool matching, std::size_t place) {
    Row* __restrict order_out = order + place;
    std::uint8_t* __restrict marks_out = marks + place;
    const Class* __restrict classes = leaf.classes;
    matches.each(matching, [&](std::size_t row) {
      *order_out++ = rows ? rows[row] : Row(row);
      *marks_out++ = classes[row];
    });
    marks_out[-1] |= kTieGroupEnd;
  };
  const std::size_t tied = matches.count(), others = leaf.size - tied;
  if (others == 0) return write_group(true, 0);
  const bool low = probe.key == leaf.range.low;
  if (probe.two_keys && Matches(leaf, low ? leaf.range.high : leaf.range.low).count() == others) {
    write_group(true, low ? 0 : others);
    return write_group(false, low ? tied : 0);
  }
  if (!is_worth_peeling(matches)) return rank_by_sorting(leaf, rows, order, marks);
  Rest rest(leaf, matches, probe.key);
  for (std::size_t i = 0; rows && i < others; ++i) rest.rows[i] = rows[rest.rows[i]];
  rank_by_sorting(rest.leaf, rest.rows, order, marks);
  const std::size_t before = rest.before.of[kNegative] + rest.before.of[kPositive];
  __builtin_memmove(order + before + tied, order + before, (others - before) * sizeof(Row));
  __builtin_memmove(marks + before + tied, marks + before, others - before);
  write_group(true, before);
}

inline void rank_leaf(const Leaf& leaf, const Row* rows, Row* order, std::uint8_t* marks) {
  if (leaf.size > kTinyLeaf) {
    const LeafProbe probe = probe_leaf(leaf);
    if (probe.two_keys | probe.common) return rank_repetitive(leaf, probe, rows, order, marks);
  }
  rank_by_sorting(leaf, rows, order, marks);
}

}  // namespace rankroc::RANKROC_ISA
