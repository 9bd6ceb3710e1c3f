// The smooth calibration curve.
#include "bindings/smooth_calibration.hpp"

#include "kernel/risk/spline_band.hpp"

namespace rankroc::bindings {
namespace {

// The members of SmoothCalibration.
const FieldNames kSplineFit{"knots", "coefficients", "inverse_information",
                            "range", "ici",          "e50",
                            "e90",   "largest",      "histogram"};
constexpr std::size_t kCurvePoints = 101, kMatrix = kMostKnots * kMostKnots;

std::size_t count_splines(const Doubles& knots) {
  if (knots.ndim() == 0 || knots.shape(knots.ndim() - 1) != kMostKnots)
    throw py::value_error("expected five knots for each spline");
  return std::size_t(knots.size()) / kMostKnots;
}

Spline spline_of(const double* knots, std::size_t vector) {
  Spline spline;
  std::copy_n(knots + vector * kMostKnots, kMostKnots, spline.knots);
  return spline;
}

// The risks, the curve and its two limits, as (4, ..., n). All vectors share any risks given.
Doubles spline_band(const Execution& execution, const Doubles& knots, const Doubles& coefficients,
                    const Doubles& ranges, const Doubles& covariances, const Doubles& quantiles,
                    const std::optional<Doubles>& risks) {
  const std::size_t vectors = count_splines(knots);
  const std::size_t matrices = vectors ? std::size_t(covariances.size()) / (vectors * kMatrix) : 0;
  if (coefficients.size() != knots.size() || std::size_t(ranges.size()) != 2 * vectors ||
      std::size_t(quantiles.size()) != vectors) {
    throw py::value_error("expected a whole fit for each spline");
  }
  const std::size_t n = risks ? std::size_t(risks->size()) : kCurvePoints;
  std::vector<py::ssize_t> shape{4};
  shape.insert(shape.end(), knots.shape(), knots.shape() + knots.ndim());
  shape.back() = py::ssize_t(n);
  Doubles band(std::move(shape));
  const auto write = [&, out = band.mutable_data()](std::size_t k, const Worker& task) {
    const FittedSpline fit{spline_of(knots.data(), k),
                           coefficients.data() + k * kMostKnots,
                           ranges.data() + 2 * k,
                           covariances.data() + k * matrices * kMatrix,
                           matrices,
                           quantiles.data()[k]};
    double* own = out + k * n;
    risks ? void(std::copy_n(risks->data(), n, own)) : risks_across(fit.range, n, own);
    band_at_risks(task, fit, own, n, own + vectors * n, vectors * n);
  };
  execute(execution, 5 * double(band.size()), 1,
          [&](const Worker& worker) { worker.each(vectors, write); });
  return band;
}

}  // namespace

py::tuple spline_fit_fields(const Input& input, const Buffer<SmoothCalibration>& curves) {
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
  return py::make_tuple(field(offsetof(Curve, spline), {kMostKnots}),
                        field(offsetof(Curve, coefficients), {kMostKnots}),
                        field(offsetof(Curve, inverse_information), {1, kMostKnots, kMostKnots}),
                        field(offsetof(Curve, range), {2}), field(offsetof(Curve, ici)),
                        field(offsetof(Curve, e50)), field(offsetof(Curve, e90)),
                        field(offsetof(Curve, largest)),
                        field(offsetof(Curve, histogram), {2, kHistogramBars}));
}

void bind_smooth_calibration(py::module_& module) {
  export_fields(module, "SplineFit", kSplineFit);
  module.def("spline_band", &spline_band);
}

}  // namespace rankroc::bindings
