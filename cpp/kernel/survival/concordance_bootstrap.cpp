#include "kernel/survival/concordance_bootstrap.hpp"

namespace rankroc {

void bootstrap_concordances(const Worker& worker, std::span<const RankedCohort> cohorts,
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

}  // namespace rankroc
