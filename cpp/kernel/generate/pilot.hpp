// Draws with replacement from one class of a pilot sample.
#pragma once

#include <span>
#include <vector>

#include "kernel/infra/types.hpp"

namespace rankroc {

class PilotClass {
 public:
  PilotClass() = default;
  // The rows from `first` on, with chances in proportion to their positive weights.
  PilotClass(Row first, std::span<const double> weights);

  // The row that a uniform number in [0, 1) stands for.
  Row pick(double uniform) const {
    const double place = uniform * size_;
    const Row row = Row(place);
    if (slots_.empty()) return first_ + row;
    const Slot& slot = slots_[row];
    return first_ + slot.rows[place - row >= slot.own_share];
  }

 private:
  // Walker's alias method: equal slots, each shared by its own row and one other.
  struct Slot {
    double own_share;
    Row rows[2];
  };

  Row first_ = 0;
  double size_ = 0;
  std::vector<Slot> slots_;  // Empty if the weights are equal.
};

}  // namespace rankroc
