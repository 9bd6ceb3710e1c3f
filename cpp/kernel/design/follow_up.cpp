#include "kernel/design/follow_up.hpp"

namespace rankroc {

bool DrawnFollowUp::is_complete(const Worker& worker, const double* drawn) const {
  unsigned seen = 0;
  worker.in_order(needed.size(),
                  [&](std::size_t row) { seen |= unsigned{drawn[row] > 0} << needed[row]; });
  return (seen >> kNegative & 1) && (seen >> kPositive & 1);
}

void DrawnFollowUp::reweigh(const Worker& worker, const double* drawn, double* inverse) const {
  const Buffer<Weights> table(epochs);
  Weights* sums = table.data();
  const Row* epoch = epoch_of_row.data();
  const Class* is_lost = lost.data();
  worker.in_order(epochs, [=](std::size_t e) { sums[e] = {}; });
  worker.in_order(lost.size(),
                  [=](std::size_t row) { sums[epoch[row]].of[is_lost[row] & 1] += drawn[row]; });
  // The sums give way to the factors of the known rows and of the censored, which are 0.
  double later = 0, factor = 1;
  worker.in_order(epochs, [&](std::size_t e) {
    const double after = later + sums[e].of[0];
    later = after + sums[e].of[1];
    sums[e] = {{after > 0 ? later / after : 1, 0}};
  });
  worker.in_order(epochs, [&](std::size_t back) {
    double& own = sums[epochs - 1 - back].of[0];
    own = factor *= own;
  });
  worker.in_order(lost.size(), [=](std::size_t row) {
    inverse[row] = drawn[row] * sums[epoch[row]].of[is_lost[row] & 1];
  });
}

}  // namespace rankroc
