// The smooth calibration curve.
#include "bindings/smooth_calibration.hpp"

#include "kernel/risk/smooth_calibration.hpp"

namespace rankroc::bindings {
namespace {

// The members of SmoothCalibration.
const FieldNames kSplineFit{
    "knots",   "coefficients", "inverse_information", "lowest", "highest", "ici", "e50", "e90",
    "largest", "histogram"};

// The result has the batch's axes first in each field. One vector's numbers are floats.
py::tuple fit_curves(const py::tuple& sample, const Execution& execution) {
  const Input input = read_sample(sample);
  Buffer<SmoothCalibration> curves(input.batch.vectors);
  const auto run = [&](const Worker& worker, const Vector& vector) {
    const Subjects& subjects = vector.subjects;
    const bool propagated = subjects.missing && input.batch.nan_policy == NanPolicy::kPropagate;
    if (propagated || subjects.used() == 0) return void(curves[vector.index] = {});
    const Risks risks(worker, subjects, vector.scores[0].column);
    curves[vector.index] = smooth_calibration(worker, risks, nullptr, subjects.frequencies);
  };
  execute(execution, input.batch, {std::ref(run), 40});
  const auto field = [&](std::size_t offset, std::vector<py::ssize_t> shape = {}) -> py::object {
    const auto of_vector = [&](std::size_t k) {
      return reinterpret_cast<const double*>(reinterpret_cast<const char*>(&curves[k]) + offset);
    };
    std::size_t size = 1;
    for (const py::ssize_t length : shape) size *= std::size_t(length);
    shape.insert(shape.begin(), input.shape.begin(), input.shape.end());
    if (shape.empty()) return py::float_(*of_vector(0));
    Doubles values(std::move(shape));
    double* next = values.mutable_data();
    for (std::size_t k = 0; k < curves.size(); ++k) next = std::copy_n(of_vector(k), size, next);
    return values;
  };
  using Curve = SmoothCalibration;
  const py::tuple fields = py::make_tuple(
      field(offsetof(Curve, spline), {kMostKnots}),
      field(offsetof(Curve, coefficients), {kMostKnots}),
      field(offsetof(Curve, inverse_information), {kMostKnots, kMostKnots}),
      field(offsetof(Curve, lowest)), field(offsetof(Curve, highest)), field(offsetof(Curve, ici)),
      field(offsetof(Curve, e50)), field(offsetof(Curve, e90)), field(offsetof(Curve, largest)),
      field(offsetof(Curve, histogram), {2, kHistogramBars}));
  return py::make_tuple(fields, 0);
}

// From knots (..., kMostKnots) and risks (..., n), the terms (..., kMostKnots, n).
Doubles spline_terms(const Execution& execution, const Doubles& knots, const Doubles& risks) {
  const py::ssize_t axes = risks.ndim() - 1;
  if (axes < 0 || knots.ndim() != risks.ndim() || knots.shape(axes) != kMostKnots ||
      !std::equal(risks.shape(), risks.shape() + axes, knots.shape())) {
    throw py::value_error("expected knots for each vector of risks");
  }
  const std::size_t n = std::size_t(risks.shape(axes)), vectors = knots.size() / kMostKnots;
  std::vector<py::ssize_t> shape(risks.shape(), risks.shape() + axes + 1);
  shape.insert(shape.end() - 1, kMostKnots);
  Doubles terms(std::move(shape));
  const auto write = [n, all_knots = knots.data(), all_risks = risks.data(),
                      out = terms.mutable_data()](std::size_t k, const Worker& task) {
    Spline spline;
    std::copy_n(all_knots + k * kMostKnots, kMostKnots, spline.knots);
    terms_at_risks(task, spline, all_risks + k * n, n, out + k * kMostKnots * n);
  };
  execute(execution, double(terms.size()), 1,
          [&](const Worker& worker) { worker.each(vectors, write); });
  return terms;
}

}  // namespace

void bind_smooth_calibration(py::module_& module) {
  export_fields(module, "SplineFit", kSplineFit);
  module.def("smooth_calibration", &fit_curves);
  module.def("spline_terms", &spline_terms);
}

}  // namespace rankroc::bindings
