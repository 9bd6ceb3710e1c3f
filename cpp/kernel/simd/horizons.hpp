// Each horizon takes one lane. A walk down the scores counts the weighted pairs and notes each
// row's placement. A walk up the times then adds the CensoringTerm to each influence.
#pragma once

#include "kernel/simd/horizon_types.hpp"
#include "kernel/simd/vector.hpp"

namespace rankroc::RANKROC_ISA {

// The lanes are `Parts` vectors of type V.
template <class V, int Parts>
class HorizonWalker {
 public:
  static void run(const HorizonWalk& walk, HorizonSums& sums) {
    const Slopes a = slopes_of(walk, walk.markers[0]);
    store(sums.cases, a.cases);
    store(sums.auc[0], a.auc);
    if (walk.steps) store(sums.squares[0], squares_of(walk, a));
    if (walk.n_markers == 1) return;
    const Slopes b = slopes_of(walk, walk.markers[1]);
    Lanes gap;
    for (int p = 0; p < Parts; ++p) gap[p] = a.auc[p] - b.auc[p];
    store(sums.auc[1], b.auc);
    store(sums.auc[2], gap);
    if (!walk.steps) return;
    store(sums.squares[1], squares_of(walk, b));
    store(sums.squares[2], squares_of(walk, [&](std::size_t place, int p, const Amounts& own) {
            return a(place, p, own) - b(place, p, own);
          }));
  }

 private:
  using Mask = decltype(V{} < V{});
  static constexpr std::size_t kWidth = kLanesOf<V>, kPitch = kWidth * Parts;
  static constexpr std::size_t kLead = 24;          // How many rows ahead a walk fetches.
  static constexpr std::size_t kStretch = 1 << 17;  // Of rows, between two checks.

  RANKROC_INLINE static V each(double value) { return value - V{}; }
  RANKROC_INLINE static V where(Mask mask, V value) { return V(mask & Mask(value)); }

  struct Lanes {
    V parts[Parts];
    RANKROC_INLINE V& operator[](int p) { return parts[p]; }
    RANKROC_INLINE const V& operator[](int p) const { return parts[p]; }
  };

  // A row's weight W in each class, of which at most one is not 0.
  struct Amounts {
    V as_case, as_control;
    Mask within;
  };

  struct Horizons {
    Lanes reach, beyond;

    RANKROC_INLINE Amounts amounts(const HorizonPlace& place, int p) const {
      const Mask within = each(place.time) < reach[p];
      const V event = where(each(place.inverse) > 0, each(place.inverse));
      return {where(within, event),
              where(within, event - place.inverse) + where(~within, place.weight * beyond[p]),
              within};
    }
  };

  // A row's influence while W is taken as known.
  struct Slopes {
    RANKROC_INLINE V operator()(std::size_t place, int p, const Amounts& own) const {
      const V placement = load<V>(placements + place * kPitch + p * kWidth);
      return per_pair[p] * (own.as_case * (of_cases[p] - placement) +
                            own.as_control * (placement - of_controls[p]));
    }

    // For each place, twice the other class's weight with higher scores, plus that with equal ones.
    const double* placements;
    Lanes cases, auc, per_pair;
    Lanes of_cases, of_controls;  // The mean placements.
  };

  static Slopes slopes_of(const HorizonWalk& walk, const HorizonMarker& marker) {
    const auto [cases, controls, twice_pairs] =
        walk.steps ? tally<true>(walk, marker) : tally<false>(walk, marker);
    Slopes slopes;
    slopes.placements = marker.placements, slopes.cases = cases;
    for (int p = 0; p < Parts; ++p) {
      const V twice_all = 2 * cases[p] * controls[p], share = twice_pairs[p] / twice_all;
      const V auc = slopes.auc[p] = where(share < 1, share) + where(share >= 1, each(1));
      slopes.per_pair[p] = 1 / twice_all;
      slopes.of_cases[p] = 2 * controls[p] * (1 - auc);
      slopes.of_controls[p] = 2 * cases[p] * auc;
    }
    return slopes;
  }

  struct Tally {
    Lanes cases, controls, twice_pairs;
  };

