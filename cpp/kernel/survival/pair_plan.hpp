// Which pairs of a timeline are comparable, as the legs of sweeps over its places.
//
// An event leads a pair, and a row of its group that outlives it trails: one with a later time, or
// one censored at the same time. Nothing here depends on scores, weights or a horizon.
#pragma once

#include "kernel/simd/sweep_types.hpp"
#include "kernel/survival/timeline.hpp"

namespace rankroc {

struct Route {
  std::ptrdiff_t step;
  std::vector<Leg> legs;  // Of at most kPassRows places each.
};

struct PairPlan {
  // `rivals` adds Wolbers' pairs, if there are competing events. The timeline must outlive this.
  PairPlan(const Worker& worker, const Timeline& timeline, bool rivals);

  bool has_rivals() const { return !to_rivals.legs.empty(); }

  const Timeline& timeline;
  // Where an event asks, the rows that outlive it have entered. And the other way round.
  Route to_trailing{-1, {}}, to_leading{1, {}};
  // Where an event asks, all events up to its time have entered. And the other way round.
  Route to_rivals{1, {}}, from_rivals{-1, {}};
};

}  // namespace rankroc
