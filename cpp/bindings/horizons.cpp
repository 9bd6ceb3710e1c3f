// A censored outcome at its horizons: labels, inverse weights, and their term in any influence.
#include "bindings/horizons.hpp"

#include "kernel/survival/horizon_aucs.hpp"
#include "kernel/survival/horizon_means.hpp"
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
    const auto shared = censoring_of(worker, timeline, weights, false);
    const Censoring& censoring = *shared;
    censoring.inverse_weights(worker, reaches, all_inverse + vector * n, vectors * n);
    std::vector<HorizonSizes> sizes(horizons);
    horizon_sizes(worker, timeline, censoring, weights, frequencies, reaches, sizes.data());
    for (std::size_t k = 0; k < horizons; ++k) {
      double* own = all_inverse + (k * vectors + vector) * n;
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

// Each horizon has an equal run of the vectors of `values`. Returns the fields of HorizonMean, as
// (fields, vectors).
Doubles horizon_means(const Execution& execution, const Timeline& timeline, const Reaches& reaches,
                      const std::optional<Doubles>& counted, bool frequencies,
                      const Doubles& values) {
  check_reaches(timeline, reaches);
  if (counted && vectors_in(*counted, timeline) != 1) throw py::value_error("expected one vector");
  const std::size_t n = timeline.size(), vectors = vectors_in(values, timeline);
  if (vectors % reaches.size()) throw py::value_error("expected as many vectors at each horizon");
  const double *weights = counted ? counted->data() : nullptr, *all_values = values.data();
  Doubles table({std::size_t{2}, vectors});
  double* fields = table.mutable_data();
  execute(execution, double(n * (3 + vectors)), 1, [&](const Worker& worker) {
    const HorizonMeans means(worker, timeline, weights, frequencies);
    worker.limited_to(n * vectors / kPassRows)
        .each(vectors, [&](std::size_t k, const Worker& task) {
          const std::size_t reach = reaches[k / (vectors / reaches.size())];
          const HorizonMean mean = means.of(task, reach, all_values + k * n);
          fields[k] = mean.estimate;
          fields[vectors + k] = mean.variance;
        });
  });
  return table;
}

// The sample's labels are ignored, and its weights are the caller's own. Returns the numbers of
// omitted rows, then each estimate and each variance of HorizonAuc, as (fields, horizons, *batch).
py::tuple horizon_aucs(const py::tuple& sample, const Execution& execution,
                       const Timeline& timeline, const Reaches& reaches, bool with_variance) {
  check_reaches(timeline, reaches);
  const Input input = read_sample(sample);
  const Batch& batch = input.batch;
  if (batch.rows != timeline.size()) throw py::value_error("expected a score for each row");
  const std::size_t horizons = reaches.size(), estimates = 2 * batch.markers - 1;
  std::vector<py::ssize_t> shape{py::ssize_t(1 + 2 * estimates), py::ssize_t(horizons)};
  shape.insert(shape.end(), input.shape.begin(), input.shape.end());
  Doubles table(shape);
  double* fields = table.mutable_data();
  std::mutex mutex;
  std::optional<FollowUp> shared;
  std::atomic<std::size_t> one_class = 0;
  const auto run = [&](const Worker& worker, const Vector& vector) {
    const Subjects& subjects = vector.subjects;
    std::vector<HorizonAuc> results(horizons, {{NAN, NAN, NAN}, {NAN, NAN, NAN}});
    if (!subjects.missing || batch.nan_policy != NanPolicy::kPropagate) {
      std::optional<FollowUp> own;
      if (subjects.missing || !batch.subjects[kWeights].shared()) {
        own.emplace(worker, timeline, subjects, reaches, with_variance);
      } else if (const std::lock_guard lock(mutex); !shared) {
        shared.emplace(worker, timeline, subjects, reaches, with_variance);
      }
      (own ? own : shared)
          ->estimate(worker, subjects, {vector.scores, batch.markers}, results.data());
      for (const HorizonAuc& result : results) one_class += std::isnan(result.estimate[0]);
    }
    for (std::size_t k = 0; k < horizons; ++k) {
      double* field = fields + k * batch.vectors + vector.index;
      const std::size_t step = horizons * batch.vectors;
      *field = double(subjects.missing);
      for (std::size_t j = 0; j < estimates; ++j) {
        field[(1 + j) * step] = results[k].estimate[j];
        field[(1 + estimates + j) * step] = results[k].variance[j];
      }
    }
  };
  execute(execution, batch, {std::ref(run), 2 + horizons * (1 + with_variance)});
  return py::make_tuple(table, std::size_t(one_class));
}

}  // namespace

void bind_horizons(py::module_& module) {
  export_fields(module, "HorizonSizes", kHorizonSizes);
  module.def("horizon_aucs", &horizon_aucs);
  module.def("horizon_means", &horizon_means);
  module.def("at_horizons", &at_horizons);
  module.def("add_censoring_term", &add_censoring_term, py::arg(), py::arg(), py::arg(), py::arg(),
             py::arg().noconvert());
}

}  // namespace rankroc::bindings
