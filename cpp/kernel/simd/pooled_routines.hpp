// The influences of many estimates side by side: see design/pooled_rows.hpp.
#pragma once

#include "kernel/infra/types.hpp"
#include "kernel/simd/censoring_term.hpp"

namespace rankroc {

inline constexpr std::size_t kLaneGroup = 8;

// A lane for each estimate, row after row.
struct Tile {
  double* values;
  std::size_t rows;
  std::size_t width;  // A multiple of kLaneGroup.
};

// A tile's two halves have the same thresholds, the first for the positives. Each is a multiple of
// kLaneGroup, unless the whole is one group.
struct CallLanes {
  const double* limits;      // For half the width: the tie groups below it are called positive.
  const double* offsets[2];  // By a row's class, for the whole width.
  double scales[2];          // By class.
};

// A walk up the times, with a number for each lane. Both are 0 at first.
struct CensoringLanes {
  double *later, *drift;
};

struct PooledRoutines {
  // Writes share * scale * (called - offset), where a row is called only in its own class's half.
  void (*write_calls)(Tile tile, const CallLanes& lanes, const double* shares, const Class* classes,
                      const double* groups);
  // Adds the term for G to influences that sum to 0. Rows beyond the horizon have no `steps`.
  void (*add_censoring_term)(Tile tile, CensoringLanes state, const double* shares,
                             const CensoringStep* steps);
  // Adds each row to the one of `table` that its code names. The table is as wide as the tile, and
  // starts at the code `first`.
  void (*add_by_code)(Tile tile, const Row* codes, double* table, std::size_t first);
  // Takes from each row the one of `table` that its code names, and multiplies by that code's
  // factor.
  void (*centre_by_code)(Tile tile, const Row* codes, const double* table, const double* factors);
  void (*scale_rows)(Tile tile, const double* factors);
  void (*add_squares)(Tile tile, double* sums);
  // Among the first kLaneGroup lanes, to a square matrix.
  void (*add_products)(Tile tile, double* sums);
  // With x and y the two halves, and X and Y the last lane of each, adds the squares of x, y, x -
  // y, Y - y, X - x and (Y - y) - (X - x) to six lines of half the width.
  void (*add_call_squares)(Tile tile, double* sums);
};

namespace baseline {
extern const PooledRoutines kPooledRoutines;
}
namespace avx2 {
extern const PooledRoutines kPooledRoutines;
}
namespace avx512 {
extern const PooledRoutines kPooledRoutines;
}

// Those of the same instruction set as routines().
const PooledRoutines& pooled_routines();

}  // namespace rankroc
