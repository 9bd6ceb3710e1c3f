#include "kernel/risk/risk_spread.hpp"

#include <cmath>

namespace rankroc {

RiskSpread risk_spread(const Worker& worker, const Risks& risks) {
  const Ranking ranking = risks.ranking(worker);
  const Buffer<double> cumulative = risks.cumulative_weights(worker, ranking);
  const double* before = cumulative.data();
  const double n = risks.total_weight(), share = risks.prevalence();
  const std::size_t middle =
      before ? std::upper_bound(before, before + risks.size(), n / 2) - before - 1
             : risks.size() / 2;
  const double median = risks.values[ranking.order[middle]];
  const auto sums = sum_rows(worker, risks.size(), [&](std::size_t place) {
    const Row row = ranking.order[place];
    const double risk = risks.values[row], gap = risk - share, weight = risks.weight(row);
    const double below_less_above = 2 * (before ? before[place] : double(place)) + weight - n;
    // About the median no term is negative, so nothing cancels.
    return Sums<3>{
        {weight * below_less_above * (risk - median), weight * std::abs(gap), weight * gap * gap}};
  });
  const double scale = share * risks.totals.of[kNegative];
  return {sums.of[0] / (n * scale), sums.of[1] / (2 * scale), sums.of[2] / scale};
}

}  // namespace rankroc
