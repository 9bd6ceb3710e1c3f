#include "bindings/bindings.hpp"
#include "bindings/concordance.hpp"
#include "bindings/concordance_bootstrap.hpp"
#include "bindings/formulas.hpp"
#include "bindings/horizons.hpp"
#include "bindings/pooled_squares.hpp"
#include "bindings/smooth_calibration.hpp"
#include "bindings/streams.hpp"
#include "bindings/texts.hpp"
#include "bindings/timeline.hpp"

PYBIND11_MODULE(_core, module, pybind11::mod_gil_not_used()) {
  using namespace rankroc::bindings;
  module.doc() = "The compiled kernel of rankroc. Not a public interface.";
  module.attr("FIELDS") = py::dict();
  bind_config(module);
  bind_records(module);
  bind_scalars(module);
  bind_formulas(module);
  bind_performance(module);
  bind_sample(module);
  bind_options(module);
  bind_lists(module);
  bind_texts(module);
  bind_measures(module);
  bind_delong(module);
  bind_bootstrap(module);
  bind_generators(module);
  bind_groups(module);
  bind_points(module);
  bind_smoothing(module);
  bind_curves(module);
  bind_streams(module);
  bind_risks(module);
  bind_smooth_calibration(module);
  bind_regression(module);
  bind_features(module);
  bind_timeline(module);
  bind_horizons(module);
  bind_pooled_squares(module);
  bind_concordance(module);
  bind_concordance_bootstrap(module);
}
