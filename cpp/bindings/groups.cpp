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

// Returns (order, starts), as in Segments.
py::tuple segments_of(const py::array& keys, const Execution& execution) {
  const py::ssize_t rows = keys.size();
  Segments segments = segment(execution, keys, py::none(), std::size_t(rows), false);
  return py::make_tuple(adopt<Row>(std::move(segments.order), {rows}),
                        adopt<Row>(std::move(segments.starts), {py::ssize_t(segments.count + 1)}));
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
  module.def("segments", &segments_of);
  module.def("measure_by_key", &measure_by_key);
}

}  // namespace rankroc::bindings
