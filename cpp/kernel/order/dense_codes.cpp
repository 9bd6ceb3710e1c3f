#include "kernel/order/dense_codes.hpp"

#include "kernel/order/tie_table.hpp"

namespace rankroc {
namespace {

// Integers that nearly fill a range, as row numbers and codes do, need no sort.
std::optional<DenseCodes> codes_in_small_range(const Worker& worker, const Column& column,
                                               std::size_t rows) {
  if (is_floating(column.type)) return {};
  const std::uint64_t widest = std::min(2 * rows + 256, kMaxRows);
  DenseCodes codes{Buffer<Row>(rows)};
  Row* of_row = codes.of_row.data();
  // The low 32 bits of the keys are enough to tell them apart within such a range.
  KeyRange range{INT64_MAX, INT64_MIN};
  const auto width = [&] { return std::uint64_t(range.high) - std::uint64_t(range.low); };
  alignas(64) Key keys[kBlockRows];
  for (std::size_t first = 0; first < rows; first += kBlockRows) {
    if (first && first % kPassRows == 0) worker.check();
    const std::size_t n = std::min(kBlockRows, rows - first);
    const KeyRange block = read_keys(column, first, n, false, keys);
    range = {std::min(range.low, block.low), std::max(range.high, block.high)};
    if (width() >= widest) return {};
    for (std::size_t i = 0; i < n; ++i) of_row[first + i] = Row(keys[i]);
  }
  const Buffer<Row> table(width() + 1);
  Row* code_at = table.data();
  const Row low = Row(range.low);
  worker.in_order(table.size(), [=](std::size_t i) { code_at[i] = 0; });
  worker.in_order(rows, [=](std::size_t row) { code_at[Row(of_row[row] - low)] = 1; });
  worker.in_order(table.size(), [&](std::size_t i) {
    codes.count += std::exchange(code_at[i], Row(codes.count));
  });
  if (codes.count < table.size()) {
    worker.in_order(rows, [=](std::size_t row) { of_row[row] = code_at[Row(of_row[row] - low)]; });
  } else if (low != 0) {
    worker.in_order(rows, [=](std::size_t row) { of_row[row] -= low; });
  }
  return codes;
}

}  // namespace

DenseCodes dense_codes(const Worker& worker, const Column& keys, std::size_t rows) {
  if (rows == 0) return {Buffer<Row>(0)};
  if (auto codes = codes_in_small_range(worker, keys, rows)) return std::move(*codes);
  const char negative = 0;
  const Subjects subjects =
      read_subjects(worker, rows, {Dtype::kBool, {}}, {Column{&negative, 0, Dtype::kBool}});
  TieTable table = make_tie_table(worker, subjects, {keys, false}, true);
  return {std::move(table.tie_group_of_row), table.tie_groups};
}

}  // namespace rankroc
