// Rows grouped by a key.
#include "bindings/bindings.hpp"
#include "kernel/order/dense_codes.hpp"
#include "kernel/order/group_rows.hpp"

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

const FieldNames kGroupFields = sizes_and({"estimate", "examples", "n_one_class"});

// Returns each key's code, and the number of codes.
py::tuple codes_of(const py::array& keys) {
  const auto rows = std::size_t(keys.size());
  if (rows > kMaxRows) throw py::value_error("the row count is out of range");
  const Column column = checked_column(keys, rows);
  DenseCodes codes;
  execute(py::make_tuple(1, py::none()), 5.0 * double(rows), 1,
          [&](const Worker& worker) { codes = dense_codes(worker, column, rows); });
  return py::make_tuple(adopt<Row>(std::move(codes.of_row), {py::ssize_t(rows)}), codes.count);
}

py::tuple measure_by_key(const py::tuple& sample, const Execution& execution,
                         const Statistic& statistic, const py::array& keys,
                         const py::object& missing_keys) {
  Input input = read_one_vector(sample);
  Batch& batch = input.batch;
  // Sums of weights depend on the order of the rows.
  const bool stable = bool(batch.subjects[kWeights].first);
  const Segments segments = segment(execution, keys, missing_keys, batch.rows, stable);
  batch.segments = &segments;
  batch.vectors = segments.count;
  batch.rows = 1 + batch.rows / std::max<std::size_t>(1, segments.count);
  input.shape = {py::ssize_t(segments.count)};
  const Fields fields(input, kGroupFields.size() - 2);
  Buffer<Row> examples(segments.count);
  const auto run = [&](const Worker& worker, const Vector& vector) {
    examples[vector.index] = segments.order[segments.starts[vector.index]];
    fields.set(
        vector,
        {vector.usable ? evaluate(worker, statistic, vector.subjects, vector.scores[0]) : NAN});
  };
  const std::size_t one_class = execute(execution, batch, {std::ref(run), 2});
  py::list result(fields.values());
  result.append(adopt<Row>(std::move(examples), input.shape));
  result.append(one_class);
  return py::make_tuple(result, one_class);
}

}  // namespace

void bind_groups(py::module_& module) {
  module.def("unit_codes", &codes_of);
  export_fields(module, "GroupFields", kGroupFields);
  module.def("measure_by_key", &measure_by_key);
}

}  // namespace rankroc::bindings
