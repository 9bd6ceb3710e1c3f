// Orders a leaf exactly by sorting 32-bit codes.
//
// A code holds, from the top: the row's key rounded to a coarse level, its class, and its position.
// Rounding keeps order and can only create ties, so the full keys are consulted only where two
// neighbours share a level, and only runs that are out of order are sorted again.
#pragma once

#include "kernel/simd/keys.hpp"
#include "kernel/simd/network.hpp"
#include "kernel/simd/quantise.hpp"

namespace rankroc::RANKROC_ISA {

RANKROC_INLINE unsigned popcount(std::uint64_t x) { return unsigned(__builtin_popcountll(x)); }

// Within a tie group the negatives come first. Unless `Complete`, runs of a single class may stay
// out of order, which changes no pair count.
template <bool Complete>
class SortedLeaf {
 public:
  // For the places 64 * word and up, one bit each.
  std::uint64_t positive[kMaxLeaf / 64];
  std::uint64_t tied_with_next[kMaxLeaf / 64];

  RANKROC_INLINE explicit SortedLeaf(const Leaf& leaf)
      : keys_(leaf.keys),
        codes_(reinterpret_cast<std::uint32_t*>(leaf.scratch)),
        size_(leaf.size),
        position_bits_(bit_width(leaf.size - 1)),
        level_shift_(position_bits_ + 1),
        position_mask_((1u << position_bits_) - 1) {
    const bool lossless = with_scale(
        keys_, size_, leaf.range, leaf.floating, 32 - level_shift_,
        [&](auto to_level) __attribute__((always_inline)) { write_codes(leaf.classes, to_level); });
    sort_padded(leaf.scratch, padded_size(size_));
    resolve(lossless);
  }

  std::size_t words() const { return (size_ + 63) / 64; }
  std::uint32_t position(std::size_t place) const { return codes_[place] & position_mask_; }
  RANKROC_INLINE I32 classes_from(std::size_t place) const {
    return load<I32>(codes_ + place) >> position_bits_ & 1;
  }

 private:
  static constexpr std::uint32_t kSign = 1u << 31;  // The network compares signed integers.
  static constexpr std::uint32_t kPadding = INT32_MAX;
  static constexpr std::size_t kInsertionLimit = 10;

  Key key_of(std::uint32_t code) const { return keys_[code & position_mask_]; }
  std::uint32_t below_level(std::uint32_t code) const { return code & ((1u << level_shift_) - 1); }

  template <class ToLevel>
  RANKROC_INLINE void write_codes(const Class* classes, ToLevel to_level) {
    const Key* keys = keys_;
    std::uint32_t* codes = codes_;
    const std::size_t size = size_, padded = padded_size(size);
    const int level_shift = level_shift_, position_bits = position_bits_;
    U32 positions = lane_numbers<U32>();
    const auto code_at = [&](std::size_t i) {
      const U32 levels =
          low_halves(to_level(load<I64>(keys + i)), to_level(load<I64>(keys + i + kWideLanes)));
      return (levels << level_shift | load_bytes<U32>(classes + i) << position_bits | positions) ^
             kSign;
    };
    std::size_t i = 0;
    for (; i + kLanes <= size; i += kLanes, positions += kLanes) store(codes + i, code_at(i));
    if (i < size) {
      store(codes + i, I32(positions) < int(size) ? code_at(i) : U32{} + kPadding);
      i += kLanes;
    }
    for (; i < padded; i += kLanes) store(codes + i, U32{} + kPadding);
  }

  // Fills the bit sets, and repairs the order where rounding spoilt it.
  RANKROC_INLINE void resolve(bool lossless) {
    std::size_t repaired = 0;  // Places before this need no repair.
    for (std::size_t word = 0; word < words();) {
      const std::size_t first = 64 * word, count = min<std::size_t>(64, size_ - first);
      std::uint64_t positives = 0, same_level = 0;
      for (std::size_t i = 0; i < count; i += kLanes) {
        const U32 codes = load<U32>(codes_ + first + i), next = load<U32>(codes_ + first + i + 1);
        positives |= sign_bits(codes << (31 - position_bits_)) << i;
        same_level |= sign_bits(((codes ^ next) >> level_shift_) - 1) << i;
      }
      if (first + count == size_) {
        positives &= ~0ull >> (64 - count);
        same_level &= ~0ull >> (64 - count) >> 1;
      }
      positive[word] = positives;
      tied_with_next[word] = same_level;
      word = same_level && !lossless ? check_word(word, repaired) : word + 1;
    }
  }

