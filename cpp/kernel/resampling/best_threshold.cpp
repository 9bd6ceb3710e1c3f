#include "kernel/resampling/best_threshold.hpp"

#include <bit>

namespace rankroc {
namespace {

// Takes the middle optimum. If there are two, replicates alternate between them.
std::size_t middle_of(std::size_t optima, std::size_t replicate) {
  return (optima - replicate % 2) / 2;
}

template <class Amount>
Choice choice_at(std::size_t place, ByClass<Amount> point, ByClass<Amount> all) {
  Choice choice{double(place), {}, {}, {}};
  for (Class c : {kNegative, kPositive}) choice.rates.of[c] = double(point.of[c]) / all.of[c];
  return choice;
}

// Adds up the rows that a replicate left out, given the amount that it drew of each.
void try_out_of_bag(const Worker& worker, const SortedMarker& marker, const RowDraws& draws,
                    const double* drawn, Choice& choice) {
  const Subjects &subjects = *marker.subjects, &observed = draws.drawn(subjects);
  const Class* classes = subjects.classes.data();
  const Row* groups = marker.table.tie_group_of_row.data();
  const double* given = subjects.weights.data();
  const auto point = std::size_t(choice.point);
  double sums[4][3][2] = {};  // Neighbouring rows add to different sums, and need not wait.
  const auto add_up = [&](auto chance_missed) {
    worker.in_order(subjects.size(),
                    [&sums, classes, groups, given, point, chance_missed](std::size_t row) {
                      if (classes[row] == kOmitted) return;
                      sums[row % 4][classes[row]][groups[row] < point] +=
                          (given ? given[row] : 1) * chance_missed(row);
                    });
  };
  if (observed.frequencies && observed.weights.data() && !draws.strata()) {
    // Of w like subjects, each is missed by k draws among them with chance (1 - 1 / w)^k.
    add_up([drawn, copies = observed.weights.data()](std::size_t row) {
      return std::pow(1 - 1 / copies[row], drawn[row]);
    });
  } else {
    static constexpr double kIfZero[] = {0, 1};
    add_up([=](std::size_t row) { return kIfZero[std::bit_cast<std::uint64_t>(drawn[row]) == 0]; });
  }
  for (Class c : {kNegative, kPositive}) {
    for (const auto& part : sums) {
      choice.left_out.of[c] += part[c][0] + part[c][1];
      choice.called.of[c] += part[c][1];
    }
  }
}

// Chooses for the `n` replicates of a set from `first` on, without writing out their curves. One
// walk finds where the curves end, and how they do at the data's own best point. That rules out
// most stretches of the second.
template <class Amount>
void choose_in_lanes(const Worker& worker, const LaneWalk& walk, const LaneSet& set,
                     const Criterion& criterion, std::size_t likely, std::size_t first,
                     std::size_t n, Choice* choices) {
  using Point = LanePoint<Amount>;
  Point at_likely{};
  std::size_t passed = 0;
  const Point all = walk.each_stretch<Amount>(worker, set, [&](const Point* points, std::size_t m) {
    if (passed <= likely && likely <= passed + m) at_likely = points[likely - passed];
    passed += m;
    return true;
  });
  std::vector<BestSearch<Amount>> searches;
  searches.reserve(n);
  for (std::size_t lane = 0; lane < n; ++lane) {
    searches.emplace_back(criterion, point_in_lane<Amount>(all, lane))
        .glance_at(point_in_lane<Amount>(at_likely, lane));
  }
  std::size_t next = passed = 0;
  walk.each_stretch<Amount>(worker, set, [&](const Point* points, std::size_t m) {
    const std::size_t stop = passed + m + 1;
    for (std::size_t lane = 0; lane < n && next < stop; ++lane) {
      searches[lane].read(next, stop, [=](std::size_t g) {
        return point_in_lane<Amount>(points[g - passed], lane);
      });
    }
    passed += m, next = stop;
    return true;
  });
  for (std::size_t lane = 0; lane < n; ++lane) {
    const auto& best = searches[lane].best();
    const auto [place, point] = best[middle_of(best.size(), first + lane)];
    choices[first + lane] = choice_at(place, point, point_in_lane<Amount>(all, lane));
  }
}

}  // namespace

void bootstrap_best(const Worker& worker, const SortedMarker& marker, const RowDraws& draws,
                    const Criterion& criterion, Choice* choices, bool out_of_bag) {
  if (!draws.lanes()) {
    return Resampler(worker, {&marker, 1}, draws, Detail::kRows)
        .each(worker,
              [&](const Worker& task, std::size_t r, std::size_t, auto curve, const double* drawn) {
                const auto best = best_points(task, curve, criterion);
                const std::size_t place = best[middle_of(best.size(), r)];
                choices[r] = choice_at(place, curve[place], curve.back());
                if (out_of_bag) try_out_of_bag(task, marker, draws, drawn, choices[r]);
              });
  }
  const std::size_t likely =
      marker.table.visit([&](auto curve) { return best_points(worker, curve, criterion).at(0); });
  const LaneWalk walk(worker, marker, draws, nullptr);
  const auto choose = draws.weighted() ? choose_in_lanes<double> : choose_in_lanes<std::uint32_t>;
  const auto use = [&](const Worker& task, unsigned, const LaneSet* set, std::size_t first,
                       std::size_t n) {
    choose(task, walk, *set, criterion, likely, first, n, choices);
    if (!out_of_bag) return;
    const Buffer<double> drawn(draws.rows());
    for (std::size_t lane = 0; lane < n; ++lane) {
      if (drawn.size() > kMaxLeaf) task.check();
      draws.fill_from_lane(task, set->counts, lane, drawn.data());
      try_out_of_bag(task, marker, draws, drawn.data(), choices[first + lane]);
    }
  };
  each_set(worker, draws, std::ref(use));
}

}  // namespace rankroc
