// A sweep visits rows in a given order, and tells each how much of the rows entered before it has a
// lower rank. The amounts entered are kept in a tree of prefix sums whose nodes are cache lines.
#pragma once

#include <type_traits>

#include "kernel/infra/types.hpp"

namespace rankroc {

// `count` places from `first` on, in the direction of the sweep, and what to do at each.
struct Leg {
  enum Action : Row { kAskThenEnter, kAsk, kEnter, kForget };
  Row first, count;
  Action action;
};

// Amount is Row for exact counts, or double for weights.
template <class Amount>
struct Sweep {
  using Sum = std::conditional_t<std::is_integral_v<Amount>, std::uint64_t, double>;
  static constexpr int kDigitBits = sizeof(Amount) == 4 ? 4 : 3, kFanOut = 1 << kDigitBits;
  static constexpr int kMostDepth = 11;

  // By place: its rank, what it enters, and the factor of its answers in the sums. Counts have
  // factors of 0 or 1.
  const Row* ranks;
  const Amount* entering;
  const Amount* asking;
  std::ptrdiff_t step;  // 1 or -1.

  // Level k has an element for each rank >> k * kDigitBits, and the last level is one node. An
  // element is the amount under the elements before it in its node, and on level 0 its own too.
  // One element before level 0 may be read.
  Amount* levels[kMostDepth];
  int depth;  // At least 2.
  std::size_t n_ranks;
  Amount entered;

  Sum lower, tied, all;
  // If set, they get each place's answers: the lower amount plus half the tied one, and all.
  double *lower_at, *all_at;
};

// Each carries a sweep on through `n` legs.
struct SweepRoutines {
  void (*of_counts)(Sweep<Row>& sweep, const Leg* legs, std::size_t n);
  void (*of_weights)(Sweep<double>& sweep, const Leg* legs, std::size_t n);
};

namespace baseline {
extern const SweepRoutines kSweeps;
}
namespace avx2 {
extern const SweepRoutines kSweeps;
}
namespace avx512 {
extern const SweepRoutines kSweeps;
}

// Those of the instruction set in use.
const SweepRoutines& sweep_routines();

}  // namespace rankroc
