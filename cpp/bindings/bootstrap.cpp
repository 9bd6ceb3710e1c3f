#include <cmath>

#include "bindings/bindings.hpp"
#include "kernel/resampler.hpp"

namespace rankroc::bindings {
namespace {

// `kept` is None, or an array that receives the replicates of a single vector. `streams` is
// None, or the number of each vector in a larger batch of which this is a part.
py::tuple resample(const py::tuple& sample, const Execution& execution, const py::tuple& form,
                   std::size_t replicates, bool stratified, std::uint64_t seed, double low,
                   double high, const py::object& streams, const py::object& kept) {
  const Input input = read_sample(sample);
  const Statistic statistic = read_statistic(form);
  if (replicates < 2 || !(0 <= low && high <= 1)) throw py::value_error("bad resampling plan");
  double* kept_data = nullptr;
  if (!kept.is_none()) {
    if (!py::isinstance<py::array_t<double, py::array::c_style>>(kept) || !input.shape.empty() ||
        py::len(kept) != replicates) {
      throw py::value_error("replicates are kept for one vector, in a float64 array");
    }
    kept_data = static_cast<double*>(py::reinterpret_borrow<py::array>(kept).mutable_data());
  }
  const Column numbers =
      streams.is_none() ? Column{} : checked_column(streams, input.batch.vectors);
  const std::size_t markers = input.batch.markers;
  const Fields fields(input, Fields::kSizes + 6);
  const auto run = [&](const Worker& worker, const Vector& vector) {
    if (!vector.usable) {
      worker.report_done(replicates);
      return fields.set(vector, {});
    }
    TieTable tables[2];
    double estimates[2] = {NAN, NAN};
    for (std::size_t k = 0; k < markers; ++k) {
      tables[k] = make_tie_table(worker, vector.subjects, vector.scores[k], true);
      estimates[k] =
          tables[k].visit([&](auto curve) { return evaluate(worker, statistic, curve); });
    }
    const Buffer<double> own(kept_data ? 0 : replicates);
    double* values = kept_data ? kept_data : own.data();
    auto number = Key(vector.index);
    if (numbers) read_keys(numbers, vector.index, 1, false, &number);
    bootstrap(worker, vector.subjects, {tables, markers}, statistic,
              {replicates, stratified, child_seed(seed, number)}, values);
    const Spread spread = spread_of(worker, {values, replicates}, {low, high});
    fields.set(vector, {estimates[0], estimates[1], difference_of(estimates[0], estimates[1]),
                        spread.standard_deviation, spread.quantiles[0], spread.quantiles[1]});
  };
  return fields.result(execute(execution, input.batch, {std::ref(run), replicates, true}));
}

}  // namespace

void bind_bootstrap(py::module_& module) { module.def("bootstrap", &resample); }

}  // namespace rankroc::bindings