  // Keeps the true ties among a word's shared levels. Returns the next word to resolve, which is
  // an earlier one if a repair moved codes there.
  [[gnu::noinline]] std::size_t check_word(std::size_t word, std::size_t& repaired) {
    const std::uint32_t* codes = codes_ + 64 * word;
    std::uint64_t ties = tied_with_next[word], inversions = 0;
    if (popcount(ties) > 24 && 64 * word + 64 < size_) {
      alignas(64) Key keys[64 + 1];
      for (int i = 0; i <= 64; ++i) keys[i] = key_of(codes[i]);
      ties = 0;
      for (int i = 0; i < 64; i += kLanes) {
        const I64 a = load<I64>(keys + i), after_a = load<I64>(keys + i + 1);
        const I64 b = load<I64>(keys + i + kWideLanes);
        const I64 after_b = load<I64>(keys + i + kWideLanes + 1);
        ties |= sign_bits(low_halves(U64(a == after_a), U64(b == after_b))) << i;
        inversions |= sign_bits(low_halves(U64(a > after_a), U64(b > after_b))) << i;
      }
    } else {
      for (std::uint64_t rest = ties; rest; rest &= rest - 1) {
        const int i = __builtin_ctzll(rest);
        const Key key = key_of(codes[i]), next = key_of(codes[i + 1]);
        ties ^= std::uint64_t(key != next) << i;
        inversions |= std::uint64_t(key > next) << i;
      }
    }
    tied_with_next[word] = ties;
    std::size_t resume = word + 1;
    for (; inversions; inversions &= inversions - 1) {
      std::size_t start = 64 * word + __builtin_ctzll(inversions);
      if (start < repaired) continue;
      const std::uint32_t level = codes_[start] >> level_shift_;
      repaired = start + 2;
      while (start > 0 && codes_[start - 1] >> level_shift_ == level) --start;
      while (repaired < size_ && codes_[repaired] >> level_shift_ == level) ++repaired;
      if (!Complete && (codes_[start] ^ codes_[repaired - 1]) <= position_mask_) continue;
      sort_run(codes_ + start, repaired - start);
      resume = min(resume, start / 64);
    }
    return resume;
  }

  // Sorts codes of one level by full key. Each round of finer levels settles at least 18 of the
  // key's 64 bits, which bounds the depth.
  void sort_run(std::uint32_t* run, std::size_t size) {
    if (size <= kInsertionLimit) return insertion_sort(run, size);
    KeyRange range{INT64_MAX, INT64_MIN};
    for (std::size_t i = 0; i < size; ++i) {
      range = {min(range.low, key_of(run[i])), max(range.high, key_of(run[i]))};
    }
    if (range.low == range.high) return;
    const int excess = excess_bits(range, 32 - level_shift_);
    const std::uint32_t level = run[0] - below_level(run[0]);
    std::uint32_t* spare = codes_ + leaf_scratch(size_) / 2;
    const std::size_t padded = padded_size(size);
    for (std::size_t i = 0; i < size; ++i) {
      const auto finer = std::uint32_t((std::uint64_t(key_of(run[i])) - range.low) >> excess);
      spare[i] = (finer << level_shift_ | below_level(run[i])) ^ kSign;
    }
    for (std::size_t i = size; i < padded; ++i) spare[i] = kPadding;
    sort_padded(reinterpret_cast<std::int32_t*>(spare), padded);
    __builtin_memcpy(run, spare, size * sizeof *run);
    for (std::size_t start = 0, stop = 1; excess > 0 && start < size; start = stop++) {
      while (stop < size && (run[start] ^ run[stop]) >> level_shift_ == 0) ++stop;
      if (stop - start > 1) sort_run(run + start, stop - start);
    }
    for (std::size_t i = 0; i < size; ++i) run[i] = level | below_level(run[i]);
  }

