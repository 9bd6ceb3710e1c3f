// AUCs at several horizons side by side, one to a lane, whatever the vector width.
#pragma once

#include "kernel/infra/types.hpp"
#include "kernel/simd/censoring_term.hpp"

namespace rankroc {

inline constexpr std::size_t kHorizonLanes = 8;

// A row, at its place in the order of time.
struct HorizonPlace {
  double inverse;  // w / G(T-) for the event, its negative for a competing one, and else 0.
  double weight;
  double time;
};

struct HorizonMarker {
  const Row* order;           // The places in use, from the highest score down.
  const std::uint8_t* marks;  // With kTieGroupEnd.
  std::size_t used;
  // For variances, room for each place's lanes: the horizons, up to a power of 2 from 2 on. Those
  // of places that are not in use must be 0.
  double* placements;
};

struct HorizonWalk {
  const HorizonPlace* places;
  const CensoringStep* steps;  // Null if no variances are wanted.
  std::size_t n_places;
  double of_subject;  // The weight of one subject if weights are frequencies, and else 0.
  std::size_t n_horizons, n_markers;
  double reach[kHorizonLanes], beyond[kHorizonLanes];  // The latter is 1 / G(h).
  HorizonMarker markers[2];
  // Called now and then, and may throw.
  void (*check)(const void* context);
  const void* context;
};

struct HorizonSums {
  double cases[kHorizonLanes];  // Their weight.
  // Of the first marker, of any second, and of the first less the second.
  double auc[3][kHorizonLanes], squares[3][kHorizonLanes];
};

}  // namespace rankroc
