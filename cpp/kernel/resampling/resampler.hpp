// The curves of bootstrap replicates. Each is the same tie table with new amounts: nothing is
// sorted again. Whatever reads a curve thus works with every design.
#pragma once

#include "kernel/curve/statistics.hpp"
#include "kernel/design/draws.hpp"

namespace rankroc {

class Resampler {
 public:
  // Each marker must know its rows, and have the subjects of one of the draws' cohorts.
  Resampler(const Worker& worker, std::span<const SortedMarker> markers, const RowDraws& draws,
            Detail detail);

  // Calls see(worker, r, k, curve, row_weights) for each replicate r, and within it for each marker
  // k in order. All markers share the replicate's draws. `row_weights` needs Detail::kRows.
  template <class See>
  void each(const Worker& worker, See see) const {
    const std::size_t grain = 1 + (kPassRows / 4) / (cost_ + 64);
    worker.each_range(
        draws_.plan().replicates, grain, [&](std::size_t first, std::size_t n, const Worker& task) {
          by_counts_ ? each_by_counts(task, first, n, see) : each_by_weights(task, first, n, see);
          task.report_done(n);
        });
  }

 private:
  // One marker's merged tie groups: see merge_tie_groups().
  struct Cells {
    std::size_t count;
    Buffer<Row> of_member;  // For each subject in the urn if by_counts_, else for each row.
    const Class* classes;
    std::size_t first_row;
  };

  template <class See>
  void each_by_counts(const Worker& worker, std::size_t first, std::size_t n, See& see) const {
    const Buffer<Counts> points(most_cells_ + 1);
    for (std::size_t r = first; r < first + n; ++r) {
      const UrnDraws drawn = draws_.urn_draws(worker, r);
      for (std::size_t k = 0; k < cells_.size(); ++k) {
        if (k > 1) worker.check();
        see(worker, r, k, count(worker, cells_[k], drawn, points.data()), nullptr);
      }
    }
  }

  template <class See>
  void each_by_weights(const Worker& worker, std::size_t first, std::size_t n, See& see) const {
    const Buffer<Weights> points(most_cells_ + 1);
    const Buffer<double> weights(draws_.rows());
    for (std::size_t r = first; r < first + n; ++r) {
      draws_.fill(worker, r, {weights.data(), weights.size()});
      for (std::size_t k = 0; k < cells_.size(); ++k) {
        if (k > 1) worker.check();
        const double* own = &weights[cells_[k].first_row];
        see(worker, r, k, weigh(worker, cells_[k], own, points.data()), own);
      }
    }
  }

  Curve<std::uint32_t> count(const Worker& worker, const Cells& cells, const UrnDraws& drawn,
                             Counts* points) const;
  static Curve<double> weigh(const Worker& worker, const Cells& cells, const double* weights,
                             Weights* points);

  const RowDraws& draws_;
  bool by_counts_;    // Every draw adds one to a cell, which is the fast case.
  std::size_t cost_;  // Of a replicate, in rows.
  std::vector<Cells> cells_;
  std::size_t most_cells_ = 0;
  std::optional<Counts> in_first_cell_;  // Set if there is one marker, and it has two cells.
};

// Maps each tie group to a cell, and returns the number of cells. Neighbouring groups of one class
// lie on a straight line in every replicate, so they share a cell if `detail` allows.
std::size_t merge_tie_groups(const Worker& worker, const TieTable& table, Detail detail,
                             Row* cell_of_group);

}  // namespace rankroc
