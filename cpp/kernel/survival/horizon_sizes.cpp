#include "kernel/survival/horizon_sizes.hpp"

#include <cmath>
#include <numeric>

namespace rankroc {
namespace {

// The sums of the powers 0 to 3 of some subjects' weights.
struct Powers {
  double of[4] = {};
  double lightest = HUGE_VAL;

  void add(double times, double weight) {
    lightest = std::min(lightest, times > 0 ? weight : HUGE_VAL);
    const double square = weight * weight;
    of[0] += times, of[1] += times * weight, of[2] += times * square,
        of[3] += times * weight * square;
  }
  void add(const Powers& other, double factor) {
    lightest = std::min(lightest, other.lightest * factor);
    double power = 1;
    for (int k = 0; k < 4; ++k, power *= factor) of[k] += other.of[k] * power;
  }
  double heavy() const { return of[3] / of[2]; }
};

// The Powers of the event and of competing events side by side, so that no row branches.
struct EventPowers {
  using Pair = double __attribute__((vector_size(16)));
  Pair of[4] = {}, lightest = {HUGE_VAL, HUGE_VAL};

  void add(Status status, double times, double weight) {
    static constexpr Pair kLanes[] = {{0, 0}, {1, 0}, {0, 1}};
    static constexpr Pair kOthers[] = {{HUGE_VAL, HUGE_VAL}, {0, HUGE_VAL}, {HUGE_VAL, 0}};
    const Pair count = kLanes[status] * times, sum = count * weight, squares = sum * weight;
    const Pair own = kOthers[times > 0 ? status : kCensored] + weight;
    lightest = own < lightest ? own : lightest;
    of[0] += count, of[1] += sum, of[2] += squares, of[3] += squares * weight;
  }
  Powers of_status(Status status) const {
    const int k = status - kEvent;
    return {{of[0][k], of[1][k], of[2][k], of[3][k]}, lightest[k]};
  }
};

HorizonSizes sizes_of(const Powers (&classes)[2], double censored) {
  HorizonSizes sizes{.censored = censored};
  for (const Class c : {kNegative, kPositive}) {
    const Powers &own = classes[c], &other = classes[1 - c];
    const double borrowed = other.heavy() * std::min(1.0, own.lightest / other.lightest);
    const bool usable = own.of[0] > 0 && other.of[0] > 0;
    sizes.subjects.of[c] = own.of[0];
    sizes.kish.of[c] = usable ? own.of[1] * own.of[1] / own.of[2] : NAN;
    sizes.by_heaviest.of[c] = usable ? own.of[1] / std::max(own.heavy(), borrowed) : NAN;
  }
  return sizes;
}

}  // namespace

void horizon_sizes(const Worker& worker, const Timeline& timeline, const Censoring& censoring,
                   const double* weights, bool frequencies, std::span<const std::size_t> reaches,
                   HorizonSizes* sizes) {
  // Sampling weights are scaled to a sum of 1, so that their cubes stay in range.
  const double scale = weights && !frequencies ? 1 / censoring.from(0) : 1;
  const auto subjects_at = [&](std::size_t place) -> std::pair<double, double> {
    const double weight = weights ? weights[timeline.order[place]] : 1;
    return frequencies ? std::pair(weight, 1.0) : std::pair(double(weight > 0), weight * scale);
  };
  std::vector<std::size_t> ascending(reaches.size());
  std::iota(ascending.begin(), ascending.end(), 0);
  std::ranges::sort(ascending, {}, [&](std::size_t k) { return reaches[k]; });

  // All sums run row by row, so that a horizon's bits do not depend on the other horizons.
  std::vector<Powers> beyond(reaches.size());
  Powers later;
  std::size_t stop = timeline.size();
  for (auto k = ascending.rbegin(); k != ascending.rend(); ++k) {
    const std::size_t start = timeline.starts[reaches[*k]];
    if (weights) {
      worker.in_order(stop - start, [&](std::size_t back) {
        const auto [times, weight] = subjects_at(stop - 1 - back);
        later.add(times, weight);
      });
    } else {
      later.add(double(stop - start), 1);
    }
    beyond[*k] = later;
    stop = start;
  }
  EventPowers events;
  double censored = 0;
  std::size_t start = 0, time = 0;
  const bool tied = timeline.times < timeline.size();
  for (const std::size_t k : ascending) {
    for (stop = timeline.starts[reaches[k]]; start < stop; worker.check()) {
      for (const std::size_t end = std::min(stop, start + kPassRows); start < end; ++start) {
        const auto [times, weight] = subjects_at(start);
        const Status status = timeline.status[start];
        events.add(status, times, weight * censoring.inverse(time));
        censored += times * kIsCensored[status];
        time = tied ? time + (start + 1 == timeline.starts[time + 1]) : start + 1;
      }
    }
    Powers classes[2] = {{}, events.of_status(kEvent)};
    if (beyond[k].of[0] > 0) {
      classes[kNegative] = events.of_status(kCompeting);
      classes[kNegative].add(beyond[k], censoring.inverse(reaches[k]));
    }
    sizes[k] = sizes_of(classes, censored);
  }
}

}  // namespace rankroc
