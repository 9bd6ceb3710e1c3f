// One smooth curve, with all that its fit gives.
#include "kernel/curve/smoothing.hpp"

#include "bindings/bindings.hpp"

namespace rankroc::bindings {
namespace {

// What the chosen fit does not give is NaN, or empty.
const FieldNames kSmooth{
    "a",       "b",    "variance_a", "variance_b",  "covariance", "log_likelihood",
    "pearson", "cuts", "bandwidth",  "density_auc", "points"};

py::tuple smooth(const py::tuple& sample, const Execution& execution, const Statistic& statistic) {
  const Input input = read_one_vector(sample);
  LikelihoodFit binormal;
  DensityFit density;
  double density_auc = NAN;
  const auto run = [&](const Worker& worker, const Vector& vector) {
    if (!vector.usable) return;
    const SortedMarker marker =
        sort_marker(worker, statistic, vector.subjects, vector.scores[0], false);
    marker.table.visit([&](auto curve) {
      if (statistic.is<BinormalAuc>())
        binormal.curve = regress_probits(worker, curve, marker.smoothing);
      if (statistic.is<LikelihoodAuc>()) binormal = maximise_likelihood(worker, curve);
      if (statistic.is<DensityAuc>()) density = smooth_densities(worker, curve, marker.smoothing);
    });
    if (!density.points.empty()) density_auc = area_under(worker, Curve<double>(density.points));
  };
  const std::size_t one_class = execute(execution, input.batch, {std::ref(run), 100});
  const Doubles cuts(py::ssize_t(binormal.cuts.size()), binormal.cuts.data());
  const Doubles points({density.points.size(), std::size_t{2}},
                       reinterpret_cast<const double*>(density.points.data()));
  return py::make_tuple(
      py::make_tuple(binormal.curve.a, binormal.curve.b, binormal.variance_a, binormal.variance_b,
                     binormal.covariance, binormal.log_likelihood, binormal.pearson, cuts,
                     density.bandwidth, density_auc, points),
      one_class);
}

}  // namespace

void bind_smoothing(py::module_& module) {
  module.def("smooth", &smooth);
  export_fields(module, "SmoothFields", kSmooth);
}

}  // namespace rankroc::bindings
