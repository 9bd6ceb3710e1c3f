#include "kernel/delong.hpp"

#include "bindings/bindings.hpp"

namespace rankroc::bindings {
namespace {

py::tuple variance(const py::tuple& sample, const Execution& execution) {
  const Input input = read_sample(sample);
  const Fields fields(input, Fields::kSizes + 6);
  const auto run = [&](const Worker& worker, const Vector& vector) {
    if (!vector.usable) return fields.set(vector, {});
    const Weights effective = effective_sizes(worker, vector.subjects);
    const AucVariance found = delong(worker, vector.subjects, vector.scores[0]);
    fields.set(vector, {found.auc, found.variance.of[kPositive], found.variance.of[kNegative],
                        found.null_variance, effective.of[kPositive], effective.of[kNegative]});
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
  module.def("delong", &variance);
  module.def("paired_delong", &paired);
}

}  // namespace rankroc::bindings
