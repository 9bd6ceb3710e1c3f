#include "kernel/resampling/lane_sets.hpp"

namespace rankroc {

void each_set(const Worker& worker, const RowDraws& draws, const UseSet& use) {
  constexpr std::size_t kMostBytes = std::size_t{1} << 30;  // For the sets of all threads.
  const std::size_t replicates = draws.plan().replicates, size = draws.lanes()->set_size();
  const std::size_t cohorts = draws.cohorts().size();
  std::size_t bytes = size * sizeof(DrawCounts);
  std::vector<std::optional<LaneCensoring>> censorings(cohorts);
  for (std::size_t k = 0; k < cohorts; ++k) {
    if (draws.cohorts()[k].follow_up)
      bytes += censorings[k].emplace(worker, draws.cohorts()[k], draws).bytes();
  }
  const Worker team = worker.limited_to(kMostBytes / bytes);
  const std::size_t grain =
      team.width() > 1 ? 1 + 2048 / (size + 64) : 1 + kMaxLeaf * 2 / (size + 64);
  std::vector<Buffer<DrawCounts>> spaces(team.width());
  std::vector<Buffer<Lanes<double>>> factors(team.width() * cohorts);
  team.each_range(sets_of(replicates), grain,
                  [&](std::size_t first_set, std::size_t count, const Worker& task) {
                    const unsigned thread = team.lane_of(task);
                    std::vector<LaneSet> sets(cohorts);
                    std::size_t done = 0;
                    for (std::size_t set = first_set; set < first_set + count; ++set) {
                      const DrawCounts* counts = draws.counts(task, set, spaces[thread]);
                      for (std::size_t k = 0; k < cohorts; ++k) {
                        sets[k] = censorings[k] ? censorings[k]->reweigh(
                                                      task, counts, factors[thread * cohorts + k])
                                                : LaneSet{counts};
                      }
                      const std::size_t first = set * kReplicateLanes;
                      const std::size_t n = std::min(kReplicateLanes, replicates - first);
                      use(task, thread, sets.data(), first, n);
                      done += n;
                    }
                    task.report_done(done);
                  });
}

}  // namespace rankroc
