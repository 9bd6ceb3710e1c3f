#include "kernel/generate/pilot.hpp"

#include <algorithm>
#include <numeric>

namespace rankroc {

PilotClass::PilotClass(Row first, std::span<const double> weights)
    : first_(first), size_(double(weights.size())) {
  if (std::ranges::all_of(weights, [&](double weight) { return weight == weights[0]; })) return;
  const double mean = std::accumulate(weights.begin(), weights.end(), 0.0) / size_;
  std::vector<Row> light, heavy;
  for (Row row = 0; row < weights.size(); ++row) {
    slots_.push_back({weights[row] / mean, {row, row}});
    (slots_[row].own_share < 1 ? light : heavy).push_back(row);
  }
  // A heavy row fills up the slot of a light one, and may turn light by it.
  while (!light.empty() && !heavy.empty()) {
    Slot &filled = slots_[light.back()], &giver = slots_[heavy.back()];
    light.pop_back();
    filled.rows[1] = heavy.back();
    giver.own_share -= 1 - filled.own_share;
    if (giver.own_share < 1) {
      light.push_back(heavy.back());
      heavy.pop_back();
    }
  }
}

}  // namespace rankroc
