// Statistics and criteria, as objects that Python makes once and passes in.
#include "bindings/bindings.hpp"
#include "kernel/curve/operating_points.hpp"

namespace rankroc::bindings {
namespace {

double checked_rate(double rate) {
  if (!is_rate(rate)) throw py::value_error("bad rate");
  return rate;
}

template <class Kind>
Statistic without_options() {
  return {Kind{}};
}

Statistic partial_auc(bool over_tpr, double low, double high, bool standardize) {
  return {PartialAuc{over_tpr ? kPositive : kNegative, checked_rate(low), checked_rate(high),
                     standardize}};
}

Statistic sensitivity_at(double specificity) { return {SensitivityAt{checked_rate(specificity)}}; }

Statistic specificity_at(double sensitivity) { return {SpecificityAt{checked_rate(sensitivity)}}; }

Statistic call_ratio(std::array<double, 4> numerator, std::array<double, 4> denominator,
                     bool of_rates, bool of_products) {
  return {CallRatio{numerator, denominator, of_rates, of_products}};
}

Criterion make_criterion(double false_positive_cost, double miss_cost, bool of_rates, bool squared,
                         bool per_true_positive) {
  if (!is_rate(false_positive_cost) || !is_rate(miss_cost)) throw py::value_error("bad costs");
  return {{{false_positive_cost, miss_cost}}, of_rates, squared, per_true_positive};
}

}  // namespace

void bind_options(py::module_& module) {
  using py::arg;
  py::class_<Statistic>(module, "Statistic", plain_metaclass())
      .def_static("auc", &without_options<Auc>)
      .def_static("partial_auc", &partial_auc, py::kw_only(), arg("over_tpr"), arg("low"),
                  arg("high"), arg("standardize"))
      .def_static("average_precision", &without_options<AveragePrecision>)
      .def_static("sensitivity_at", &sensitivity_at, arg("specificity"))
      .def_static("specificity_at", &specificity_at, arg("sensitivity"))
      .def_static("call_ratio", &call_ratio, py::kw_only(), arg("numerator"), arg("denominator"),
                  arg("of_rates"), arg("of_products") = false)
      .def_static("brier_score", &without_options<BrierScore>)
      .def_static("binormal_auc", &without_options<BinormalAuc>)
      .def_static("likelihood_auc", &without_options<LikelihoodAuc>)
      .def_static("density_auc", &without_options<DensityAuc>);
  py::class_<Criterion>(module, "Criterion", plain_metaclass())
      .def(py::init(&make_criterion), py::kw_only(), arg("false_positive_cost"), arg("miss_cost"),
           arg("of_rates"), arg("squared"), arg("per_true_positive") = false)
      .def_readonly("of_rates", &Criterion::of_rates);
}

}  // namespace rankroc::bindings
