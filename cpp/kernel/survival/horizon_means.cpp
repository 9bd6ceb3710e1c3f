// The influences that take W as known sum to 0, so the Q of the CensoringTerm is minus their
// running sum, and one walk up the times gives the variance.
#include "kernel/survival/horizon_means.hpp"

#include <cmath>

namespace rankroc {
namespace {

constexpr std::size_t kStretch = 8192;  // Of places, between two checks for Ctrl-C.

// Folds step(state, place) over [first, stop). The state is a value, so it stays in registers.
template <class State, class Step>
State fold(const Worker& worker, std::size_t first, std::size_t stop, State state, Step step) {
  while (first < stop) {
    worker.check();
    const std::size_t end = std::min(stop, first + kStretch);
    for (; first < end; ++first) state = step(state, first);
  }
  return state;
}

}  // namespace

HorizonMeans::HorizonMeans(const Worker& worker, const Timeline& timeline, const double* weights,
                           bool frequencies)
    : timeline_(timeline),
      censoring_(censoring_of(worker, timeline, weights, false)),
      places_(timeline.size()) {
  const double scale = 1 / censoring_->from(0);
  timeline.each_place(worker, [&](std::size_t place, std::size_t time, bool last) {
    const Status status = timeline.status[place];
    const double share = scale * (weights ? weights[timeline.order[place]] : 1);
    places_[place] = {share, share * (frequencies ? scale : share),
                      double(status != kCensored) * censoring_->inverse(time),
                      censoring_->step_at(time, status, last, scale)};
  });
}

HorizonMean HorizonMeans::of(const Worker& worker, std::size_t reach, const double* values) const {
  if (!(censoring_->from(reach) > 0)) return {NAN, NAN};
  const std::size_t within = timeline_.starts[reach], n = timeline_.size();
  const double beyond = censoring_->inverse(reach);
  const Place* places = places_.data();
  const Row* order = timeline_.order.data();
  const auto value_at = [=](std::size_t k) { return places[k].share > 0 ? values[order[k]] : 0; };

  struct Totals {
    double values, weights;
  };
  const auto add = [=](Totals totals, std::size_t k, double inverse) {
    const double weight = places[k].share * inverse;
    return Totals{totals.values + weight * value_at(k), totals.weights + weight};
  };
  Totals totals = fold(worker, 0, within, Totals{},
                       [=](Totals t, std::size_t k) { return add(t, k, places[k].inverse); });
  totals =
      fold(worker, within, n, totals, [=](Totals t, std::size_t k) { return add(t, k, beyond); });
  const double mean = totals.values / totals.weights;

  struct Walk {
    double later, squares;
    CensoringTerm<double> term;
  };
  const Walk walk = fold(worker, 0, within, Walk{}, [=](Walk before, std::size_t k) {
    const Place& place = places[k];
    const double slope = place.inverse * (value_at(k) - mean);
    const double later = before.later - place.share * slope;
    const double influence = slope + before.term.next(later, place.step);
    return Walk{later, before.squares + place.square * influence * influence, before.term};
  });
  return {mean, fold(worker, within, n, walk.squares, [=](double squares, std::size_t k) {
            const double influence = beyond * (value_at(k) - mean) + walk.term.beyond();
            return squares + places[k].square * influence * influence;
          })};
}

}  // namespace rankroc
