#include "kernel/resampling/replicate_summary.hpp"

#include "kernel/curve/statistics.hpp"
#include "kernel/order/ranking.hpp"

namespace rankroc {

ReplicateSummary summarise_replicates(const Worker& worker, std::span<const double> values,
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
  ReplicateSummary summary{deviation < kRoundingError ? 0 : deviation, {NAN, NAN}, n};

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
