#include "kernel/survival/horizon_aucs.hpp"

#include <bit>
#include <cmath>

#include "kernel/order/ranking.hpp"
#include "kernel/simd/censored_routines.hpp"

namespace rankroc {
namespace {

constexpr std::size_t kLongVector = 40'000;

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
  HorizonPlace* places = places_.data();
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
  const std::size_t n = places_.size(), count = reaches_.size();
  // For a long vector, the placements of more than two horizons would leave the cache.
  const std::size_t lanes = censoring_ && n > kLongVector
                                ? 2
                                : std::clamp(std::bit_ceil(count), std::size_t{2}, kHorizonLanes);
  HorizonWalk walk{};
  walk.places = places_.data(), walk.n_places = n, walk.n_markers = markers.size();
  walk.steps = censoring_ ? censoring_->steps() : nullptr;
  walk.of_subject = subjects.frequencies ? scale_ : 0;
  walk.check = [](const void* context) { static_cast<const Worker*>(context)->check(); };
  walk.context = &worker;
  Buffer<double> placements[2];
  for (std::size_t m = 0; m < markers.size(); ++m) {
    const Ranking& ranking = rankings[m];
    if (censoring_) placements[m] = Buffer<double>(n * lanes);
    double* kept = placements[m].data();
    walk.markers[m] = {ranking.order.data(), ranking.marks.data(), ranking.order.size(), kept};
  }
  const double size = subjects.sizes().of[0] + subjects.sizes().of[1];
  for (std::size_t first = 0; first < count; first += lanes) {
    walk.n_horizons = std::min(lanes, count - first);
    for (std::size_t k = 0; k < walk.n_horizons; ++k) {
      walk.reach[k] = double(reaches_[first + k]), walk.beyond[k] = beyond_[first + k];
    }
    // The walk's first scattered writes to a long, fresh buffer would have all its pages cleared,
    // on one thread and with no check for Ctrl-C.
    const bool clear = subjects.used() < n || (first == 0 && n > 16 * kPassRows);
    for (const Buffer<double>& own : placements) {
      worker.each_range(clear ? own.size() : 0, 4 * kPassRows,
                        [&](std::size_t start, std::size_t length, const Worker&) {
                          std::fill_n(own.data() + start, length, 0);
                        });
    }
    HorizonSums sums{};
    censored_routines().walk_horizons(walk, sums);
    for (std::size_t k = 0; k < walk.n_horizons; ++k) {
      const bool defined = sums.cases[k] > 0 && walk.beyond[k] > 0;
      for (std::size_t j = 0; j < 2 * markers.size() - 1; ++j) {
        results[first + k].estimate[j] = defined ? sums.auc[j][k] : NAN;
        results[first + k].variance[j] = defined ? sums.squares[j][k] * (size / (size - 1)) : NAN;
      }
    }
  }
}

}  // namespace rankroc
