#include "kernel/survival/concordance_bootstrap.hpp"

#include "kernel/resampling/lane_sets.hpp"
#include "kernel/survival/lane_pairs.hpp"

namespace rankroc {
namespace {

void in_lanes(const Worker& worker, std::span<const RankedCohort> cohorts, const RowDraws& draws) {
  constexpr std::size_t kMostRows = 1 << 21;  // For all threads, at up to 400 bytes each.
  const Worker team = worker.limited_to(kMostRows / draws.rows());
  std::vector<LanePairCounts> sweeps;
  for (const RankedCohort& cohort : cohorts) sweeps.emplace_back(worker, cohort, draws);
  std::vector<LanePairCounts::Space> spaces(team.width() * cohorts.size());
  each_set(team, draws,
           [&](const Worker& task, unsigned thread, const LaneSet* sets, std::size_t first,
               std::size_t n) {
             for (std::size_t k = 0; k < sweeps.size(); ++k)
               sweeps[k].count(task, sets[k].counts, first, n, spaces[thread * sweeps.size() + k]);
           });
}

void one_by_one(const Worker& worker, std::span<const RankedCohort> cohorts,
                const RowDraws& draws) {
  constexpr std::size_t kMostRows = 1 << 24;  // For all threads, at about 100 bytes each.
  const auto count = [&](const Worker& task, std::size_t r, const double* drawn) {
    for (const RankedCohort& cohort : cohorts) {
      const PairWeights weights = cohort.pair_weights(task, drawn);
      for (std::size_t k = 0; k < cohort.ranks.size(); ++k) {
        if (k || draws.rows() > kMaxLeaf) task.check();
        cohort.replicates[k][r] = concordance(task, cohort.plan, weights, cohort.ranks[k]).estimate;
      }
      drawn += cohort.subjects.size();
    }
  };
  worker.limited_to(1 + kMostRows / draws.rows())
      .each_range(draws.plan().replicates, kReplicateLanes,
                  [&](std::size_t first, std::size_t n, const Worker& task) {
                    const Buffer<double> drawn(draws.rows());
                    Buffer<DrawCounts> space;
                    const DrawCounts* set = draws.lanes()
                                                ? draws.counts(task, first / kReplicateLanes, space)
                                                : nullptr;
                    for (std::size_t lane = 0; lane < n; ++lane) {
                      if (set) {
                        draws.fill_from_lane(task, set, lane, drawn.data());
                      } else {
                        draws.fill(task, first + lane, 1, drawn.data());
                      }
                      count(task, first + lane, drawn.data());
                    }
                    task.report_done(n);
                  });
}

}  // namespace

void bootstrap_concordances(const Worker& worker, std::span<const RankedCohort> cohorts,
                            const RowDraws& draws) {
  const auto suits = [&](const RankedCohort& cohort) {
    return LanePairCounts::suits(worker, cohort, draws);
  };
  (std::ranges::all_of(cohorts, suits) ? in_lanes : one_by_one)(worker, cohorts, draws);
}

}  // namespace rankroc
