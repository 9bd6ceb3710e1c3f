#include "kernel/resampling/replicate_summary.hpp"

#include "kernel/infra/normal.hpp"
#include "kernel/order/ranking.hpp"

namespace rankroc {

Spread spread_of(const Worker& worker, std::span<const double> values,
                 std::array<double, 2> levels) {
  const Buffer<Class> classes(values.size());
  std::size_t n = 0;
  double first = NAN, sum = 0, squares = 0;
  worker.in_order(values.size(), [&](std::size_t i) {
    classes[i] = std::isnan(values[i]) ? kOmitted : kNegative;
    if (classes[i] == kOmitted) return;
    if (n++ == 0) first = values[i];
    sum += values[i] - first;
  });
  if (n < 2) return {NAN, {NAN, NAN}};
  const double mean = first + sum / double(n);
  worker.in_order(values.size(), [&](std::size_t i) {
    if (classes[i] != kOmitted) squares += (values[i] - mean) * (values[i] - mean);
  });
  const double deviation = std::sqrt(squares / double(n - 1));
  Spread spread{deviation < kRoundingError ? 0 : deviation, {NAN, NAN}, n};

  const Column column{reinterpret_cast<const char*>(values.data()), sizeof(double)};
  const Ranking ranking = rank(worker, {column, false, classes.data(), values.size(), n});
  for (int k : {0, 1}) {
    if (std::isnan(levels[k])) continue;
    const double place = levels[k] * double(n - 1);
    const auto below = std::min(std::size_t(place), n - 1);
    const double from = values[ranking.order[below]],
                 to = values[ranking.order[std::min(below + 1, n - 1)]];
    spread.quantiles[k] = std::isinf(to) && place > double(below) ? to
                          : std::isinf(to) ? from
                                           : std::lerp(from, to, place - double(below));
  }
  return spread;
}

std::array<double, 2> bca_levels(const Worker& worker, std::span<const double> replicates,
                                 double estimate, double acceleration, double tail) {
  double twice_below = 0, defined = 0;
  worker.in_order(replicates.size(), [&](std::size_t r) {
    twice_below +=
        (replicates[r] < estimate - kRoundingError) + (replicates[r] <= estimate + kRoundingError);
    defined += !std::isnan(replicates[r]);
  });
  if (twice_below == 0 || twice_below == 2 * defined) return {NAN, NAN};
  const double bias = normal_quantile(twice_below / (2 * defined)), z = normal_quantile(tail);
  const auto level = [&](double shifted) {
    const double stretch = 1 - acceleration * shifted;
    return stretch <= 0 ? double(shifted > 0) : normal_cdf(bias + shifted / stretch);
  };
  return {level(bias + z), level(bias - z)};
}

}  // namespace rankroc
