// The replicates of concordances, and the limits that replicates give.
#include "bindings/concordance_bootstrap.hpp"

#include "bindings/study.hpp"
#include "kernel/resampling/bca.hpp"
#include "kernel/resampling/replicate_summary.hpp"
#include "kernel/survival/concordance_bootstrap.hpp"

namespace rankroc::bindings {
namespace {

// Ranks the vectors of a sample, which must share their rows. Those that have an estimate are kept.
std::optional<RankedCohort> ranked(const Worker& worker, const Batch& batch,
                                   const Timeline& timeline, bool uno, double* estimates,
                                   double* replicates, std::size_t count) {
  std::optional<RankedCohort> cohort;
  for (std::size_t k = 0; k < batch.vectors; ++k) {
    worker.check();
    const auto run = [&](const Worker& task, const Vector& vector) {
      const Subjects& subjects = vector.subjects;
      if (!subjects.used() || (subjects.missing && batch.nan_policy == NanPolicy::kPropagate))
        return;
      if (!cohort)
        cohort.emplace(RankedCohort{copy_of(task, subjects), {task, timeline, uno}, uno});
      const Class* classes = subjects.classes.data();
      if (!std::equal(classes, classes + subjects.size(), cohort->subjects.classes.data()))
        throw std::invalid_argument("markers that are resampled together must have the same rows");
      PlacedRanks ranks = rank_places(task, timeline, subjects, vector.scores[0]);
      const PairWeights weights = cohort->pair_weights(task, subjects.weights.data());
      estimates[k] = concordance(task, cohort->plan, weights, ranks).estimate;
      if (std::isnan(estimates[k])) return;
      cohort->ranks.push_back(std::move(ranks));
      cohort->replicates.push_back(replicates + k * count);
    };
    run_batch(worker, single_vector(batch, k), {std::ref(run), 3, true});
  }
  if (cohort && cohort->ranks.empty()) cohort.reset();
  return cohort;
}

// The result is (estimates, replicates, the first marker's acceleration if `bca`).
py::tuple resample(const py::tuple& sample, const Execution& execution,
                   const std::vector<py::tuple>& others, const Plan& plan,
                   const std::vector<const Timeline*>& timelines, bool uno, bool bca) {
  const std::vector<DrawnInput> inputs = plan.read_samples(sample, others);
  const std::size_t count = plan.replicates();
  std::size_t markers = 0;
  double cost = 0, skew = 0;
  for (std::size_t s = 0; s < inputs.size(); ++s) {
    if (!timelines.at(s) || timelines[s]->size() != inputs[s].batch.rows)
      throw py::value_error("expected a time for each row");
    markers += inputs[s].batch.vectors;
    cost += estimated_cost(inputs[s].batch, 8 * count);
  }
  Doubles estimates{py::ssize_t(markers)}, replicates({markers, count});
  double *estimates_out = estimates.mutable_data(), *replicates_out = replicates.mutable_data();
  execute(execution, cost, double(count), [&](const Worker& worker) {
    std::fill_n(estimates_out, markers, NAN);
    worker.in_order(markers * count, [=](std::size_t i) { replicates_out[i] = NAN; });
    std::vector<RankedCohort> cohorts;
    cohorts.reserve(inputs.size());
    std::vector<DrawnCohort> drawn;
    for (std::size_t s = 0, k = 0; s < inputs.size(); k += inputs[s++].batch.vectors) {
      if (auto own = ranked(worker, inputs[s].batch, *timelines[s], uno, estimates_out + k,
                            replicates_out + k * count, count))
        drawn.push_back({{&cohorts.emplace_back(std::move(*own)).subjects, plan.unit_of_row(s)}});
    }
    if (cohorts.empty()) return;
    Resampling resampling = plan.resampling();
    resampling.stratified = false, resampling.any_classes = true;
    const RowDraws draws(worker, drawn, resampling);
    bootstrap_concordances(worker, cohorts, draws);
    if (!bca) return;
    skew = acceleration(worker, draws, [&first = cohorts[0]](const Worker& task, double* weights) {
      return concordance(task, first.plan, first.pair_weights(task, weights), first.ranks[0])
          .estimate;
    });
  });
  return py::make_tuple(py::make_tuple(estimates, replicates, skew), 0);
}

// Returns (standard error, low, high, how many are NaN). With an acceleration the limits are BCa's.
py::tuple limits(const Execution& execution, const Doubles& replicates, double estimate,
                 double tail, std::optional<double> skew) {
  if (tail < 0 || tail > 1) throw py::value_error("bad tail probability");
  const std::span values(replicates.data(), std::size_t(replicates.size()));
  ReplicateSummary summary;
  execute(execution, 10.0 * double(values.size()), 1, [&](const Worker& worker) {
    std::array levels{tail, 1 - tail};
    if (skew && !std::isnan(tail)) levels = bca_levels(worker, values, estimate, *skew, tail);
    summary = summarise_replicates(worker, values, levels);
  });
  return py::make_tuple(summary.standard_error, summary.quantiles[0], summary.quantiles[1],
                        double(values.size() - summary.defined));
}

}  // namespace

void bind_concordance_bootstrap(py::module_& module) {
  module.def("concordance_replicates", &resample);
  module.def("replicate_limits", &limits);
}

}  // namespace rankroc::bindings
