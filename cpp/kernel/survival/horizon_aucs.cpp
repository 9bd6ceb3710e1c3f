// Each horizon takes one lane. A walk down the scores counts the weighted pairs and notes each
// row's placement. A walk up the times then adds the CensoringTerm to each influence.
#include "kernel/survival/horizon_aucs.hpp"

#include <cmath>

#include "kernel/order/ranking.hpp"

namespace rankroc {
namespace {

using Pair = double __attribute__((vector_size(16)));
using PairMask = std::int64_t __attribute__((vector_size(16)));
constexpr int kMostPairs = 3;
constexpr std::size_t kLongVector = 40'000;
constexpr std::size_t kLead = 24;  // How many rows ahead a walk fetches.

Pair both(double value) { return Pair{value, value}; }
Pair where(PairMask mask, Pair value) { return Pair(mask & PairMask(value)); }

// The sort leaves tied rows in any order, on which the sums would depend.
void order_ties(const Worker& worker, std::size_t places, Ranking& ranking) {
  const std::size_t used = ranking.order.size();
  const std::uint8_t* marks = ranking.marks.data();
  Row* order = ranking.order.data();
  std::uint8_t all = kTieGroupEnd;
  for (std::size_t j = 0; j < used; ++j) all &= marks[j];
  if (all) return;
  // A group is known by its first position. Places that are left out go to a position past all.
  const Buffer<Row> group_of_place(places), next(used + 1);
  if (used < places) worker.in_order(places, [&](std::size_t k) { group_of_place[k] = Row(used); });
  Row group = 0;
  worker.in_order(used, [&](std::size_t j) {
    group_of_place[order[j]] = group;
    next[j] = Row(j);
    group = marks[j] & kTieGroupEnd ? Row(j + 1) : group;
  });
  worker.in_order(places, [&](std::size_t place) {
    if (const Row own = group_of_place[place]; own < used) order[next[own]++] = Row(place);
  });
}

}  // namespace

template <int kPairs>
class FollowUp::Walk {
 public:
  // For the horizons from `first` on, as many as fit.
  Walk(const FollowUp& follow_up, std::size_t first)
      : of_(follow_up), count_(std::min<std::size_t>(2 * kPairs, of_.reaches_.size() - first)) {
    for (std::size_t k = 0; k < count_; ++k) {
      horizons_.reach[k / 2][k % 2] = double(of_.reaches_[first + k]);
      horizons_.beyond[k / 2][k % 2] = of_.beyond_[first + k];
    }
  }

  void run(const Worker& worker, const Subjects& subjects, std::span<const Ranking> rankings,
           HorizonAuc* results) const {
    Tally tallies[2];
    for (std::size_t m = 0; m < rankings.size(); ++m) {
      tallies[m] =
          of_.censoring_ ? tally<true>(worker, rankings[m]) : tally<false>(worker, rankings[m]);
    }
    const Slopes a(tallies[0]), b(tallies[rankings.size() - 1]);
    const auto write = [&](int which, auto estimate_of, auto slope_of) {
      const Lanes variance = of_.censoring_ ? variance_of(worker, subjects, slope_of) : Lanes{};
      for (std::size_t k = 0; k < count_; ++k) {
        const bool defined =
            tallies[0].cases[k / 2][k % 2] > 0 && horizons_.beyond[k / 2][k % 2] > 0;
        results[k].estimate[which] = defined ? estimate_of(k / 2)[k % 2] : NAN;
        results[k].variance[which] = defined ? variance[k / 2][k % 2] : NAN;
      }
    };
    write(0, [&](std::size_t p) { return a.auc[p]; }, a);
    if (rankings.size() == 1) return;
    write(1, [&](std::size_t p) { return b.auc[p]; }, b);
    write(
        2, [&](std::size_t p) { return a.auc[p] - b.auc[p]; },
        [&](std::size_t place, int p, Amounts own) { return a(place, p, own) - b(place, p, own); });
  }

 private:
  struct Lanes {
    Pair pairs[kPairs];
    Pair& operator[](std::size_t p) { return pairs[p]; }
    const Pair& operator[](std::size_t p) const { return pairs[p]; }
  };

  // A row's weight W in each class, of which at most one is not 0.
  struct Amounts {
    Pair as_case, as_control;
    PairMask within;
  };

  struct Horizons {
    Lanes reach{}, beyond{};