  template <bool Keeps>
  static Tally tally(const HorizonWalk& walk, const HorizonMarker& marker) {
    const Horizons horizons{load<Lanes>(walk.reach), load<Lanes>(walk.beyond)};
    const HorizonPlace* places = walk.places;
    const Row* order = marker.order;
    const std::uint8_t* marks = marker.marks;
    const std::size_t used = marker.used;
    double* kept = marker.placements;
    const auto prefetch = [=](std::size_t j) __attribute__((always_inline)) {
      const std::size_t place = order[min(j + kLead, used - 1)];
      __builtin_prefetch(places + place);
      if constexpr (Keeps) {
        __builtin_prefetch(kept + place * kPitch, 1);
        if constexpr (Parts == 3) __builtin_prefetch(kept + place * kPitch + kPitch - 1, 1);
      }
    };
    Lanes cases{}, controls{}, twice_pairs{};
    for (std::size_t start = 0, stop = 0, next_check = kStretch; start < used; start = stop) {
      prefetch(start);
      Lanes tied_cases, tied_controls;
      for (int p = 0; p < Parts; ++p) {
        const Amounts own = horizons.amounts(places[order[stop]], p);
        tied_cases[p] = own.as_case, tied_controls[p] = own.as_control;
      }
      const Lanes first_as_case = tied_cases;
      while (!(marks[stop++] & kTieGroupEnd)) {
        if (stop % kStretch == 0) [[unlikely]]
          walk.check(walk.context);
        prefetch(stop);
        for (int p = 0; p < Parts; ++p) {
          const Amounts own = horizons.amounts(places[order[stop]], p);
          tied_cases[p] += own.as_case, tied_controls[p] += own.as_control;
        }
      }
      Lanes above_cases, above_controls;  // The placements of a case and of a control.
      for (int p = 0; p < Parts; ++p) {
        above_cases[p] = 2 * controls[p] + tied_controls[p];
        above_controls[p] = 2 * cases[p] + tied_cases[p];
        twice_pairs[p] += tied_controls[p] * above_controls[p];
        cases[p] += tied_cases[p], controls[p] += tied_controls[p];
      }
      if constexpr (Keeps) {
        const auto keep = [&](std::size_t place, int p, V as_case) __attribute__((always_inline)) {
          store(kept + place * kPitch + p * kWidth,
                where(as_case > 0, above_cases[p]) + where(as_case == 0, above_controls[p]));
        };
        for (int p = 0; p < Parts; ++p) keep(order[start], p, first_as_case[p]);
        for (std::size_t j = start + 1; j < stop; ++j) {
          if (j % kStretch == 0) [[unlikely]]
            walk.check(walk.context);
          for (int p = 0; p < Parts; ++p) {
            keep(order[j], p, horizons.amounts(places[order[j]], p).as_case);
          }
        }
      }
      if (stop >= next_check) [[unlikely]] {
        walk.check(walk.context);
        next_check = stop + kStretch;
      }
    }
    return {cases, controls, twice_pairs};
  }

  // An AUC's slopes add up to 0, so Q, their sum after a time, is minus their sum up to it.
  template <class SlopeOf>
  static Lanes squares_of(const HorizonWalk& walk, SlopeOf slope_of) {
    const Horizons horizons{load<Lanes>(walk.reach), load<Lanes>(walk.beyond)};
    const HorizonPlace* places = walk.places;
    const CensoringStep* steps = walk.steps;
    const double of_subject = walk.of_subject;
    Lanes later{}, squares{};
    CensoringTerm<V> terms[Parts] = {};
    for (std::size_t first = 0; first < walk.n_places; first += kStretch) {
      walk.check(walk.context);
      for (std::size_t k = first, stop = min(walk.n_places, first + kStretch); k < stop; ++k) {
        const HorizonPlace place = places[k];
        const double share = of_subject > 0 && place.weight > 0 ? of_subject / place.weight : 1;
        for (int p = 0; p < Parts; ++p) {
          const Amounts own = horizons.amounts(place, p);
          const V slope = slope_of(k, p, own);
          const V term = terms[p].next(where(own.within, later[p] -= slope), steps[k]);
          const V influence = slope + place.weight * term;
          squares[p] += influence * influence * share;
        }
      }
    }
    return squares;
  }
};

// With the fewest vectors that hold `Count` horizons, and the narrowest.
template <int Count>
void walk_horizons_in(const HorizonWalk& walk, HorizonSums& sums) {
  using Two = double __attribute__((vector_size(16)));
  using UpToFour = double __attribute__((vector_size(kBytes < 32 ? kBytes : 32)));
  using V = std::conditional_t<Count == 2, Two, std::conditional_t<Count == 4, UpToFour, F64>>;
  HorizonWalker<V, (Count + kLanesOf<V> - 1) / kLanesOf<V>>::run(walk, sums);
}

inline void walk_horizons(const HorizonWalk& walk, HorizonSums& sums) {
  static_assert(kHorizonLanes == 8);
  switch ((walk.n_horizons + 1) / 2) {
    case 1: return walk_horizons_in<2>(walk, sums);
    case 2: return walk_horizons_in<4>(walk, sums);
    case 3: return walk_horizons_in<6>(walk, sums);
    default: return walk_horizons_in<8>(walk, sums);
  }
}

}  // namespace rankroc::RANKROC_ISA