  // Stable, so tied negatives stay first.
  void insertion_sort(std::uint32_t* run, std::size_t size) const {
    for (std::size_t i = 1; i < size; ++i) {
      const std::uint32_t code = run[i];
      const Key key = key_of(code);
      std::size_t place = i;
      for (; place > 0 && key_of(run[place - 1]) > key; --place) run[place] = run[place - 1];
      run[place] = code;
    }
  }

  const Key* const keys_;
  std::uint32_t* const codes_;
  const std::size_t size_;
  const int position_bits_;
  const int level_shift_;
  const std::uint32_t position_mask_;
};

// The number of (positive, negative) pairs within tie groups.
inline std::uint64_t tied_pairs(const std::uint64_t* positive, const std::uint64_t* tied,
                                std::size_t words) {
  std::uint64_t pairs = 0;
  for (std::size_t word = 0; word < words; ++word) {
    const std::uint64_t next =
        positive[word] >> 1 | (word + 1 < words ? positive[word + 1] << 63 : 0);
    // A group of both classes has exactly one negative that is followed by a positive.
    for (std::uint64_t turns = tied[word] & next & ~positive[word]; turns; turns &= turns - 1) {
      const int bit = __builtin_ctzll(turns);
      std::size_t low = word, high = word;
      std::uint64_t before = ~tied[word] & ((1ull << bit) - 1), after = ~tied[word] >> bit << bit;
      while (!before && low > 0) before = ~tied[--low];
      while (!after) after = ~tied[++high];
      const std::size_t turn = 64 * word + bit;
      pairs +=
          (turn + 1 - 64 * low - bit_width(before)) * (64 * high + __builtin_ctzll(after) - turn);
    }
  }
  return pairs;
}

// Counts pairs from the classes of rows in order, given as a bit for each positive.
struct Ordered {
  std::uint64_t positives = 0, place_sum = 0;

  RANKROC_INLINE void add(std::size_t word, std::uint64_t bits) {
    positives += popcount(bits);
    // Each mask picks the places that have one binary digit set.
    place_sum += popcount(bits & 0xaaaaaaaaaaaaaaaa) + 2 * popcount(bits & 0xcccccccccccccccc) +
                 4 * popcount(bits & 0xf0f0f0f0f0f0f0f0) + 8 * popcount(bits & 0xff00ff00ff00ff00) +
                 16 * popcount(bits & 0xffff0000ffff0000) + 32 * popcount(bits >> 32) +
                 64 * word * popcount(bits);
  }
  std::uint64_t negative_first() const { return place_sum - positives * (positives - 1) / 2; }
  std::uint64_t positive_first(std::size_t size) const {
    return positives * (size - positives) - negative_first();
  }
};

[[gnu::noinline]] inline std::uint64_t count_by_sorting(const Leaf& leaf) {
  const SortedLeaf<false> sorted(leaf);
  Ordered ordered;
  std::uint64_t any_tie = 0;
  for (std::size_t word = 0; word < sorted.words(); ++word) {
    ordered.add(word, sorted.positive[word]);
    any_tie |= sorted.tied_with_next[word];
  }
  return 2 * ordered.positive_first(leaf.size) +
         (any_tie ? tied_pairs(sorted.positive, sorted.tied_with_next, sorted.words()) : 0);
}

inline void rank_by_sorting(const Leaf& leaf, const Row* __restrict rows, Row* __restrict order,
                            std::uint8_t* __restrict marks) {
  const SortedLeaf<true> sorted(leaf);
  const std::size_t size = leaf.size;
  if (rows) {
    for (std::size_t i = 0; i < size; ++i) order[i] = rows[sorted.position(i)];
  } else {
    for (std::size_t i = 0; i < size; ++i) order[i] = sorted.position(i);
  }
  const auto eight_marks = [&](std::size_t i) {
    return bits_to_bytes(sorted.positive[i / 64] >> i % 64) |
           bits_to_bytes(~sorted.tied_with_next[i / 64] >> i % 64) * kTieGroupEnd;
  };
  std::size_t i = 0;
  for (; i + 8 <= size; i += 8) store(marks + i, eight_marks(i));
  for (; i < size; ++i) marks[i] = std::uint8_t(eight_marks(i));
}

}  // namespace rankroc::RANKROC_ISA