    Amounts amounts(const Place& place, int p) const {
      const PairMask within = both(place.time) < reach[p];
      const Pair event = where(both(place.inverse) > 0, both(place.inverse));
      return {where(within, event),
              where(within, event - place.inverse) + where(~within, place.weight * beyond[p]),
              within};
    }
  };

  struct Tally {
    Lanes cases{}, controls{}, twice_pairs{};
    // For each place, twice the other class's weight with higher scores, plus that with equal ones.
    Buffer<Lanes> placements;
  };

  // A row's influence while W is taken as known.
  struct Slopes {
    explicit Slopes(const Tally& tally) : placements(tally.placements.data()) {
      for (int p = 0; p < kPairs; ++p) {
        const Pair twice_all = 2 * tally.cases[p] * tally.controls[p];
        const Pair share = tally.twice_pairs[p] / twice_all;
        auc[p] = where(share < 1, share) + where(share >= 1, both(1));
        per_pair[p] = 1 / twice_all;
        of_cases[p] = 2 * tally.controls[p] * (1 - auc[p]);
        of_controls[p] = 2 * tally.cases[p] * auc[p];
      }
    }

    Pair operator()(std::size_t place, int p, Amounts own) const {
      const Pair placement = placements[place][p];
      return per_pair[p] * (own.as_case * (of_cases[p] - placement) +
                            own.as_control * (placement - of_controls[p]));
    }

    const Lanes* placements;
    Lanes auc, per_pair;
    Lanes of_cases, of_controls;  // The mean placements.
  };

  template <bool kKeep>
  Tally tally(const Worker& worker, const Ranking& ranking) const {
    const std::size_t used = ranking.order.size(), n = of_.places_.size();
    Buffer<Lanes> placements = kKeep ? Buffer<Lanes>(n) : Buffer<Lanes>();
    if (kKeep && used < n) worker.in_order(n, [&](std::size_t k) { placements[k] = {}; });
    const Horizons horizons = horizons_;
    const Place* places = of_.places_.data();
    const Row* order = ranking.order.data();
    const std::uint8_t* marks = ranking.marks.data();
    Lanes* kept = placements.data();
    const auto prefetch = [=](std::size_t j) {
      const Row place = order[std::min(j + kLead, used - 1)];
      __builtin_prefetch(places + place);
      if constexpr (kKeep) {
        __builtin_prefetch(kept + place, 1);
        __builtin_prefetch(&kept[place][kPairs - 1], 1);
      }
    };
    Lanes cases{}, controls{}, twice_pairs{};
    for (std::size_t start = 0, stop = 0, next_check = kPassRows; start < used; start = stop) {
      prefetch(start);
      Lanes tied_cases, tied_controls;
      for (int p = 0; p < kPairs; ++p) {
        const Amounts own = horizons.amounts(places[order[stop]], p);
        tied_cases[p] = own.as_case, tied_controls[p] = own.as_control;
      }
      const Lanes first_as_case = tied_cases;
      while (!(marks[stop++] & kTieGroupEnd)) {
        if (stop % kPassRows == 0) worker.check();
        prefetch(stop);
        for (int p = 0; p < kPairs; ++p) {
          const Amounts own = horizons.amounts(places[order[stop]], p);
          tied_cases[p] += own.as_case, tied_controls[p] += own.as_control;
        }
      }
      Lanes above_cases, above_controls;  // The placements of a case and of a control.
      for (int p = 0; p < kPairs; ++p) {
        above_cases[p] = 2 * controls[p] + tied_controls[p];
        above_controls[p] = 2 * cases[p] + tied_cases[p];
        twice_pairs[p] += tied_controls[p] * above_controls[p];
        cases[p] += tied_cases[p], controls[p] += tied_controls[p];
      }
      if constexpr (kKeep) {
        const auto keep = [&](Row place, int p, Pair as_case) {
          kept[place][p] =
              where(as_case > 0, above_cases[p]) + where(as_case == 0, above_controls[p]);
        };
        for (int p = 0; p < kPairs; ++p) keep(order[start], p, first_as_case[p]);
        for (std::size_t j = start + 1; j < stop; ++j) {
          if (j % kPassRows == 0) worker.check();
          for (int p = 0; p < kPairs; ++p) {
            keep(order[j], p, horizons.amounts(places[order[j]], p).as_case);
          }
        }
      }
      if (stop >= next_check) [[unlikely]] {
        worker.check();
        next_check = stop + kPassRows;
      }
    }
    return {cases, controls, twice_pairs, std::move(placements)};
  }

