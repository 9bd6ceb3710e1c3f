// The placements of a sorted leaf's rows (see curve/placements.hpp), with no tie table. They are
// first taken as if nothing tied, a vector at a time, and then corrected for each tie group.
#pragma once

#include "kernel/simd/special_leaves.hpp"
#include "kernel/simd/sums.hpp"

namespace rankroc::RANKROC_ISA {

// Calls use(first place, which lanes are positives, placements) as if nothing tied. Places past the
// end have a placement of 0.
template <class Use>
RANKROC_INLINE void each_untied_placement(const SortedLeaf<true>& sorted, std::size_t size,
                                          Use use) {
  I32 places = lane_numbers<I32>(), earlier{};
  for (std::size_t i = 0; i < size; i += kLanes, places += kLanes) {
    const I32 own = sorted.classes_from(i), within = running_sum(own);
    const I32 positives = earlier + within, is_positive = -own;
    const I32 others = own != 0 ? places + 1 - positives : positives;
    use(i, is_positive, places < int(size) ? others + others : I32{});
    earlier += shuffle<last_lane<kLanes>>(within, within);
  }
}

// Calls use(the rows before it, its own rows) for each tie group of two or more rows.
template <class Use>
RANKROC_INLINE void each_tie_group(const SortedLeaf<true>& sorted, Use use) {
  Row positives = 0;  // In earlier words.
  Counts before{};
  std::uint64_t is_open = 0;  // Whether a group runs on from the last word.
  for (std::size_t word = 0; word < sorted.words(); ++word) {
    const std::uint64_t with_next = sorted.tied_with_next[word], positive = sorted.positive[word];
    const std::uint64_t with_last = with_next << 1 | is_open;
    std::uint64_t starts = with_next & ~with_last, ends = with_last & ~with_next;
    const auto open = [&] {
      const Row own = positives + popcount(positive & (starts - 1) & ~starts);
      before = {{Row(64 * word + __builtin_ctzll(starts)) - own, own}};
      starts &= starts - 1;
    };
    for (; ends; ends &= ends - 1, is_open = 0) {
      if (!is_open) open();
      const Row own = positives + popcount(positive & (ends ^ (ends - 1)));
      const Row others = Row(64 * word + __builtin_ctzll(ends) + 1) - own;
      use(before, Counts{{others - before.of[kNegative], own - before.of[kPositive]}});
    }
    if (starts) open();
    is_open = with_next >> 63;
    positives += popcount(positive);
  }
}

RANKROC_INLINE U64 add_halves(I32 v) { return (U64(v) & UINT32_MAX) + (U64(v) >> 32); }

// Whether listing the points of the curve costs less than correcting each group of tied rows.
RANKROC_INLINE bool has_many_ties(const SortedLeaf<true>& sorted, std::size_t size) {
  std::size_t points = size, corrections = 0;
  for (std::size_t word = 0; word < sorted.words(); ++word) {
    const std::uint64_t with_next = sorted.tied_with_next[word];
    points -= popcount(with_next);
    corrections += popcount(with_next & ~(with_next << 1));
  }
  return 4 * points < size + 10 * corrections;
}

// Overwrites the leaf's scratch space with those points.
inline PlacementSums sum_by_points(const SortedLeaf<true>& sorted, const Leaf& leaf) {
  Counts *const points = reinterpret_cast<Counts*>(leaf.scratch), *last = points;
  store(points, Counts{});
  std::uint64_t positives = 0;  // In earlier words.
  for (std::size_t word = 0; word < sorted.words(); ++word) {
    const std::uint64_t positive = sorted.positive[word];
    std::uint64_t ends = ~sorted.tied_with_next[word] & present_bits(leaf.size, 64 * word);
    for (; ends; ends &= ends - 1) {
      const std::uint64_t own = positives + popcount(positive & (ends ^ (ends - 1)));
      store(++last, (own << 32) + (64 * word + __builtin_ctzll(ends) + 1 - own));
    }
    positives += popcount(positive);
  }
  // These sums are whole numbers below 2^53.
  const CurveSums sums = curve_sums(points, last - points, {});
  const auto whole = [&](int k) { return std::int64_t(sums.of[k]); };
  const std::int64_t size = leaf.size;
  return {{std::int64_t(twice_area(points, last - points))},
          {{whole(kNegative), whole(kPositive)}},
          size * size * size - 3 * whole(CurveSums::kRankSpread)};
}

inline PlacementSums sum_leaf(const Leaf& leaf) {
  const SortedLeaf<true> sorted(leaf);
  if (has_many_ties(sorted, leaf.size)) return sum_by_points(sorted, leaf);
  I32 twice{};
  U64 all_squares{}, positive_squares{};
  each_untied_placement(sorted, leaf.size, [&](std::size_t, I32 is_positive, I32 placements) {
    const I32 squares = placements * placements;
    twice += placements & ~is_positive;
    all_squares += add_halves(squares);
    positive_squares += add_halves(squares & is_positive);
  });
  const std::int64_t size = leaf.size;
  PlacementSums sums{
      {sum(twice)},
      {{std::int64_t(sum(all_squares - positive_squares)), std::int64_t(sum(positive_squares))}},
      size};
  each_tie_group(sorted, [&](Counts before, Counts tied) {
    // The negatives stand first, so their placements gain a, and those of the positives lose b.
    const std::int64_t a = tied.of[kPositive], b = tied.of[kNegative], rows = a + b;
    sums.twice_concordant[0] += a * b;
    sums.squares.of[kNegative] += a * b * (4 * before.of[kPositive] + a);
    sums.squares.of[kPositive] -= a * b * (4 * before.of[kNegative] + 3 * b);
    sums.tie_cubes += rows * rows * rows - rows;
  });
  return sums;
}

inline std::uint64_t place_leaf(const Leaf& leaf, const Row* __restrict rows,
                                std::int64_t* __restrict of_row) {
  const SortedLeaf<true> sorted(leaf);
  std::int32_t* placements = leaf.scratch + leaf_scratch(leaf.size) / 2;
  I32 untied{};
  each_untied_placement(sorted, leaf.size, [&](std::size_t first, I32 is_positive, I32 some) {
    untied += some & ~is_positive;
    store(placements + first, some);
  });
  std::uint64_t twice = sum(untied);
  each_tie_group(sorted, [&](Counts before, Counts tied) {
    const int a = tied.of[kPositive], b = tied.of[kNegative];
    const I32 of_negative = I32{} + int(2 * before.of[kPositive] + a);
    const I32 of_positive = I32{} + int(2 * before.of[kNegative] + b);
    std::int32_t* group = placements + before.of[kNegative] + before.of[kPositive];
    I32 places = lane_numbers<I32>();
    for (int i = 0; i < a + b; i += kLanes, places += kLanes) {
      const I32 shared = places < b ? of_negative : of_positive;
      store_where(group + i, places < a + b, shared);
    }
    twice += a * b;
  });
  const auto write = [&, size = leaf.size](auto row_at) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < size; ++i) {
      std::size_t row = row_at(sorted.position(i));
      asm("" : "+r"(row));  // Keeps the loop scalar, since scatter instructions are slower.
      of_row[row] = placements[i];
    }
  };
  if (rows) {
    write([rows](Row position) { return rows[position]; });
  } else {
    write([](Row position) { return position; });
  }
  return twice;
}

}  // namespace rankroc::RANKROC_ISA
