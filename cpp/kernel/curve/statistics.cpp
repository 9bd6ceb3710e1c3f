#include "kernel/curve/statistics.hpp"

#include "kernel/curve/operating_points.hpp"
#include "kernel/curve/smoothing.hpp"
#include "kernel/order/ranking.hpp"
#include "kernel/simd/dispatch.hpp"

namespace rankroc {
namespace {

// The integral of the other class's rate over [low, high] of the rate of class `along`.
template <class Amount>
double integral(const Worker& worker, Curve<Amount> curve, Class along, double low, double high) {
  const double x_all = curve.back().of[along], y_all = curve.back().of[1 - along];
  const auto x = [&](const ByClass<Amount>& point) { return point.of[along] / x_all; };
  const auto y = [&](const ByClass<Amount>& point) { return point.of[1 - along] / y_all; };
  // The first point past `low`, and the first at or past `high`.
  const auto first = std::ranges::partition_point(curve, [&](auto& p) { return x(p) <= low; });
  const auto last = std::ranges::partition_point(curve, [&](auto& p) { return x(p) < high; });
  const auto height_at = [&](auto end, double at) {
    return y(end[-1]) + (y(*end) - y(end[-1])) * ((at - x(end[-1])) / (x(*end) - x(end[-1])));
  };
  const double y_low = height_at(first, low), y_high = height_at(last, high);
  if (first >= last) return (high - low) * (y_low + y_high) / 2;
  double twice = 0;
  const double y_scale = 1 / std::max(y_all, 0x1p-1000);
  worker.in_order(last - first - 1, [&](std::size_t i) {
    twice += double(first[i + 1].of[along] - first[i].of[along]) *
             ((double(first[i].of[1 - along]) + first[i + 1].of[1 - along]) * y_scale);
  });
  return (twice / x_all / (y_scale * y_all) + (x(*first) - low) * (y_low + y(*first)) +
          (high - x(last[-1])) * (y(last[-1]) + y_high)) /
         2;
}

template <class Amount>
double partial_auc(const Worker& worker, const Statistic& statistic, Curve<Amount> curve) {
  const double low = statistic.low, high = statistic.high, width = high - low;
  double area, chance = width * (low + high) / 2;
  if (statistic.kind == Statistic::kPartialAucOverFpr) {
    area = integral(worker, curve, kNegative, low, high);
  } else {
    area = width - integral(worker, curve, kPositive, low, high);
    chance = width - chance;
  }
  area = std::clamp(area, 0.0, width);
  return statistic.standardize ? (1 + (area - chance) / (width - chance)) / 2 : area;
}

template <class Amount>
double average_precision(const Worker& worker, Curve<Amount> curve) {
  // Leading empty groups have no precision.
  const auto* point = &*std::ranges::partition_point(
      curve, [](const ByClass<Amount>& p) { return !(p.of[kPositive] > 0); });
  double hits = 0, gained = 0;
  worker.in_order(curve.data() + curve.size() - point, [&](std::size_t g) {
    const double found = point[g].of[kPositive], gain = found - (point + g)[-1].of[kPositive];
    hits += gain * (found / (found + point[g].of[kNegative]));
    gained += gain;
  });
  return hits / gained;
}

template <class Amount>
double call_ratio(const Statistic& statistic, Curve<Amount> curve) {
  double sums[2] = {};
  for (int k = 0; k < 4; ++k) {
    const Class c = k < 2 ? kPositive : kNegative;
    const double all = curve.back().of[c], amount = k % 2 ? all - curve[1].of[c] : curve[1].of[c];
    sums[0] += statistic.numerator[k] * (statistic.standardize ? amount / all : amount);
    sums[1] += statistic.denominator[k] * (statistic.standardize ? amount / all : amount);
  }
  return statistic.denominator == std::array<double, 4>{} ? sums[0] : sums[0] / sums[1];
}

}  // namespace

double area_under(const Worker& worker, Curve<std::uint32_t> curve) {
  return share_of_pairs(twice_concordant(worker, curve), curve.back());
}

// The area below over the areas below and above: exactly 0 or 1 when the classes are separated.
double area_under(const Worker& worker, Curve<double> curve) {
  // Scaling by a power of two avoids overflow, and leaves sums of whole weights exact.
  const Weights all = curve.back();
  const double unit[2] = {binary_unit(all.of[kNegative]), binary_unit(all.of[kPositive])};
  const double top = 2 * all.of[kPositive] * unit[kPositive];
  double below = 0, above = 0;
  worker.in_order(curve.size() - 1, [&](std::size_t g) {
    const double width = (curve[g + 1].of[kNegative] - curve[g].of[kNegative]) * unit[kNegative];
    const double height = (curve[g].of[kPositive] + curve[g + 1].of[kPositive]) * unit[kPositive];
    below += width * height;
    above += width * (top - height);
  });
  return below / (below + above);
}

std::uint64_t twice_concordant(const Worker& worker, Curve<std::uint32_t> curve) {
  std::uint64_t twice = 0;
  worker.limited_to(1).each_range(curve.size() - 1, kPassRows,
                                  [&](std::size_t first, std::size_t n, const Worker&) {
                                    twice += routines().twice_area(curve.data() + first, n);
                                  });
  return twice;
}

template <class Amount>
double evaluate(const Worker& worker, const Statistic& statistic, Curve<Amount> curve,
                const TieTable& table) {
  switch (statistic.kind) {
    case Statistic::kAuc: return area_under(worker, curve);
    case Statistic::kAveragePrecision: return average_precision(worker, curve);
    case Statistic::kSensitivityAt: return point_at(curve, kNegative, 1 - statistic.low).other_rate;
    case Statistic::kSpecificityAt: return 1 - point_at(curve, kPositive, statistic.low).other_rate;
    case Statistic::kCallRatio: return call_ratio(statistic, curve);
    case Statistic::kBinormalAuc: return regress_probits(worker, curve, table).auc();
    case Statistic::kLikelihoodAuc: return maximise_likelihood(worker, curve).curve.auc();
    case Statistic::kDensityAuc: {
      const DensityFit fit = smooth_densities(worker, curve, table);
      return std::isnan(fit.bandwidth) ? NAN : area_under(worker, Curve<double>(fit.points));
    }
    default: return partial_auc(worker, statistic, curve);
  }
}

double evaluate(const Worker& worker, const Statistic& statistic, const Subjects& subjects,
                const Scores& scores) {
  if (statistic.kind == Statistic::kAuc && !subjects.weights.data() && !scores.groups) {
    return share_of_pairs(twice_concordant(worker, marker_of(subjects, scores)), subjects.counts);
  }
  return evaluate(worker, statistic, table_for(worker, statistic, subjects, scores, false));
}

TieTable table_for(const Worker& worker, const Statistic& statistic, const Subjects& subjects,
                   const Scores& scores, bool keep_rows) {
  const bool by_value = statistic.kind == Statistic::kDensityAuc;
  TieTable table = make_tie_table(worker, subjects, scores, keep_rows || by_value);
  if (by_value) tabulate_values(worker, subjects, scores, table);
  if (statistic.kind == Statistic::kBinormalAuc && keep_rows) tabulate_probits(worker, table);
  return table;
}

template double evaluate(const Worker&, const Statistic&, Curve<std::uint32_t>, const TieTable&);
template double evaluate(const Worker&, const Statistic&, Curve<double>, const TieTable&);

}  // namespace rankroc
