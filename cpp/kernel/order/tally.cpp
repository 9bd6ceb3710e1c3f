#include "kernel/order/tally.hpp"

#include "kernel/input/class_sums.hpp"
#include "kernel/order/ranking.hpp"
#include "kernel/simd/routines.hpp"

namespace rankroc {

namespace {

Tally tally_of_table(const Worker& worker, const Subjects& subjects, const TieTable& table) {
  const std::size_t slots = 2 * table.tie_groups;
  Tally tally(slots);
  Row* examples = tally.examples.data();
  double* amounts = tally.amounts.data();
  const double* weights = subjects.weights.data();
  const Class* classes = subjects.classes.data();
  const Row* group_of_row = table.tie_group_of_row.data();
  worker.in_order(slots, [=](std::size_t slot) { amounts[slot] = 0, examples[slot] = 0; });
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
    tally.classes[entries] = Class(slot % 2);
    entries += amount > 0;
  });
  tally.entries = entries;
  return tally;
}

// Whether any order of adding the weights gives the same bits.
bool sums_are_exact(const Worker& worker, const Subjects& subjects) {
  bool whole = subjects.total_weights.of[0] + subjects.total_weights.of[1] <= 0x1p53;
  const double* weights = subjects.weights.data();
  worker.in_order(whole ? subjects.size() : 0, [&](std::size_t row) {
    const double weight = std::min(weights[row], 0x1p53);  // An omitted row's may be any size.
    whole &= weight == double(std::int64_t(weight));
  });
  return whole;
}

// Both entries of a tie group are written at every row, and kept where the group ends. A branch on
// that end could not be predicted.
template <class Weight>
Tally tally_of_ranking(const Worker& worker, const Ranking& ranking, Weight weight_of) {
  const std::size_t size = ranking.order.size();
  Tally tally(size + 1);
  ClassPair so_far{};
  const auto walk = [&](std::size_t first, std::size_t n, const Worker&) {
    static constexpr ClassPair kKept[] = {{1, 1}, {0, 0}};
    const Row* __restrict order = ranking.order.data();
    const std::uint8_t* __restrict marks = ranking.marks.data();
    Row* __restrict examples = tally.examples.data();
    Class* __restrict classes = tally.classes.data();
    double* __restrict amounts = tally.amounts.data();
    std::size_t entries = tally.entries;
    ClassPair sums = so_far;
    for (std::size_t i = first; i < first + n; ++i) {
      const std::size_t ends = marks[i] / kTieGroupEnd;
      sums += weight_of(order[i]) * kOwnClass[marks[i] & kPositive];
      for (Class c : {kNegative, kPositive}) {
        examples[entries] = order[i], classes[entries] = c, amounts[entries] = sums[c];
        entries += ends & (sums[c] > 0);
      }
      sums *= kKept[ends];
    }
    tally.entries = entries, so_far = sums;
  };
  worker.limited_to(1).each_range(size, kPassRows, walk);
  return tally;
}

}  // namespace

// Weights are added up afresh: differences of a tie table's running sums would lose small ones.
Tally make_tally(const Worker& worker, const Subjects& subjects, const Scores& scores) {
  if (const auto table = table_without_sorting(worker, subjects, scores, true))
    return tally_of_table(worker, subjects, *table);
  const Ranking ranking = rank(worker, marker_of(subjects, scores));
  const double* weights = subjects.weights.data();
  if (!weights) return tally_of_ranking(worker, ranking, [](Row) { return 1.0; });
  if (!sums_are_exact(worker, subjects)) put_ties_in_row_order(worker, subjects.classes, ranking);
  return tally_of_ranking(worker, ranking, [=](Row row) { return weights[row]; });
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
