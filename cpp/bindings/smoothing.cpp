// One smooth curve, with all that its fit gives.
#include "kernel/curve/smoothing.hpp"

#include "bindings/bindings.hpp"

namespace rankroc::bindings {
namespace {

// Returns ((numbers, series), one_class). For a binormal curve the numbers are a and b, and after a
// likelihood fit the rest of LikelihoodFit, with the cuts as the series. For densities they are the
// bandwidth and the area, with the points as the series.
py::tuple smooth(const py::tuple& sample, const Execution& execution, const py::tuple& form) {
  const Input input = read_one_vector(sample);
  const Statistic statistic = read_statistic(form);
  std::vector<double> numbers{NAN}, series;
  const auto run = [&](const Worker& worker, const Vector& vector) {
    if (!vector.usable) return;
    const TieTable table = table_for(worker, statistic, vector.subjects, vector.scores[0], false);
    table.visit([&](auto curve) {
      if (statistic.kind == Statistic::kBinormalAuc) {
        const Binormal fit = regress_probits(worker, curve, table);
        numbers = {fit.a, fit.b};
      } else if (statistic.kind == Statistic::kLikelihoodAuc) {
        LikelihoodFit fit = maximise_likelihood(worker, curve);
        numbers = {fit.curve.a,    fit.curve.b,        fit.variance_a, fit.variance_b,
                   fit.covariance, fit.log_likelihood, fit.pearson};
        series = std::move(fit.cuts);
      } else if (statistic.kind == Statistic::kDensityAuc) {
        const DensityFit fit = smooth_densities(worker, curve, table);
        if (std::isnan(fit.bandwidth)) return;
        numbers = {fit.bandwidth, area_under(worker, Curve<double>(fit.points))};
        for (const Weights& point : fit.points) series.insert(series.end(), point.of, point.of + 2);
      }
    });
  };
  const std::size_t one_class = execute(execution, input.batch, {std::ref(run), 100});
  return py::make_tuple(
      py::make_tuple(numbers, py::array_t<double>(py::ssize_t(series.size()), series.data())),
      one_class);
}

}  // namespace

void bind_smoothing(py::module_& module) { module.def("smooth", &smooth); }

}  // namespace rankroc::bindings
