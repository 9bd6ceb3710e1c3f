// The tie table of one vector, and its structural components, as arrays.
#include <cmath>

#include "bindings/bindings.hpp"
#include "kernel/curve/delong.hpp"
#include "kernel/curve/operating_points.hpp"

namespace rankroc::bindings {
namespace {

const FieldNames kTieTable{"classes", "used", "groups", "points", "examples", "n_omitted", "auc"};
const FieldNames kCurvePoints{"negatives", "positives", "examples", "n_omitted"};

py::tuple tie_table(const py::tuple& sample, const Execution& execution) {
  const Input input = read_one_vector(sample);
  const Batch& batch = input.batch;
  const auto rows = py::ssize_t(batch.rows);
  py::array_t<Class> classes(rows);
  py::array_t<bool> in_use(rows);
  py::array_t<Row> groups(rows);
  bool* in_use_out = in_use.mutable_data();
  Class* classes_out = classes.mutable_data();
  Row* groups_out = groups.mutable_data();
  TieTable table;
  Buffer<Row> examples;
  std::size_t missing = 0;
  double auc = NAN;
  const auto run = [&](const Worker& worker, const Vector& vector) {
    const Subjects& subjects = vector.subjects;
    missing = subjects.missing;
    table = make_tie_table(worker, subjects, vector.scores[0], true);
    if (vector.usable) auc = area_under(worker, table);
    examples = example_rows(worker, subjects, table);
    const Column &labels = batch.subjects[kLabels].first, &mask = batch.subjects[kLabelMask].first;
    const Subjects labelled =
        read_subjects(worker, batch.rows, {labels.type, batch.positive_label}, {labels, {}, mask});
    worker.in_order(subjects.size(), [&](std::size_t row) {
      classes_out[row] = labelled.classes[row];
      const bool used = in_use_out[row] = subjects.classes[row] != kOmitted;
      groups_out[row] = used ? table.tie_group_of_row[row] : 0;
    });
  };
  const std::size_t one_class = execute(execution, input.batch, {std::ref(run), 2});
  const auto size = py::ssize_t(table.tie_groups);
  const py::array points = table.weighted_points.data()
                               ? adopt<double>(std::move(table.weighted_points), {size + 1, 2})
                               : adopt<std::uint32_t>(std::move(table.points), {size + 1, 2});
  return py::make_tuple(py::make_tuple(classes, in_use, groups, points,
                                       adopt<Row>(std::move(examples), {size}), missing, auc),
                        one_class);
}

py::tuple curve_points(const py::tuple& sample, const Execution& execution, Keep keep) {
  const Input input = read_one_vector(sample);
  KeptPoints kept;
  std::size_t missing = 0;
  const auto run = [&](const Worker& worker, const Vector& vector) {
    missing = vector.subjects.missing;
    const TieTable table = make_tie_table(worker, vector.subjects, vector.scores[0], true);
    kept = kept_points(worker, vector.subjects, table, keep);
  };
  const Analysis analysis{.run = std::ref(run), .passes = 2, .takes_light_weights = true};
  const std::size_t one_class = execute(execution, input.batch, analysis);
  const auto size = py::ssize_t(kept.count);
  return py::make_tuple(
      py::make_tuple(adopt<double>(std::move(kept.amounts[kNegative]), {size + 1}),
                     adopt<double>(std::move(kept.amounts[kPositive]), {size + 1}),
                     adopt<Row>(std::move(kept.examples), {size}), missing),
      one_class);
}

py::tuple components(const py::tuple& sample, const Execution& execution) {
  const Input input = read_one_vector(sample);
  py::array_t<double> result(py::ssize_t(input.batch.rows));
  double* out = result.mutable_data();
  const auto run = [&](const Worker& worker, const Vector& vector) {
    const TieTable table = make_tie_table(worker, vector.subjects, vector.scores[0], true);
    structural_components(worker, vector.subjects, table, out);
  };
  const std::size_t one_class = execute(execution, input.batch, {std::ref(run), 2});
  return py::make_tuple(result, one_class);
}

}  // namespace

void bind_curves(py::module_& module) {
  py::native_enum<Keep>(module, "Keep", "enum.IntEnum")
      .value("ALL", Keep::kAll)
      .value("BENDS", Keep::kBends)
      .value("NEAR_POSITIVES", Keep::kNearPositives)
      .finalize();
  export_fields(module, "TieTable", kTieTable);
  export_fields(module, "CurvePoints", kCurvePoints);
  module.def("tie_table", &tie_table);
  module.def("curve_points", &curve_points);
  module.def("components", &components);
}

}  // namespace rankroc::bindings
