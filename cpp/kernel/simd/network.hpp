// A bitonic sorting network for 32-bit integers. It has no data-dependent branch, so ties, runs
// and outliers cost nothing.
//
// A tile is Rows vectors held in registers, and its element (row, lane) has rank lane * Rows + row.
// Most comparisons are then between whole vectors, with no shuffle. Every comparison leaves the
// smaller value at the lower rank, so tiles past the end act as +infinity and are skipped.
#pragma once

#include "kernel/simd/vector.hpp"

namespace rankroc::RANKROC_ISA {

inline constexpr int kTileRows = kLanes == 16 ? 16 : 8;
inline constexpr std::size_t kTile = kTileRows * kLanes;

RANKROC_INLINE void order(I32& low, I32& high) {
  const I32 smaller = min(low, high);
  high = max(low, high);
  low = smaller;
}

template <int Bit>
constexpr int second_where_set(int lane) {
  return lane & Bit ? lane + kLanes : lane;
}

template <int Rows>
struct Tile {
  I32 v[Rows];

  RANKROC_INLINE explicit Tile(const std::int32_t* from) {
#pragma GCC unroll 16
    for (int row = 0; row < Rows; ++row) v[row] = load<I32>(from + row * kLanes);
  }

  RANKROC_INLINE void save(std::int32_t* to) const {
#pragma GCC unroll 16
    for (int row = 0; row < Rows; ++row) store(to + row * kLanes, v[row]);
  }

  // Batcher's odd-even merge of the rows First, First + Step, ... below First + Count.
  template <int First, int Count, int Step>
  RANKROC_INLINE void merge_rows() {
    if constexpr (2 * Step < Count) {
      merge_rows<First, Count, 2 * Step>();
      merge_rows<First + Step, Count, 2 * Step>();
#pragma GCC unroll 16
      for (int row = First + Step; row < First + Count - Step; row += 2 * Step) {
        order(v[row], v[row + Step]);
      }
    } else {
      order(v[First], v[First + Step]);
    }
  }

  template <int First = 0, int Count = Rows>
  RANKROC_INLINE void sort_each_lane() {
    if constexpr (Count > 1) {
      sort_each_lane<First, Count / 2>();
      sort_each_lane<First + Count / 2, Count / 2>();
      merge_rows<First, Count, 1>();
    }
  }

  // Compares each rank with its mirror image within every group of Width lanes.
  template <int Width>
  RANKROC_INLINE void mirror() {
#pragma GCC unroll 16
    for (int row = 0; row < (Rows + 1) / 2; ++row) {
      I32 low = v[row], high = swap_lanes<Width - 1>(v[Rows - 1 - row]);
      order(low, high);
      v[Rows - 1 - row] = swap_lanes<Width - 1>(shuffle<second_where_set<Width / 2>>(high, low));
      v[row] = shuffle<second_where_set<Width / 2>>(low, high);
    }
  }

  template <int Distance>
  RANKROC_INLINE void clean_rows() {
    if constexpr (Distance > 0) {
#pragma GCC unroll 16
      for (int row = 0; row < Rows; ++row) {
        if (!(row & Distance)) order(v[row], v[row + Distance]);
      }
      clean_rows<Distance / 2>();
    }
  }

  // Sorts every bitonic group of 2 * Distance lanes.
  template <int Distance>
  RANKROC_INLINE void clean() {
    if constexpr (Distance > 0) {
#pragma GCC unroll 16
      for (int row = 0; row < Rows; ++row) {
        I32 low = v[row], high = swap_lanes<Distance>(low);
        order(low, high);
        v[row] = shuffle<second_where_set<Distance>>(low, high);
      }
      clean<Distance / 2>();
    } else {
      clean_rows<Rows / 2>();
    }
  }

  template <int Width = kLanes>
  RANKROC_INLINE void sort() {
    if constexpr (Width == 1) {
      sort_each_lane();
    } else {
      sort<Width / 2>();
      mirror<Width>();
      clean<Width / 4>();
    }
  }

