#include "kernel/curve/delong.hpp"

#include "bindings/bindings.hpp"

namespace rankroc::bindings {
namespace {

void set_variance(const Worker& worker, const Fields& fields, const Vector& vector,
                  const AucVariance& found) {
  const Weights effective = effective_sizes(worker, vector.subjects);
  fields.set(vector, {found.auc, found.variance.of[kPositive], found.variance.of[kNegative],
                      found.null_variance, effective.of[kPositive], effective.of[kNegative]});
}
constexpr std::size_t kVarianceFields = Fields::kSizes + 6;

template <bool WithTies>
py::tuple variance(const py::tuple& sample, const Execution& execution) {
  const Input input = read_sample(sample);
  const Fields fields(input, kVarianceFields + 3 * WithTies);
  const auto run = [&](const Worker& worker, const Vector& vector) {
    if (!vector.usable) return fields.set(vector, {});
    const bool weighted = vector.subjects.weights.data();
    const TieTable table = make_tie_table(worker, vector.subjects, vector.scores[0], weighted);
    set_variance(worker, fields, vector, delong(worker, vector.subjects, table));
    if constexpr (WithTies) {
      std::size_t field = kVarianceFields;
      for (const double sum : tie_sums(worker, table)) fields.set(vector.index, field++, sum);
    }
  };
  return fields.result(execute(execution, input.batch, {std::ref(run), 2}));
}

// From one sort: the fields of variance(); then the most accurate point's accuracy, FPR, TPR and a
// row with its threshold (-1 for the origin). Each vector's influences go to a row of `matrix`.
py::tuple profile(const py::tuple& sample, const Execution& execution, bool independent,
                  py::array matrix) {
  const Input input = read_sample(sample);
  const std::size_t rows = input.batch.rows;
  if (!py::isinstance<py::array_t<double, py::array::c_style>>(matrix) ||
      std::size_t(matrix.size()) != input.batch.vectors * rows) {
    throw py::value_error("expected a float64 array with a row for each vector");
  }
  auto* out = static_cast<double*>(matrix.mutable_data());
  const Fields fields(input, kVarianceFields + 4);
  const auto run = [&](const Worker& worker, const Vector& vector) {
    const Subjects& subjects = vector.subjects;
    double* values = out + vector.index * rows;
    if (!vector.usable) {
      worker.in_order(rows, [=](std::size_t row) { values[row] = NAN; });
      return fields.set(vector, {});
    }
    const TieTable table = make_tie_table(worker, subjects, vector.scores[0], true);
    const AucVariance found = delong(worker, subjects, table);
    set_variance(worker, fields, vector, found);
    influences(worker, subjects, table, found.auc, independent, values);
    table.visit([&](auto curve) {
      const auto best = best_points(worker, curve, {});
      const std::size_t point =
          best[best[0] == 0 && best.size() > 1];  // An observed score if one will do.
      const double n = curve.back().of[kNegative], m = curve.back().of[kPositive];
      const double fp = curve[point].of[kNegative], tp = curve[point].of[kPositive];
      std::size_t row = 0;
      while (point && row + 1 < rows &&
             (subjects.classes[row] == kOmitted || table.group_of_row[row] != point - 1))
        ++row;
      std::size_t field = kVarianceFields;
      for (double value : {(tp + (n - fp)) / (m + n), fp / n, tp / m, point ? double(row) : -1})
        fields.set(vector.index, field++, value);
    });
  };
  return fields.result(execute(execution, input.batch, {std::ref(run), 2}));
}

py::tuple paired(const py::tuple& sample, const Execution& execution) {
  const Input input = read_sample(sample);
  if (input.batch.markers != 2) throw py::value_error("a paired test needs two markers");
  const Fields fields(input, Fields::kSizes + 4);
  const auto run = [&](const Worker& worker, const Vector& vector) {
    if (!vector.usable) return fields.set(vector, {});
    const PairedAucs found = paired_delong(worker, vector.subjects, vector.scores);
    fields.set(vector, {found.auc[0], found.auc[1], found.difference,
                        found.variance.of[kPositive] + found.variance.of[kNegative]});
  };
  return fields.result(execute(execution, input.batch, {std::ref(run), 2}));
}

}  // namespace

void bind_delong(py::module_& module) {
  module.def("delong", &variance<false>);
  module.def("delong_with_ties", &variance<true>);
  module.def("profile", &profile);
  module.def("paired_delong", &paired);
}

}  // namespace rankroc::bindings
