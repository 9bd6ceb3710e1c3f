#include "kernel/resampling/replicate_summary.hpp"

#include "kernel/curve/statistics.hpp"
#include "kernel/order/ranking.hpp"

namespace rankroc {

double standard_error_of(const Worker& worker, std::span<const double> values) {
  std::size_t n = 0;
  double first = NAN, sum = 0, squares = 0;
  worker.in_order(values.size(), [&](std::size_t i) {
    if (std::isnan(values[i])) return;
    if (n++ == 0) first = values[i];
    sum += values[i] - first;
  });
  if (n < 2) return NAN;
  const double mean = first + sum / double(n);
  worker.in_order(values.size(), [&](std::size_t i) {
    if (!std::isnan(values[i])) squares += (values[i] - mean) * (values[i] - mean);
  });
  const double deviation = std::sqrt(squares / double(n - 1));
  return deviation < kRoundingError ? 0 : deviation;
}

ReplicateSummary summarise_replicates(const Worker& worker, std::span<const double> values,
                                      std::array<double, 2> levels) {
  const Buffer<Class> classes(values.size());
  std::size_t n = 0;
  worker.in_order(values.size(), [&](std::size_t i) {
    classes[i] = std::isnan(values[i]) ? kOmitted : kNegative;
    n += classes[i] != kOmitted;
  });
  if (n < 2) return {NAN, {NAN, NAN}};
  ReplicateSummary summary{standard_error_of(worker, values), {NAN, NAN}, n};
  if (levels == std::array{0.0, 1.0}) return summary;  // No limits are wanted.

  const Column column{reinterpret_cast<const char*>(values.data()), sizeof(double)};
  const Ranking ranking = rank(worker, {column, false, classes.data(), values.size(), n});
  for (int k : {0, 1}) {
    if (std::isnan(levels[k])) continue;
    const double place = levels[k] * double(n - 1);
    const auto below = std::min(std::size_t(place), n - 1);
    const double from = values[ranking.order[below]],
                 to = values[ranking.order[std::min(below + 1, n - 1)]];
    summary.quantiles[k] = std::isinf(to) && place > double(below) ? to
                           : std::isinf(to) ? from
                                            : std::lerp(from, to, place - double(below));
  }
  return summary;
}

}  // namespace rankroc
