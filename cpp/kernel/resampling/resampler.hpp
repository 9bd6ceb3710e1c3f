// The bootstrap. A replicate is the same tie table with new amounts: nothing is sorted again.
// Every design is drawn here, and whatever reads a curve works with all of them.
#pragma once

#include <array>

#include "kernel/curve/statistics.hpp"
#include "kernel/design/draws.hpp"
#include "kernel/infra/seeds.hpp"

namespace rankroc {

// One marker in a study. Its table must know its rows.
struct Arm {
  const Subjects* subjects;
  const TieTable* table;
  const Row* unit_of_row = nullptr;  // See Resampling.
};

// Without strata, subjects are drawn, and two arms must have the same ones. With them, whole units
// are drawn: clusters, or subjects that may be in only one arm.
struct Resampling {
  std::size_t replicates;
  bool stratified;  // Subjects are drawn within each class.
  std::uint64_t seed;
  std::span<const Row> strata = {};  // Stratum s holds the units strata[s] to strata[s + 1] - 1.
};

class Resampler {
 public:
  Resampler(const Worker& worker, std::span<const Arm> arms, const Resampling& plan, Detail detail);

  // Calls see(worker, r, curves, weights) for each replicate r, which depends on the seed and r
  // alone. Under Detail::kRows, `weights` holds the amount drawn of each row of the last arm.
  template <class See>
  void each(const Worker& worker, See see) const {
    const std::size_t grain = 1 + (kPassRows / 4) / (cost_ + 64);
    worker.each_range(
        plan_.replicates, grain, [&](std::size_t first, std::size_t n, const Worker& task) {
          by_counts_ ? run<std::uint32_t>(task, first, n, see) : run<double>(task, first, n, see);
          task.report_done(n);
        });
  }

 private:
  template <class Amount>
  struct Scratch {
    Buffer<ByClass<Amount>> points[2];
    std::array<Curve<Amount>, 2> curves;
    Buffer<double> weights;
    Buffer<double> times_drawn;
  };

  template <class Amount, class See>
  void run(const Worker& worker, std::size_t first, std::size_t n, See& see) const {
    Scratch<Amount> scratch;
    for (std::size_t k = 0; k < arms_.size(); ++k)
      scratch.points[k] = Buffer<ByClass<Amount>>(cells_[k] + 1);
    for (std::size_t r = first; r < first + n; ++r) {
      draw(worker, child_seed(plan_.seed, r), scratch);
      see(worker, r, scratch.curves, scratch.weights.data());
    }
  }

  void draw(const Worker& worker, std::uint64_t seed, Scratch<std::uint32_t>& scratch) const;
  void draw(const Worker& worker, std::uint64_t seed, Scratch<double>& scratch) const;
  bool tally(const Worker& worker, std::size_t k, Scratch<double>& scratch) const;

  const std::span<const Arm> arms_;
  const Resampling plan_;
  std::optional<Urn> urn_;
  bool by_counts_;    // Every draw adds one to a cell, which is the fast case.
  std::size_t cost_;  // Of a replicate, in rows.
  std::size_t cells_[2];
  Counts in_first_cell_{};
  Buffer<Row> cell_[2];  // For each subject in the urn if by_counts_, else for each row.
};

// Writes each replicate's statistic: of one arm, or the first's minus the second's.
void bootstrap(const Worker& worker, std::span<const Arm> arms, const Statistic& statistic,
               const Resampling& plan, double* replicates);

// Maps each tie group to a cell, and returns the number of cells. Neighbouring groups of one class
// lie on a straight line in every replicate, so they share a cell if `detail` allows.
std::size_t merge_groups(const Worker& worker, const TieTable& table, Detail detail,
                         Row* cell_of_group);

}  // namespace rankroc