  // Moves each element to the memory position of its rank.
  RANKROC_INLINE void transpose() { transpose_tile(v); }
};

template <int Rows>
void sort_tile(std::int32_t* values, bool last) {
  Tile<Rows> tile(values);
  tile.sort();
  if (last) tile.transpose();
  tile.save(values);
}

inline void clean_tile(std::int32_t* values, bool last) {
  Tile<kTileRows> tile(values);
  tile.clean<kLanes / 2>();
  if (last) tile.transpose();
  tile.save(values);
}

template <bool Mirrored, bool EachLane>
RANKROC_INLINE void order_tiles(std::int32_t* first, std::int32_t* second) {
  constexpr int kSwap = Mirrored && !EachLane ? kLanes - 1 : 0;
#pragma GCC unroll 16
  for (int row = 0; row < kTileRows; ++row) {
    std::int32_t* partner = second + (Mirrored ? kTileRows - 1 - row : row) * kLanes;
    I32 low = load<I32>(first + row * kLanes), high = swap_lanes<kSwap>(load<I32>(partner));
    order(low, high);
    store(first + row * kLanes, low);
    store(partner, swap_lanes<kSwap>(high));
  }
}

// The length that sort_padded needs for `n` values.
RANKROC_INLINE std::size_t padded_size(std::size_t n) {
  if (n > kTile) return (n + kTile - 1) / kTile * kTile;
  return n <= kLanes ? kLanes : std::size_t{2} << (63 - __builtin_clzll(n - 1));
}

template <int Rows = 1>
RANKROC_INLINE void sort_single_tile(std::int32_t* values, std::size_t size) {
  if (size == Rows * kLanes) return sort_tile<Rows>(values, true);
  if constexpr (Rows < kTileRows) sort_single_tile<2 * Rows>(values, size);
}

// Merges sorted tiles. clean(tile, last) sorts a bitonic tile, for the last time or not.
template <bool EachLane, class Clean>
RANKROC_INLINE void merge_tiles(std::int32_t* values, std::size_t tiles, Clean clean) {
  const auto at = [=](std::size_t tile) { return values + tile * kTile; };
  for (std::size_t half = 1; half < tiles; half *= 2) {
    for (std::size_t start = 0; start + half < tiles; start += 2 * half) {
      const std::size_t stop = min(tiles, start + 2 * half);
      for (std::size_t tile = start + half; tile < stop; ++tile) {
        order_tiles<true, EachLane>(at(tile ^ (2 * half - 1)), at(tile));
      }
      for (std::size_t distance = half / 2; distance > 0; distance /= 2) {
        for (std::size_t tile = start + distance; tile < stop; tile = (tile + 1) | distance) {
          order_tiles<false, EachLane>(at(tile - distance), at(tile));
        }
      }
      for (std::size_t tile = start; tile < stop; ++tile) clean(at(tile), 2 * half >= tiles);
    }
  }
}

inline void sort_padded(std::int32_t* values, std::size_t size) {
  if (size <= kTile) return sort_single_tile(values, size);
  for (std::size_t i = 0; i < size; i += kTile) sort_tile<kTileRows>(values + i, false);
  merge_tiles<false>(values, size / kTile, clean_tile);
}

// Sorts each lane on its own, down the rows of some tiles.
inline void sort_each_lane(std::int32_t* values, std::size_t tiles) {
  for (std::size_t i = 0; i < tiles * kTile; i += kTile) {
    Tile<kTileRows> tile(values + i);
    tile.sort_each_lane();
    tile.save(values + i);
  }
  merge_tiles<true>(values, tiles, [](std::int32_t* bitonic, bool) {
    Tile<kTileRows> tile(bitonic);
    tile.clean_rows<kTileRows / 2>();
    tile.save(bitonic);
  });
}

}  // namespace rankroc::RANKROC_ISA
