// Resampling and permutation. `others` holds any samples after the first, each on its own rows.
#include "kernel/resampling/bootstrap.hpp"

#include "bindings/study.hpp"
#include "kernel/curve/sectors.hpp"
#include "kernel/resampling/bands.hpp"
#include "kernel/resampling/best_threshold.hpp"
#include "kernel/resampling/venkatraman.hpp"

namespace rankroc::bindings {
namespace {

using Samples = std::vector<py::tuple>;

const FieldNames kBootstrap =
    sizes_and({"estimate_a", "estimate_b", "difference", "standard_error", "low", "high",
               "n_undefined", "single_unit", "standard_error_a", "standard_error_b"});
const FieldNames kJoint{"estimates", "replicates", "single_unit"};
const FieldNames kBand{"tpr", "low", "high", "standard_error", "single_unit"};
const FieldNames kChoices{"point",
                          "fpr",
                          "tpr",
                          "negatives_left_out",
                          "positives_left_out",
                          "negatives_called",
                          "positives_called",
                          "single_unit"};
const FieldNames kSectorFields{"rays", "areas", "single_unit"};
const FieldNames kPermuted = sizes_and({"auc_a", "auc_b", "statistic", "pvalue", "single_unit"});

// Calls use(worker, vector, study) for each usable vector of the first sample, and skip(vector) for
// the others. A study has one or two markers: the vector's own, or one from each of two samples.
template <class Use, class Skip>
std::size_t each_study(const Execution& execution, const std::vector<DrawnInput>& inputs,
                       const Plan& plan, const Statistic& statistic, Use use, Skip skip) {
  const DrawnInput& first = inputs[0];
  const DrawnInput* second = inputs.size() > 1 ? &inputs[1] : nullptr;
  if (second && (inputs.size() > 2 || first.batch.markers + second->batch.markers > 2 ||
                 (!second->shape.empty() && second->shape != first.shape))) {
    throw py::value_error("expected two samples of one marker each, in batches of one shape");
  }
  SharedCounts shared(plan.replicates());
  const auto run = [&](const Worker& worker, const Vector& vector) {
    Study study(plan, statistic, first.batch.vectors > 1 ? &shared : nullptr);
    if (vector.usable) {
      study.add_vector(worker, first, vector);
      if (second) study.add_batch(worker, *second, 1, vector.index);
    }
    if (study.cohorts.size() == inputs.size()) return use(worker, vector, study);
    worker.report_done(plan.replicates());
    skip(vector);
  };
  return execute(execution, first.batch, {std::ref(run), plan.replicates(), true});
}

struct Outcome {
  bool usable = false;
  bool single_unit = false;
  std::size_t one_class = 0;
};

// Calls use(worker, markers, draws) on the one vector of the samples, if it is usable.
template <class Use>
Outcome with_one_study(const Execution& execution, const std::vector<DrawnInput>& inputs,
                       const Plan& plan, Use use) {
  if (!inputs[0].shape.empty()) throw py::value_error("expected one vector");
  Outcome outcome;
  const auto run = [&](const Worker& worker, const Vector&, const Study& study) {
    const RowDraws draws = study.draws(worker);
    outcome = {true, draws.single_unit(worker)};
    use(worker, study.markers, draws);
  };
  outcome.one_class = each_study(execution, inputs, plan, {}, run, [](const Vector&) {});
  return outcome;
}

using Markers = std::span<const SortedMarker>;

double* filled_with_nan(Doubles& array) {
  std::fill_n(array.mutable_data(), array.size(), NAN);
  return array.mutable_data();
}

// `tails` has one value, or one for each vector. `kept` is None, or an array that receives the
// replicates of a single vector.
py::tuple resample(const py::tuple& sample, const Execution& execution, const Samples& others,
                   const Plan& plan, const Statistic& statistic, const std::vector<double>& tails,
                   bool bca, const py::object& kept) {
  const std::vector<DrawnInput> inputs = plan.read_samples(sample, others);
  const std::size_t count = plan.replicates();
  if ((tails.size() != 1 && tails.size() != inputs[0].batch.vectors) ||
      std::ranges::any_of(tails, [](double tail) { return tail < 0 || tail > 1; })) {
    throw py::value_error("bad tail probability");
  }
  if (!kept.is_none() && (!py::isinstance<Doubles>(kept) || !inputs[0].shape.empty() ||
                          std::size_t(py::array(kept).size()) != count)) {
    throw py::value_error("replicates are kept for one vector, in a float64 array");
  }
  double* kept_data =
      kept.is_none() ? nullptr : py::reinterpret_borrow<Doubles>(kept).mutable_data();
  const Fields fields(inputs[0], kBootstrap.size());
  const auto use = [&](const Worker& worker, const Vector& vector, const Study& study) {
    const RowDraws draws = study.draws(worker);
    const Buffer<double> own(kept_data ? 0 : count);
    const auto [estimates, standard_errors, summary] =
        bootstrap(worker, study.markers, statistic, draws, tails[vector.index % tails.size()], bca,
                  {kept_data ? kept_data : own.data(), count});
    fields.set(vector, {estimates[0], estimates[1], difference_of(estimates[0], estimates[1]),
                        summary.standard_error, summary.quantiles[0], summary.quantiles[1],
                        double(count - summary.defined), double(draws.single_unit(worker)),
                        standard_errors[0], standard_errors[1]});
  };
  const auto skip = [&](const Vector& vector) { fields.set(vector, {}); };
  return fields.result(each_study(execution, inputs, plan, statistic, use, skip));
}

py::tuple resample_jointly(const py::tuple& sample, const Execution& execution,
                           const Samples& others, const Plan& plan, const Statistic& statistic) {
  const std::vector<DrawnInput> inputs = plan.read_samples(sample, others);
  const std::size_t count = plan.replicates();
  std::size_t n_markers = 0, one_class = 0;
  double cost = 0;
  for (const Input& input : inputs) {
    n_markers += input.batch.vectors * input.batch.markers;
    cost += estimated_cost(input.batch, count);
  }
  Doubles estimates{py::ssize_t(n_markers)}, replicates({n_markers, count});
  double *estimates_out = filled_with_nan(estimates), *replicates_out = replicates.mutable_data();
  bool single_unit = false;
  execute(execution, cost, double(count), [&](const Worker& worker) {
    Study study(plan, statistic);
    std::vector<double*> outputs;
    for (std::size_t s = 0, k = 0; s < inputs.size(); ++s) {
      const Study::Added added = study.add_batch(worker, inputs[s], s);
      if (s == 0) one_class = added.one_class;
      for (const bool usable : added.usable) {
        double* own = replicates_out + k * count;
        if (usable) {
          estimates_out[k] = evaluate(worker, statistic, study.markers[outputs.size()]);
          outputs.push_back(own);
        } else {
          std::fill_n(own, count, NAN);
        }
        ++k;
        worker.check();
      }
    }
    if (outputs.empty()) return;
    const RowDraws draws = study.draws(worker);
    single_unit = draws.single_unit(worker);
    bootstrap_jointly(worker, study.markers, statistic, draws, outputs);
  });
  return py::make_tuple(py::make_tuple(estimates, replicates, single_unit), one_class);
}

py::tuple row_weights(const py::tuple& sample, const Execution& execution, const Plan& plan,
                      std::size_t first, std::size_t count) {
  const DrawnInput input = plan.read_samples(sample, {})[0];
  if (!input.shape.empty()) throw py::value_error("expected one vector");
  const std::size_t rows = input.batch.rows;
  Doubles weights({count, rows});
  double* out = weights.mutable_data();
  const auto run = [&](const Worker& worker, const Vector& vector) {
    if (!vector.usable) return worker.in_order(count * rows, [=](std::size_t i) { out[i] = NAN; });
    const std::optional<DrawnFollowUp> follow_up = input.follow_up(worker, 0);
    const DrawnCohort cohort{{&vector.subjects, plan.unit_of_row(0)},
                             follow_up ? &*follow_up : nullptr};
    const RowDraws draws(worker, {&cohort, 1}, plan.resampling());
    worker.each_range(count, sets_of(1 + kPassRows / 4 / rows) * kReplicateLanes,
                      [&](std::size_t start, std::size_t n, const Worker& task) {
                        draws.fill(task, first + start, n, out + start * rows);
                        task.report_done(n);
                      });
  };
  return py::make_tuple(weights, execute(execution, input.batch, {std::ref(run), count, true}));
}

// The result is (table, single_unit), with a row for each other field of kBand.
py::tuple band(const py::tuple& sample, const Execution& execution, const Samples& others,
               const Plan& plan, const std::vector<double>& fprs, double tail, bool simultaneous) {
  if (!(0 <= tail && tail <= 0.5) || !std::ranges::all_of(fprs, is_rate))
    throw py::value_error("bad band");
  const std::size_t n = fprs.size();
  Doubles table({std::size_t{4}, n});
  double* out = filled_with_nan(table);
  const auto use = [&](const Worker& worker, Markers markers, const RowDraws& draws) {
    confidence_band(worker, markers[0], draws, fprs, tail, simultaneous, out, out + n, out + 2 * n,
                    out + 3 * n);
  };
  const Outcome outcome = with_one_study(execution, plan.read_samples(sample, others), plan, use);
  return py::make_tuple(py::make_tuple(table, outcome.single_unit), outcome.one_class);
}

// The result is (table, single_unit), with a column for each other field of kChoices.
py::tuple choices(const py::tuple& sample, const Execution& execution, const Samples& others,
                  const Plan& plan, const Criterion& criterion, bool out_of_bag) {
  Buffer<Choice> chosen(0);
  const auto use = [&](const Worker& worker, Markers markers, const RowDraws& draws) {
    chosen = Buffer<Choice>(plan.replicates());
    bootstrap_best(worker, markers[0], draws, criterion, chosen.data(), out_of_bag);
  };
  const Outcome outcome = with_one_study(execution, plan.read_samples(sample, others), plan, use);
  const auto rows = py::ssize_t(chosen.size());
  const py::array table = adopt<double>(std::move(chosen), {rows, sizeof(Choice) / sizeof(double)});
  return py::make_tuple(py::make_tuple(table, outcome.single_unit), outcome.one_class);
}

py::tuple sectors(const py::tuple& sample, const Execution& execution, const Samples& others,
                  const Plan& plan) {
  Doubles rays({std::size_t{2}, kSectors + 1}), areas({plan.replicates(), kSectors});
  double *rays_out = filled_with_nan(rays), *areas_out = areas.mutable_data();
  const auto use = [&](const Worker& worker, Markers markers, const RowDraws& draws) {
    for (const SortedMarker& marker : markers) {
      rays_out = std::ranges::copy(
                     marker.table.visit([](auto curve) { return ray_lengths(curve); }), rays_out)
                     .out;
    }
    bootstrap_sectors(worker, markers, draws, areas_out);
  };
  const Outcome outcome = with_one_study(execution, plan.read_samples(sample, others), plan, use);
  if (!outcome.usable) filled_with_nan(areas);
  return py::make_tuple(py::make_tuple(rays, areas, outcome.single_unit), outcome.one_class);
}

py::tuple venkatraman(const py::tuple& sample, const Execution& execution, const Samples& others,
                      const Plan& plan) {
  const std::vector<DrawnInput> inputs = plan.read_samples(sample, others);
  const Fields fields(inputs[0], kPermuted.size());
  const auto use = [&](const Worker& worker, const Vector& vector, const Study& study) {
    const Markers markers = study.markers;
    if (markers.size() != 2) throw std::invalid_argument("a permutation test needs two markers");
    const auto test = inputs.size() == 1 ? venkatraman_paired : venkatraman_unpaired;
    const Permuted permuted = test(worker, markers, plan.replicates(), study.resampling.seed);
    const bool single_unit =
        markers[0].subjects->has_class_of_one() || markers[1].subjects->has_class_of_one();
    fields.set(vector, {area_under(worker, markers[0].table.counts()),
                        area_under(worker, markers[1].table.counts()), permuted.statistic,
                        permuted.pvalue, double(single_unit)});
  };
  const auto skip = [&](const Vector& vector) { fields.set(vector, {}); };
  return fields.result(each_study(execution, inputs, plan, {}, use, skip));
}

}  // namespace

void bind_bootstrap(py::module_& module) {
  using py::arg;
  py::class_<Plan>(module, "Resampling", plain_metaclass())
      .def(py::init<std::size_t, std::optional<bool>, std::uint64_t,
                    const std::optional<std::vector<Rows>>&, std::size_t,
                    const std::optional<Rows>&, Outcomes>(),
           py::kw_only(), arg("n_resamples"), arg("stratified"), arg("seed"), arg("units"),
           arg("n_units"), arg("strata"), arg("outcomes"));
  module.def("bootstrap", &resample);
  module.def("joint_bootstrap", &resample_jointly);
  module.def("row_weights", &row_weights);
  module.def("band", &band);
  module.def("choices", &choices);
  module.def("sectors", &sectors);
  module.def("venkatraman", &venkatraman);
  export_fields(module, "BootstrapFields", kBootstrap);
  export_fields(module, "JointReplicates", kJoint);
  export_fields(module, "BandFields", kBand);
  export_fields(module, "Choices", kChoices);
  export_fields(module, "Sectors", kSectorFields);
  export_fields(module, "PermutationFields", kPermuted);
}

}  // namespace rankroc::bindings
