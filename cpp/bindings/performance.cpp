// The tally of a block of simulated studies. It keeps the GIL: numpy would hand that over at each
// of some thirty brief steps, and more than four threads would then wait for each other.
#include "kernel/inference/performance.hpp"

#include "bindings/formulas.hpp"

namespace rankroc::bindings {
namespace {

using Given = std::optional<Converted>;

py::tuple performance(std::size_t studies, const Given& estimates, const Given& standard_errors,
                      const Given& lows, const Given& highs, const Given& pvalues,
                      double true_value, double alpha) {
  const auto data = [&](const Given& column) {
    if (column && std::size_t(column->size()) != studies) throw py::value_error("bad answers");
    return column ? column->data() : nullptr;
  };
  const auto fields = [](const Spread& spread) {
    return py::make_tuple(spread.n, spread.mean, spread.squares);
  };
  const Performance result = performance_of(
      {studies, data(estimates), data(standard_errors), data(lows), data(highs), data(pvalues)},
      true_value, alpha);
  return py::make_tuple(
      py::make_tuple(fields(result.estimates), fields(result.variances), fields(result.widths)),
      result.covered, result.rejected, result.failed);
}

}  // namespace

void bind_performance(py::module_& module) { module.def("performance", &performance); }

}  // namespace rankroc::bindings
