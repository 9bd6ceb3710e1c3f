#include "kernel/curve/smoothing.hpp"

namespace rankroc {

SmoothingInputs tabulate_probits(const Worker& worker, Counts counts) {
  SmoothingInputs inputs;
  for (Class c : {kNegative, kPositive}) {
    const std::size_t all = counts.of[c];
    inputs.probits[c] = Buffer<double>(all + 1);
    NearbyQuantiles quantile;
    worker.in_order(
        all + 1, [&](std::size_t k) { inputs.probits[c][k] = quantile(double(k) / double(all)); });
  }
  return inputs;
}

template <class Amount>
Binormal regress_probits(const Worker& worker, Curve<Amount> curve, const SmoothingInputs& inputs) {
  const ByClass<Amount> all = curve.back();
  NearbyQuantiles quantiles[2];
  const auto probit = [&](Class c, Amount amount) {
    const bool known =
        std::is_integral_v<Amount> && inputs.probits[c].size() == std::size_t(all.of[c]) + 1;
    return known ? inputs.probits[c][std::size_t(amount)]
                 : quantiles[c](double(amount) / all.of[c]);
  };
  // Sums are about the first point, so that equal values cancel exactly.
  double n = 0, x0 = 0, y0 = 0, sum_x = 0, sum_y = 0, sum_xx = 0, sum_xy = 0;
  worker.in_order(curve.size() - 1, [&](std::size_t g) {
    const auto [fp, tp] = curve[g + 1].of;
    if (fp == 0 || tp == 0 || fp == all.of[kNegative] || tp == all.of[kPositive]) return;
    if (fp == curve[g].of[kNegative] && tp == curve[g].of[kPositive]) return;
    double x = probit(kPositive, tp), y = probit(kNegative, fp);
    if (n++ == 0) x0 = x, y0 = y;
    x -= x0, y -= y0;
    sum_x += x, sum_y += y, sum_xx += x * x, sum_xy += x * y;
  });
  const double slope = (n * sum_xy - sum_x * sum_y) / (n * sum_xx - sum_x * sum_x);
  if (!(slope > 0 && slope < HUGE_VAL)) return {};
  return {x0 + sum_x / n - (y0 + sum_y / n) / slope, 1 / slope};
}

SmoothingInputs tabulate_values(const Worker& worker, const Subjects& subjects,
                                const Scores& scores, const TieTable& table) {
  SmoothingInputs inputs;
  const Buffer<Row> examples = example_rows(worker, subjects, table);
  inputs.values = Buffer<double>(table.tie_groups);
  inputs.subjects = subjects.sizes().of[kNegative] + subjects.sizes().of[kPositive];
  worker.in_order(table.tie_groups, [&](std::size_t g) {
    Key key;
    read_keys(scores.column, examples[g], 1, false, &key);
    keys_to_numbers(scores.column.type, &key, 1, &inputs.values[g]);
    if (scores.higher) inputs.values[g] = -inputs.values[g];
  });
  return inputs;
}

template <class Amount>
DensityFit smooth_densities(const Worker& worker, Curve<Amount> curve,
                            const SmoothingInputs& inputs) {
  constexpr std::ptrdiff_t kGrid = 512;
  const double* values = inputs.values.data();
  const auto through = [](const ByClass<Amount>& point) {
    return double(point.of[0]) + point.of[1];
  };
  // The amounts are rescaled to the number of subjects, which only sampling weights are not.
  const double n = inputs.subjects, per_amount = n / through(curve.back());
  const auto value_at = [&](double place) {
    const auto after = std::ranges::partition_point(
        curve, [&](auto& p) { return through(p) * per_amount < std::min(place + 0.5, n - 0.25); });
    return values[after - curve.begin() - 1];
  };
  const auto quantile = [&](double level) {
    const double place = level * (n - 1), below = std::floor(place);
    return std::lerp(value_at(below), value_at(below + 1), place - below);
  };
  const double centre = quantile(0.5);
  double sum = 0, squares = 0, least = HUGE_VAL, most = -HUGE_VAL;
  worker.in_order(curve.size() - 1, [&](std::size_t g) {
    const double size = (through(curve[g + 1]) - through(curve[g])) * per_amount,
                 gap = values[g] - centre;
    sum += size * gap;
    squares += size * gap * gap;
    least = std::min(least, size > 0 ? values[g] : HUGE_VAL);
    most = size > 0 ? values[g] : most;
  });
  const double deviation = std::sqrt((squares - sum * sum / n) / (n - 1));
  const double quartiles = (quantile(0.75) - quantile(0.25)) / 1.34;
  const double h =
      0.9 * (quartiles > 0 ? std::min(deviation, quartiles) : deviation) * std::pow(n, -0.2);
  const double even_step = (most - least + 6 * h) / (kGrid - 1), step = std::min(even_step, h / 2);
  DensityFit fit;
  if (!(h > 0 && std::isfinite(even_step) && step > 0)) return fit;
  fit.bandwidth = h;

  // Outliers would stretch pROC's 512 cells past the bandwidth and merge the other scores. The grid
  // then has more cells, and gaps that no kernel spans are shortened, which leaves the curve as is.
  const auto half_width = std::ptrdiff_t(std::min(kGrid - 1.0, 5.5 * h / step));
  const double longest_gap = step < even_step ? 2 * double(half_width) + 4 : HUGE_VAL;
  // Each score is shared between its two neighbours on the grid, which are then spread out.
  std::vector<Weights> binned(kGrid + 1);
  double place = 3 * h / step, previous = least;
  worker.in_order(curve.size() - 1, [&](std::size_t g) {
    if (values[g] < least || through(curve[g + 1]) <= through(curve[g])) return;
    place += std::min((values[g] - previous) / step, longest_gap);
    previous = values[g];
    const auto cell = std::size_t(place);
    if (cell + 2 > binned.size()) binned.resize(cell + 2);
    for (Class c : {kNegative, kPositive}) {
      const double amount = curve[g + 1].of[c] - curve[g].of[c],
                   upper = amount * (place - double(cell));
      binned[cell].of[c] += amount - upper;
      binned[cell + 1].of[c] += upper;
    }
  });
  const std::ptrdiff_t cells = std::lround(place + 3 * h / step) + 1;
  double kernel[2 * kGrid];
  for (std::ptrdiff_t d = 0; d <= half_width; ++d)
    kernel[kGrid - d] = kernel[kGrid + d] = normal_density(double(d) * step / h);
  fit.points.resize(std::size_t(cells) + 1);
  for (Class c : {kNegative, kPositive}) {
    std::vector<double> density(fit.points.size());
    worker.in_order(binned.size(), [&](std::size_t index) {
      const double amount = binned[index].of[c];
      const auto cell = std::ptrdiff_t(index);
      const std::ptrdiff_t stop = amount > 0 ? std::min(cells, cell + half_width + 1) : 0;
      for (std::ptrdiff_t i = std::max<std::ptrdiff_t>(0, cell - half_width); i < stop; ++i)
        density[i] += amount * kernel[kGrid + i - cell];
    });
    for (std::ptrdiff_t i = 0; i < cells; ++i)
      fit.points[i + 1].of[c] = fit.points[i].of[c] + density[i];
  }
  return fit;
}

template Binormal regress_probits(const Worker&, Curve<std::uint32_t>, const SmoothingInputs&);
template Binormal regress_probits(const Worker&, Curve<double>, const SmoothingInputs&);
template DensityFit smooth_densities(const Worker&, Curve<std::uint32_t>, const SmoothingInputs&);
template DensityFit smooth_densities(const Worker&, Curve<double>, const SmoothingInputs&);

}  // namespace rankroc
