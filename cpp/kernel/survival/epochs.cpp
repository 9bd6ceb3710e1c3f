#include "kernel/survival/epochs.hpp"

namespace rankroc {

DrawnFollowUp follow_up_to(const Worker& worker, const Timeline& timeline, std::size_t reach,
                           const Column& counted, bool frequencies) {
  const std::size_t n = timeline.size();
  const Row* time = timeline.time_of_row.data();
  const Status* status = timeline.status_of_row.data();
  const Buffer<bool> is_case(n);
  worker.in_order(
      n, [&](std::size_t row) { is_case[row] = (time[row] < reach) & (status[row] == kEvent); });
  const Column labels{reinterpret_cast<const char*>(is_case.data()), 1, Dtype::kBool};
  DrawnFollowUp result{read_subjects(worker, n, {Dtype::kBool, {}}, {labels, counted}, frequencies),
                       Buffer<Class>(n), 0, Buffer<Row>(n), Buffer<Class>(n)};
  Row epoch = 0;
  Class previous = kNegative;
  worker.in_order(n, [&](std::size_t back) {
    const Row row = timeline.order[n - 1 - back];
    const Class own = result.observed.classes[row];
    const bool within = time[row] < reach;
    const Class lost = own == kOmitted ? kOmitted : within & (status[row] == kCensored);
    result.needed[row] = own == kNegative && within ? kOmitted : own;
    result.lost[row] = lost;
    result.epoch_of_row[row] = epoch += (previous == kPositive) & (lost == kNegative);
    previous = lost == kOmitted ? previous : lost;
  });
  result.epochs = std::size_t{epoch} + 1;
  return result;
}

}  // namespace rankroc
