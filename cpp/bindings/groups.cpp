// Rows grouped by a key.
#include "bindings/bindings.hpp"

namespace rankroc::bindings {
namespace {

Segments segment(const Execution& execution, const py::array& keys, const py::object& missing,
                 std::size_t rows, bool stable) {
  if (rows > kMaxRows) throw py::value_error("the row count is out of range");
  const Column column = checked_column(keys, rows);
  const Column mask = missing.is_none() ? Column{} : checked_column(missing, rows);
  Segments segments;
  execute(execution, 5.0 * double(rows), 1, [&](const Worker& worker) {
    segments = segment_rows(worker.limited_to(rows / kPassRows), column, mask, rows, stable);
  });
  return segments;
}

// Numbers the distinct keys from 0, ascending.
py::array codes_of(const py::array& keys, const Execution& execution) {
  const auto rows = std::size_t(keys.size());
  if (rows > kMaxRows) throw py::value_error("the row count is out of range");
  const Column column = checked_column(keys, rows);
  Buffer<std::int64_t> codes(rows);
  execute(execution, 5.0 * double(rows), 1, [&](const Worker& all) {
    const Worker worker = all.limited_to(rows / (kPassRows / 2));
    const char negative = 0;
    const Subjects subjects =
        read_subjects(worker, rows, {Dtype::kBool, {}}, {Column{&negative, 0, Dtype::kBool}});
    const TieTable table = make_tie_table(worker, subjects, {column, false}, true);
    worker.each_range(rows, kPassRows, [&](std::size_t first, std::size_t n, const Worker&) {
      std::copy_n(table.group_of_row.data() + first, n, codes.data() + first);
    });
  });
  return adopt<std::int64_t>(std::move(codes), {py::ssize_t(rows)});
}

// Returns ((a row of each segment, fields), one_class).
py::tuple measure_by_key(const py::tuple& sample, const Execution& execution, const py::tuple& form,
                         const py::array& keys, const py::object& missing_keys) {
  Input input = read_one_vector(sample);
  Batch& batch = input.batch;
  const Statistic statistic = read_statistic(form);
  // Sums of weights depend on the order of the rows.
  const bool stable = bool(batch.subjects[kWeights].first);
  const Segments segments = segment(execution, keys, missing_keys, batch.rows, stable);
  batch.segments = &segments;
  batch.vectors = segments.count;
  batch.rows = 1 + batch.rows / std::max<std::size_t>(1, segments.count);
  input.shape = {py::ssize_t(segments.count)};
  const Fields fields(input, Fields::kSizes + 1);
  Buffer<Row> examples(segments.count);
  const auto run = [&](const Worker& worker, const Vector& vector) {
    examples[vector.index] = segments.order[segments.starts[vector.index]];
    fields.set(
        vector,
        {vector.usable ? evaluate(worker, statistic, vector.subjects, vector.scores[0]) : NAN});
  };
  const std::size_t one_class = execute(execution, batch, {std::ref(run), 2});
  return py::make_tuple(
      py::make_tuple(adopt<Row>(std::move(examples), input.shape), fields.result(0)[0]), one_class);
}

}  // namespace

void bind_groups(py::module_& module) {
  module.def("codes", &codes_of);
  module.def("measure_by_key", &measure_by_key);
}

}  // namespace rankroc::bindings
