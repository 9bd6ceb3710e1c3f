#include "kernel/order/tally.hpp"

namespace rankroc {

Tally make_tally(const Worker& worker, const Subjects& subjects, const Scores& scores) {
  const TieTable table = make_tie_table(worker, subjects, scores, true);
  const std::size_t slots = 2 * table.tie_groups;
  Tally tally{0, Buffer<Row>(slots), Buffer<double>(slots)};
  Row* examples = tally.examples.data();
  double* amounts = tally.amounts.data();
  const double* weights = subjects.weights.data();
  const Class* classes = subjects.classes.data();
  const Row* group_of_row = table.tie_group_of_row.data();
  worker.in_order(slots, [=](std::size_t slot) { amounts[slot] = 0, examples[slot] = 0; });
  // Differences of the table's running sums would lose small weights beside large ones.
  worker.in_order(subjects.size(), [=](std::size_t row) {
    if (classes[row] == kOmitted) return;
    const std::size_t slot = 2 * std::size_t{group_of_row[row]} + classes[row];
    examples[slot] = Row(row);
    if (weights) amounts[slot] += weights[row];
  });
  std::size_t entries = 0;
  worker.in_order(slots, [&](std::size_t slot) {
    const Counts* point = table.points.data() + slot / 2;
    const double amount = weights ? amounts[slot] : point[1].of[slot % 2] - point[0].of[slot % 2];
    examples[entries] = examples[slot];
    amounts[entries] = amount;
    entries += amount > 0;
  });
  tally.entries = entries;
  return tally;
}

void copy_used(const Worker& worker, const Subjects& subjects, const Column& values, char* out) {
  const std::size_t size = size_of(values.type);
  if (subjects.used() == subjects.size() && values.stride == std::ptrdiff_t(size)) {
    return worker.each_range(subjects.size(), 8 * kPassRows,
                             [&](std::size_t first, std::size_t n, const Worker&) {
                               std::memcpy(out + first * size, values.at(first), n * size);
                             });
  }
  with_raw_type(values.type, [&]<class Raw>(Raw) {
    worker.in_order(subjects.size(), [&](std::size_t row) {
      if (subjects.classes[row] == kOmitted) return;
      std::memcpy(out, values.at(row), sizeof(Raw));
      out += sizeof(Raw);
    });
  });
}

}  // namespace rankroc
