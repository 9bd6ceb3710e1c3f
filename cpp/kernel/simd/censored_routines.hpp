// A censored outcome in lanes: its replicates, each with its own G, or its horizons.
#pragma once

#include "kernel/simd/horizon_types.hpp"
#include "kernel/simd/replicate_types.hpp"

namespace rankroc {

// What multiplies each step's amount: of_epoch[epochs[i]]. Steps::kReadAhead epochs follow the
// last.
struct StepFactors {
  const Lanes<double>* of_epoch;
  const Row* epochs;
};

// One subject's or unit's part in a sweep over a concordance's pairs: see sweep_types.hpp.
struct PairStep {
  enum Action : std::uint8_t { kAsk, kEnter, kForget };
  Row member, place, epoch;
  Action action;
  std::uint8_t power;  // Of the epoch's factor in the amount.
  double weight;
};

struct LaneSweep {
  const DrawCounts* counts;
  const Lanes<double>* factors;
  const Row* ranks;     // By place.
  Lanes<double>* tree;  // Fenwick's, from 1 to n_ranks.
  std::size_t n_ranks;
  Lanes<double> entered = {};
  // Over the pairs so far: twice the discordant weight plus the tied, and all.
  Lanes<double> twice_lower = {}, all = {};
};

struct CensoredRoutines {
  // As LaneRoutines::walk.
  std::size_t (*walk)(const DrawCounts* counts, const Steps& steps, const StepFactors& factors,
                      LanePoint<double>* points);
  // The curves go back in time, with a point after each epoch and the censored as their positives.
  // Writes (c + L) / L for each of `n` epochs, or 1 where L is 0.
  void (*ratios_of_counts)(const LanePoint<std::uint32_t>* points, std::size_t n,
                           Lanes<double>* ratios);
  void (*ratios_of_weights)(const LanePoint<double>* points, std::size_t n, Lanes<double>* ratios);
  // Multiplies each of `n` ratios by all that follow it, up to and with ratios[n].
  void (*multiply_back)(Lanes<double>* ratios, std::size_t n);
  void (*sweep)(LaneSweep& state, const PairStep* steps, std::size_t n);
  void (*walk_horizons)(const HorizonWalk& walk, HorizonSums& sums);
};

namespace baseline {
extern const CensoredRoutines kCensoredRoutines;
}
namespace avx2 {
extern const CensoredRoutines kCensoredRoutines;
}
namespace avx512 {
extern const CensoredRoutines kCensoredRoutines;
}

// Those of the same instruction set as routines().
const CensoredRoutines& censored_routines();

}  // namespace rankroc
