#include "kernel/risk/risk_spread.hpp"

#include <cmath>

namespace rankroc {

RiskSpread risk_spread(const Worker& worker, const Risks& risks) {
  const Ranking ranking = risks.ranking(worker);
  const double n = double(risks.size()), share = risks.prevalence();
  const double median = risks.values[ranking.order[risks.size() / 2]];
  const auto sums = sum_rows(worker, risks.size(), [&](std::size_t place) {
    const double risk = risks.values[ranking.order[place]], gap = risk - share;
    // About the median no term is negative, so nothing cancels.
    return Sums<3>{{(2 * double(place) + 1 - n) * (risk - median), std::abs(gap), gap * gap}};
  });
  const double scale = n * share * (1 - share);
  return {sums.of[0] / (n * scale), sums.of[1] / (2 * scale), sums.of[2] / scale};
}

}  // namespace rankroc
