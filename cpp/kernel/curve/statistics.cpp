#include "kernel/curve/statistics.hpp"

#include "kernel/curve/operating_points.hpp"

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

}  // namespace

template <class Amount>
double Auc::evaluate(const Worker& worker, Curve<Amount> curve, const SmoothingInputs&) const {
  return area_under(worker, curve);
}

template <class Amount>
double PartialAuc::evaluate(const Worker& worker, Curve<Amount> curve,
                            const SmoothingInputs&) const {
  return from_integral(integral(worker, curve, along, low, high));
}

template <class Amount>
double AveragePrecision::evaluate(const Worker& worker, Curve<Amount> curve,
                                  const SmoothingInputs&) const {
  // Leading empty groups have no precision.
  const auto* point = &*std::ranges::partition_point(
      curve, [](const ByClass<Amount>& p) { return !(p.of[kPositive] > 0); });
  double hits = 0, gained = 0;
  worker.in_order(curve.data() + curve.size() - point, [&](std::size_t g) {
    const double called = point[g].of[kPositive], gain = called - (point + g)[-1].of[kPositive];
    hits += gain * (called / (called + point[g].of[kNegative]));
    gained += gain;
  });
  return hits / gained;
}

template <class Amount>
double SensitivityAt::evaluate(const Worker&, Curve<Amount> curve, const SmoothingInputs&) const {
  return point_at(curve, kNegative, 1 - specificity).other_rate;
}

template <class Amount>
double SpecificityAt::evaluate(const Worker&, Curve<Amount> curve, const SmoothingInputs&) const {
  return 1 - point_at(curve, kPositive, sensitivity).other_rate;
}

template <class Amount>
double CallRatio::evaluate(const Worker&, Curve<Amount> curve, const SmoothingInputs&) const {
  double sums[2] = {}, products[2] = {1, 1};
  for (int k = 0; k < 4; ++k) {
    const Class c = k < 2 ? kPositive : kNegative;
    const double all = curve.back().of[c], amount = k % 2 ? all - curve[1].of[c] : curve[1].of[c];
    const double cell = of_rates ? amount / all : amount;
    sums[0] += numerator[k] * cell;
    sums[1] += denominator[k] * cell;
    if (numerator[k] != 0) products[0] *= cell;
    if (denominator[k] != 0) products[1] *= cell;
  }
  if (of_products) return products[0] / products[1];
  return denominator == std::array<double, 4>{} ? sums[0] : sums[0] / sums[1];
}

template <class Amount>
double BrierScore::evaluate(const Worker& worker, Curve<Amount> curve,
                            const SmoothingInputs& inputs) const {
  double loss = 0;
  worker.in_order(curve.size() - 1, [&](std::size_t g) {
    const double risk = -inputs.values[g];
    loss += double(curve[g + 1].of[kPositive] - curve[g].of[kPositive]) * (1 - risk) * (1 - risk) +
            double(curve[g + 1].of[kNegative] - curve[g].of[kNegative]) * risk * risk;
  });
  return loss / (double(curve.back().of[kPositive]) + curve.back().of[kNegative]);
}

template <class Amount>
double BinormalAuc::evaluate(const Worker& worker, Curve<Amount> curve,
                             const SmoothingInputs& inputs) const {
  return regress_probits(worker, curve, inputs).auc();
}

template <class Amount>
double LikelihoodAuc::evaluate(const Worker& worker, Curve<Amount> curve,
                               const SmoothingInputs&) const {
  return maximise_likelihood(worker, curve).curve.auc();
}

template <class Amount>
double DensityAuc::evaluate(const Worker& worker, Curve<Amount> curve,
                            const SmoothingInputs& inputs) const {
  const DensityFit fit = smooth_densities(worker, curve, inputs);
  return std::isnan(fit.bandwidth) ? NAN : area_under(worker, Curve<double>(fit.points));
}

double area_under(const Worker& worker, Curve<std::uint32_t> curve) {
  return share_of_pairs(twice_concordant(worker, curve), curve.back());
}

// The area below over the areas below and above: exactly 0 or 1 when the classes are separated.
double area_under(const Worker& worker, Curve<double> curve) {
  // Scaling by a power of two avoids overflow, and leaves sums of whole weights exact.
  const Weights all = curve.back();
  const double unit[2] = {binary_unit(all.of[kNegative]), binary_unit(all.of[kPositive])};
  const double top = 2 * all.of[kPositive] * unit[kPositive];
  struct Areas {
    double of[2];
  };
  const Areas areas = sum_pieces(worker, curve.size() - 1, [&](std::size_t first, std::size_t n) {
    double below = 0, above = 0;
    for (std::size_t g = first; g < first + n; ++g) {
      const double width = (curve[g + 1].of[kNegative] - curve[g].of[kNegative]) * unit[kNegative];
      const double height = (curve[g].of[kPositive] + curve[g + 1].of[kPositive]) * unit[kPositive];
      below += width * height;
      above += width * (top - height);
    }
    return Areas{{below, above}};
  });
  const auto [below, above] = areas.of;
  return below / (below + above);
}

SortedMarker sort_marker(const Worker& worker, const Statistic& statistic, const Subjects& subjects,
                         const Scores& scores, bool for_resampling) {
  const bool by_value = statistic.is<DensityAuc>() || statistic.is<BrierScore>();
  SortedMarker marker{
      &subjects, make_tie_table(worker, subjects, scores, for_resampling || by_value), {}};
  if (by_value) marker.smoothing = tabulate_values(worker, subjects, scores, marker.table);
  if (statistic.is<BinormalAuc>() && for_resampling)
    marker.smoothing = tabulate_probits(worker, marker.table.counts().back());
  return marker;
}

template <class Amount>
double evaluate(const Worker& worker, const Statistic& statistic, Curve<Amount> curve,
                const SmoothingInputs& smoothing) {
  return std::visit([&](const auto& kind) { return kind.evaluate(worker, curve, smoothing); },
                    statistic.kind);
}

template double evaluate(const Worker&, const Statistic&, Curve<std::uint32_t>,
                         const SmoothingInputs&);
template double evaluate(const Worker&, const Statistic&, Curve<double>, const SmoothingInputs&);

double evaluate(const Worker& worker, const Statistic& statistic, const SortedMarker& marker) {
  return marker.table.visit(
      [&](auto curve) { return evaluate(worker, statistic, curve, marker.smoothing); });
}

double evaluate(const Worker& worker, const Statistic& statistic, const Subjects& subjects,
                const Scores& scores) {
  if (statistic.is<Auc>() && subjects.weights.data())
    return area_under(worker, make_weighted_table(worker, subjects, scores).weights());
  if (statistic.is<Auc>() && !scores.tie_groups) {
    return share_of_pairs(twice_concordant(worker, marker_of(subjects, scores)), subjects.counts);
  }
  return evaluate(worker, statistic, sort_marker(worker, statistic, subjects, scores, false));
}

}  // namespace rankroc
