// A censored outcome at its horizons: labels, inverse weights, and their term in any influence.
#include "bindings/horizons.hpp"

#include "kernel/survival/horizon_sizes.hpp"

namespace rankroc::bindings {
namespace {

using Reaches = std::vector<std::size_t>;

const FieldNames kHorizonSizes{"n_cases",       "n_controls",  "n_censored",    "kish_cases",
                               "kish_controls", "heavy_cases", "heavy_controls"};

void check_reaches(const Timeline& timeline, const Reaches& reaches) {
  if (reaches.empty() || std::ranges::max(reaches) > timeline.times) {
    throw py::value_error("a reach is out of range");
  }
}

// How many vectors of one number for each row an array holds.
std::size_t vectors_in(const Doubles& array, const Timeline& timeline) {
  if (array.ndim() == 0 || std::size_t(array.shape(array.ndim() - 1)) != timeline.size()) {
    throw py::value_error("expected a number for each row");
  }
  return std::size_t(array.size()) / timeline.size();
}

void mark_cases(const Worker& worker, const Timeline& timeline, std::size_t reach, bool* cases) {
  worker.each_range(timeline.size(), kPassRows,
                    [&](std::size_t first, std::size_t n, const Worker&) {
                      const Row* __restrict time = timeline.time_of_row.data();
                      const Status* __restrict status = timeline.status_of_row.data();
                      bool* __restrict out = cases;
                      const Row limit = Row(reach);
                      for (std::size_t row = first; row < first + n; ++row) {
                        out[row] = (time[row] < limit) & (status[row] == kEvent);
                      }
                    });
}

// Returns who is a case (horizons, rows), the weights W (horizons, vectors, rows), and the fields
// of kHorizonSizes (fields, horizons, vectors). `counted` has each vector's own weights.
py::tuple at_horizons(const Execution& execution, const Timeline& timeline, const Reaches& reaches,
                      const std::optional<Doubles>& counted, bool frequencies) {
  check_reaches(timeline, reaches);
  const std::size_t n = timeline.size(), horizons = reaches.size();
  const std::size_t vectors = counted ? vectors_in(*counted, timeline) : 1;
  const double* all_weights = counted ? counted->data() : nullptr;
  py::array_t<bool> cases({horizons, n});
  Doubles inverse({horizons, vectors, n}), table({kHorizonSizes.size(), horizons, vectors});
  bool* is_case = cases.mutable_data();
  double *all_inverse = inverse.mutable_data(), *fields = table.mutable_data();
  const auto of_vector = [&](std::size_t vector, const Worker& worker) {
    const double* weights = all_weights ? all_weights + vector * n : nullptr;
    const Censoring censoring(worker, timeline, weights);
    std::vector<HorizonSizes> sizes(horizons);
    horizon_sizes(worker, timeline, censoring, weights, frequencies, reaches, sizes.data());
    for (std::size_t k = 0; k < horizons; ++k) {
      double* own = all_inverse + (k * vectors + vector) * n;
      censoring.inverse_weights(worker, reaches[k], own);
      // With nobody followed so long, those with a competing event cannot stand for the controls.
      if (censoring.from(reaches[k]) == 0) {
        worker.in_order(n, [&](std::size_t row) { own[row] *= is_case[k * n + row]; });
      }
      const auto& [subjects, censored, kish, heavy] = sizes[k];
      double* field = fields + k * vectors + vector;
      for (const double value :
           {subjects.of[kPositive], subjects.of[kNegative], censored, kish.of[kPositive],
            kish.of[kNegative], heavy.of[kPositive], heavy.of[kNegative]}) {
        *std::exchange(field, field + horizons * vectors) = value;
      }
    }
  };
  execute(execution, double(n * vectors * (3 + horizons)), 1, [&](const Worker& worker) {
    for (std::size_t k = 0; k < horizons; ++k) {
      mark_cases(worker, timeline, reaches[k], is_case + k * n);
    }
    worker.each(vectors, of_vector);
  });
  return py::make_tuple(cases, inverse, table);
}

// Adds the term for G, in place, to each vector of influences that took the weights W as known.
void add_censoring_term(const Execution& execution, const Timeline& timeline, std::size_t reach,
                        const std::optional<Doubles>& counted, Doubles influences) {
  check_reaches(timeline, {reach});
  if (counted && vectors_in(*counted, timeline) != 1) throw py::value_error("expected one vector");
  const std::size_t n = timeline.size(), vectors = vectors_in(influences, timeline);
  const double* weights = counted ? counted->data() : nullptr;
  double* values = influences.mutable_data();
  execute(execution, 3.0 * double(n * (1 + vectors)), 1, [&](const Worker& worker) {
    const Censoring censoring(worker, timeline, weights);
    worker.limited_to(n * vectors / kPassRows)
        .each(vectors, [&](std::size_t k, const Worker& task) {
          censoring.add_term(task, reach, values + k * n, values + k * n);
        });
  });
}

}  // namespace

void bind_horizons(py::module_& module) {
  export_fields(module, "HorizonSizes", kHorizonSizes);
  module.def("at_horizons", &at_horizons);
  module.def("add_censoring_term", &add_censoring_term, py::arg(), py::arg(), py::arg(), py::arg(),
             py::arg().noconvert());
}

}  // namespace rankroc::bindings
