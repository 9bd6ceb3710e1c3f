// Calibration, and the spread of risks.
#include "bindings/bindings.hpp"
#include "bindings/smooth_calibration.hpp"
#include "kernel/risk/calibration.hpp"
#include "kernel/risk/risk_bins.hpp"
#include "kernel/risk/risk_spread.hpp"

namespace rankroc::bindings {
namespace {

const FieldNames kRiskSpread = sizes_and({"gini", "pietra", "scaled_brier"});
const FieldNames kCalibration =
    sizes_and({"obstacle",           "expected",          "brier",
               "brier_excess",       "excess_variance",   "shift",
               "shift_variance",     "intercept",         "slope",
               "intercept_variance", "slope_variance",    "joint_wald",
               "given_deviance",     "shifted_deviance",  "fitted_deviance",
               "certain_positives",  "certain_negatives", "certain_failed",
               "observed",           "squared_risks",     "fourth_power_errors"});
const FieldNames kRiskBin{"size", "weight", "positives", "expected", "largest"};

py::tuple measure_risk_spread(const py::tuple& sample, const Execution& execution) {
  const Input input = read_sample(sample);
  const Fields fields(input, kRiskSpread.size());
  const auto run = [&](const Worker& worker, const Vector& vector) {
    if (!vector.usable) return fields.set(vector, {});
    const RiskSpread measures =
        risk_spread(worker, {worker, vector.subjects, vector.scores[0].column});
    fields.set(vector, {measures.gini, measures.pietra, measures.scaled_brier});
  };
  return fields.result(execute(execution, input.batch, {std::ref(run), 3}));
}

// The result is (fields, bins, smooth curves or None), with the fields of kRiskBin along the last
// axis of the bins. There are `count` bins of about equal weight, unless `cuts` lie between them.
// `subjects` has the four numbers of a SubjectCounts for each vector.
py::tuple calibration(const py::tuple& sample, const Execution& execution, std::uint16_t count,
                      const std::optional<std::vector<double>>& cuts, bool smooth,
                      const std::optional<Doubles>& subjects) {
  if (count == 0 || (cuts && cuts->size() + 1 != count))
    throw py::value_error("expected a bin, and one more for each cut");
  const Input input = read_sample(sample);
  if (subjects && std::size_t(subjects->size()) != 4 * input.batch.vectors)
    throw py::value_error("expected four counts for each vector");
  const double* counts = subjects ? subjects->data() : nullptr;
  const auto counted = [counts](std::size_t index) -> std::optional<SubjectCounts> {
    if (!counts) return {};
    const double* own = counts + 4 * index;
    return SubjectCounts{{{own[0], own[1]}}, {{own[2], own[3]}}};
  };
  const Fields fields(input, kCalibration.size());
  Buffer<RiskBin> bins(input.batch.vectors * count);
  const Buffer<SmoothCalibration> curves(smooth ? input.batch.vectors : 0);
  const auto run = [&](const Worker& worker, const Vector& vector) {
    RiskBin* own = bins.data() + vector.index * count;
    // One class is enough for all but the fits.
    const bool propagated =
        vector.subjects.missing && input.batch.nan_policy == NanPolicy::kPropagate;
    if (propagated || vector.subjects.used() == 0) {
      std::fill_n(own, count, RiskBin{});
      if (smooth) curves[vector.index] = {};
      return fields.set(vector, {});
    }
    const Risks risks(worker, vector.subjects, vector.scores[0].column);
    cuts ? bin_risks_at(worker, risks, *cuts, own) : bin_risks(worker, risks, count, own);
    if (smooth) curves[vector.index] = smooth_calibration(worker, risks, counted(vector.index));
    const Calibration c = calibrate(worker, risks);
    fields.set(vector, {double(c.obstacle),
                        c.expected,
                        c.brier,
                        c.spiegelhalter,
                        c.spiegelhalter_variance,
                        c.shift,
                        c.shift_variance,
                        c.intercept,
                        c.slope,
                        c.intercept_variance,
                        c.slope_variance,
                        c.wald,
                        c.deviances[0],
                        c.deviances[1],
                        c.deviances[2],
                        c.certain.of[kPositive],
                        c.certain.of[kNegative],
                        c.certain_failed,
                        risks.totals.of[kPositive],
                        c.squared_risks,
                        c.fourth_power_errors});
  };
  execute(execution, input.batch, {std::ref(run), smooth ? 50u : 25u});
  std::vector<py::ssize_t> shape = input.shape;
  shape.insert(shape.end(), {count, sizeof(RiskBin) / sizeof(double)});
  const py::object splines = smooth ? py::object(spline_fit_fields(input, curves)) : py::none();
  return py::make_tuple(
      py::make_tuple(fields.values(), adopt<double>(std::move(bins), shape), splines), 0);
}

}  // namespace

void bind_risks(py::module_& module) {
  py::native_enum<Calibration::Obstacle>(module, "Obstacle", "enum.IntEnum")
      .value("NONE", Calibration::kNone)
      .value("ONE_CLASS", Calibration::kOneClass)
      .value("CONSTANT", Calibration::kConstant)
      .value("SEPARATED", Calibration::kSeparated)
      .value("NOT_CONVERGED", Calibration::kNotConverged)
      .finalize();
  export_fields(module, "RiskSpreadFields", kRiskSpread);
  export_fields(module, "CalibrationFields", kCalibration);
  export_fields(module, "RiskBins", kRiskBin);
  module.def("risk_spread", &measure_risk_spread);
  module.def("calibration", &calibration);
}

}  // namespace rankroc::bindings