  // An AUC's slopes add up to 0, so Q, their sum after a time, is minus their sum up to it.
  template <class SlopeOf>
  Lanes variance_of(const Worker& worker, const Subjects& subjects, SlopeOf slope_of) const {
    const Horizons horizons = horizons_;
    const Place* places = of_.places_.data();
    const CensoringStep* steps = of_.censoring_->steps();
    const std::size_t n = of_.places_.size();
    const bool frequencies = subjects.frequencies;
    Lanes later{}, squares{};
    CensoringTerm<Pair> terms[kPairs];
    for (std::size_t first = 0; first < n; first += kPassRows) {
      worker.check();
      for (std::size_t k = first; k < std::min(n, first + kPassRows); ++k) {
        const Place place = places[k];
        const double share = frequencies && place.weight > 0 ? of_.scale_ / place.weight : 1;
        for (int p = 0; p < kPairs; ++p) {
          const Amounts own = horizons.amounts(place, p);
          const Pair slope = slope_of(k, p, own);
          const Pair q = where(own.within, later[p] -= slope);
          const Pair influence = slope + place.weight * terms[p].next(q, steps[k]);
          squares[p] += influence * influence * share;
        }
      }
    }
    const double count = subjects.sizes().of[0] + subjects.sizes().of[1];
    for (Pair& sum : squares.pairs) sum *= count / (count - 1);
    return squares;
  }

  const FollowUp& of_;
  std::size_t count_;
  Horizons horizons_;
};

FollowUp::FollowUp(const Worker& worker, const Timeline& timeline, const Subjects& subjects,
                   std::span<const std::size_t> reaches, bool with_variance)
    : reaches_(reaches), place_of_row_(timeline.size()), places_(timeline.size()) {
  const std::size_t n = timeline.size();
  if (const double* given = subjects.weights.data(); given || subjects.used() < n) {
    counted_ = Buffer<double>(n);
    double total = 0;
    worker.in_order(n, [&](std::size_t row) {
      total += counted_[row] = subjects.classes[row] == kOmitted ? 0 : given ? given[row] : 1;
    });
    scale_ = unit_scale(total);
    worker.in_order(n, [&](std::size_t row) { counted_[row] *= scale_; });
  }
  const double* weights = counted_.data();
  const auto shared = censoring_of(worker, timeline, weights, with_variance);
  const Censoring& censoring = *shared;
  if (with_variance) censoring_ = shared;
  for (const std::size_t reach : reaches) {
    beyond_.push_back(censoring.from(reach) > 0 ? censoring.inverse(reach) : 0);
  }
  const Row* order = timeline.order.data();
  const Status* status = timeline.status.data();
  Row* place_of_row = place_of_row_.data();
  Place* places = places_.data();
  timeline.each_place(worker, [=, &censoring](std::size_t k, std::size_t time, bool) {
    static constexpr double kSigns[] = {0, 1, -1};
    const double weight = weights ? weights[order[k]] : 1;
    place_of_row[order[k]] = Row(k);
    places[k] = {kSigns[status[k]] * weight * censoring.inverse(time), weight, double(Row(time))};
  });
}

void FollowUp::estimate(const Worker& worker, const Subjects& subjects,
                        std::span<const Scores> markers, HorizonAuc* results) const {
  Ranking rankings[2];
  for (std::size_t m = 0; m < markers.size(); ++m) {
    Marker marker = marker_of(subjects, markers[m]);
    // The sort can give places for rows, but not while it leaves some out.
    if (marker.used == marker.size) marker.rows = place_of_row_.data();
    rankings[m] = rank(worker, marker);
    if (Row* order = rankings[m].order.data(); !marker.rows) {
      worker.in_order(marker.used, [&](std::size_t j) { order[j] = place_of_row_[order[j]]; });
    }
    order_ties(worker, places_.size(), rankings[m]);
  }
  const std::span<const Ranking> ranked(rankings, markers.size());
  // For a long vector, the placements of more than one pair of horizons would leave the cache.
  const std::size_t pairs = censoring_ && places_.size() > kLongVector ? 1 : kMostPairs;
  for (std::size_t first = 0; first < reaches_.size(); first += 2 * pairs) {
    const auto run = [&](const auto& walk) { walk.run(worker, subjects, ranked, results + first); };
    switch (std::min(pairs, (reaches_.size() - first + 1) / 2)) {
      case 1: run(Walk<1>(*this, first)); break;
      case 2: run(Walk<2>(*this, first)); break;
      default: run(Walk<kMostPairs>(*this, first));
    }
  }
}

}  // namespace rankroc
