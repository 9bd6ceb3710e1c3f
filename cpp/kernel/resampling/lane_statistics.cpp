#include "kernel/resampling/lane_statistics.hpp"

#include <stdexcept>

#include "kernel/curve/operating_points.hpp"

namespace rankroc {
namespace {

template <class Value>
Lanes<double> each_lane(Value value) {
  Lanes<double> values;
  for (std::size_t lane = 0; lane < kReplicateLanes; ++lane) values.of[lane] = value(lane);
  return values;
}

// Has a call operator for each statistic with a lane form.
template <class Amount>
struct LaneReader {
  using Point = LanePoint<Amount>;

  const Worker& worker;
  const LaneWalk& walk;
  const LaneSet& set;

  Lanes<double> operator()(const Auc&) const {
    if constexpr (std::is_integral_v<Amount>) {
      LanePairs twice{};
      const Point all = add_up(routines().replicates.add_pairs, twice);
      return each_lane([&](std::size_t lane) {
        return share_of_pairs(std::int64_t(twice.of[lane % 2][lane / 2]),
                              point_in_lane<Amount>(all, lane));
      });
    } else {
      LaneSums areas{};
      add_up(routines().replicates.add_areas, areas);
      return each_lane([&](std::size_t lane) {
        return areas.first.of[lane] / (areas.first.of[lane] + areas.second.of[lane]);
      });
    }
  }

  Lanes<double> operator()(const AveragePrecision&) const {
    LaneSums sums{};
    add_up(lane_routines<Amount>().add_precisions, sums);
    return each_lane([&](std::size_t lane) { return sums.first.of[lane] / sums.second.of[lane]; });
  }

  Lanes<double> operator()(const SensitivityAt& statistic) const {
    return other_rates(kNegative, 1 - statistic.specificity);
  }

  Lanes<double> operator()(const SpecificityAt& statistic) const {
    const Lanes<double> rates = other_rates(kPositive, statistic.sensitivity);
    return each_lane([&](std::size_t lane) { return 1 - rates.of[lane]; });
  }

  Lanes<double> operator()(const PartialAuc& statistic) const {
    const Class along = statistic.along, other = 1 - along;
    const Point all = walk.totals<Amount>(worker, set);
    LaneCrossing ends[] = {crossing_at(along, all, [&](double x) { return statistic.low * x; }),
                           crossing_at(along, all, [&](double x) { return statistic.high * x; })};
    find_crossings(ends);
    return each_lane([&](std::size_t lane) {
      struct End {
        double from_x, from_y, to_x, to_y, x, y;
      };
      const auto end_of = [&](const LaneCrossing& crossing) {
        End end{crossing.from.of[along].of[lane], crossing.from.of[other].of[lane],
                crossing.to.of[along].of[lane],   crossing.to.of[other].of[lane],
                crossing.limit.of[lane],          0};
        // At the curve's last point the segment has no width.
        const double share = (end.x - end.from_x) / std::max(end.to_x - end.from_x, DBL_MIN);
        end.y = end.from_y + share * (end.to_y - end.from_y);
        return end;
      };
      const End low = end_of(ends[0]), high = end_of(ends[1]);
      const double x_all = all.of[along].of[lane], y_all = all.of[other].of[lane];
      const double between = ends[1].twice_area.of[lane] - ends[0].twice_area.of[lane] -
                             (low.to_x - low.from_x) * (low.from_y + low.to_y);
      const double twice = low.from_x == high.from_x
                               ? (statistic.high - statistic.low) * x_all * (low.y + high.y)
                               : (low.to_x - low.x) * (low.y + low.to_y) + between +
                                     (high.x - high.from_x) * (high.from_y + high.y);
      return statistic.from_integral(twice / (2 * x_all * y_all));
    });
  }

 private:
  template <class Add, class Sums>
  Point add_up(Add add, Sums& sums) const {
    return walk.each_stretch<Amount>(worker, set, [&](const Point* points, std::size_t n) {
      add(points, n, sums);
      return true;
    });
  }

  template <class LimitOf>
  static LaneCrossing crossing_at(Class along, const Point& all, LimitOf limit_of) {
    const auto limit = [&](std::size_t lane) { return limit_of(all.of[along].of[lane]); };
    return {along, each_lane(limit), {}, {}, {}};
  }

  void find_crossings(std::span<LaneCrossing> crossings) const {
    walk.each_stretch<Amount>(worker, set, [&](const Point* points, std::size_t n) {
      bool all_passed = true;
      for (LaneCrossing& crossing : crossings)
        all_passed &= lane_routines<Amount>().find_crossing(points, n, crossing);
      return !all_passed;
    });
  }

  // The lanes find the one segment that point_at() reads.
  Lanes<double> other_rates(Class along, double rate) const {
    const Point all = walk.totals<Amount>(worker, set);
    LaneCrossing crossing =
        crossing_at(along, all, [=](double x) { return amount_before<Amount>(x, along, rate); });
    find_crossings({&crossing, 1});
    return each_lane([&](std::size_t lane) {
      return point_between(point_in_lane<Amount>(crossing.from, lane),
                           point_in_lane<Amount>(crossing.to, lane),
                           point_in_lane<Amount>(all, lane), along, rate)
          .other_rate;
    });
  }
};

}  // namespace

bool has_lane_form(const Statistic& statistic) {
  return std::visit(
      [](auto kind) { return std::is_invocable_v<LaneReader<double>, decltype(kind)>; },
      statistic.kind);
}

template <class Amount>
Lanes<double> evaluate_in_lanes(const Worker& worker, const Statistic& statistic,
                                const LaneWalk& walk, const LaneSet& set) {
  const auto read = [&](const auto& kind) -> Lanes<double> {
    if constexpr (std::is_invocable_v<LaneReader<Amount>, decltype(kind)>) {
      return LaneReader<Amount>{worker, walk, set}(kind);
    } else {
      throw std::invalid_argument("the statistic has no lane form");
    }
  };
  return std::visit(read, statistic.kind);
}

template Lanes<double> evaluate_in_lanes<std::uint32_t>(const Worker&, const Statistic&,
                                                        const LaneWalk&, const LaneSet&);
template Lanes<double> evaluate_in_lanes<double>(const Worker&, const Statistic&, const LaneWalk&,
                                                 const LaneSet&);

}  // namespace rankroc
