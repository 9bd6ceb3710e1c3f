// Replicates of a censored outcome side by side, each with its own G.
#pragma once

#include "kernel/simd/replicate_types.hpp"

namespace rankroc {

// What multiplies each step's amount: of_epoch[epochs[i]]. Steps::kReadAhead epochs follow the
// last.
struct StepFactors {
  const Lanes<double>* of_epoch;
  const Row* epochs;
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
