// What the estimation of G adds to an influence: see survival/censoring.hpp. Each instruction set's
// code calls these functions, so they are always inlined.
#pragma once

namespace rankroc {

// What a place's time means for the term for G. There c is the weight censored, L the weight that
// comes later, and R = c + L.
struct CensoringStep {
  double own;    // 1 / R if the place is censored.
  double drift;  // c / (R * L) if it is the last of its time.
};

// The term for G, in a walk up the places of one group. A `Number` may have a lane for each
// horizon.
template <class Number>
struct CensoringTerm {
  // Returns a place's term per unit of its weight. `later` is Q, the sum of the slopes after it.
  [[gnu::always_inline]] Number next(Number later, CensoringStep step) {
    const Number term = later * step.own - drift;
    drift += later * step.drift;
    return term;
  }
  // That of every place beyond the horizon, once the walk is there.
  [[gnu::always_inline]] Number beyond() const { return -drift; }

  Number drift;  // 0 at first.
};

}  // namespace rankroc
