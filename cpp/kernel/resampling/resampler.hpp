// The curves of bootstrap replicates. Each is the same tie table with new amounts: nothing is
// sorted again. Whatever reads a curve thus works with every design.
#pragma once

#include "kernel/resampling/lane_sets.hpp"

namespace rankroc {

class Resampler {
 public:
  // Each marker must know its rows, and have the subjects of one of the draws' cohorts.
  Resampler(const Worker& worker, std::span<const SortedMarker> markers, const RowDraws& draws,
            Detail detail);

  // Calls see(worker, r, k, curve, row_weights) for each replicate r and marker k. The markers of a
  // replicate share its draws, and come in order on one thread. `row_weights` needs Detail::kRows,
  // and holds the weights as drawn, before any G.
  template <class See>
  void each(const Worker& worker, See see) const {
    if (draws_.lanes())
      return draws_.weighted() ? each_from_lanes<double>(worker, see)
                               : each_from_lanes<std::uint32_t>(worker, see);
    const std::size_t grain = 1 + (kPassRows / 4) / (cost_ + 64);
    worker.each_range(
        draws_.plan().replicates, grain, [&](std::size_t first, std::size_t n, const Worker& task) {
          by_counts_ ? each_by_counts(task, first, n, see) : each_by_weights(task, first, n, see);
          task.report_done(n);
        });
  }

  // Writes the statistic of marker k in replicate r at replicates[k][r]. The markers must be those
  // given at the start, and the detail the statistic's.
  void evaluate_all(const Worker& worker, std::span<const SortedMarker> markers,
                    const Statistic& statistic, std::span<double* const> replicates) const;

 private:
  // One marker's merged tie groups: see merge_tie_groups().
  struct Cells {
    std::size_t count;
    Buffer<Row>
        of_member;  // Without lanes: for each subject in the urn if by_counts_, or each row.
    const Class* classes;
    std::size_t cohort, first_row;
  };

  template <class Amount, class See>
  void each_from_lanes(const Worker& worker, See& see) const {
    // The curves of long markers are written a few at a time, by several walks.
    const std::size_t stride = (most_cells_ + 1) | 8;
    const std::size_t at_once = stride < 1 << 15 ? kReplicateLanes : 4;
    std::vector<Buffer<ByClass<Amount>>> curves(worker.width());
    std::vector<Buffer<double>> row_weights(worker.width());
    const auto use = [&](const Worker& task, unsigned thread, const LaneSet* sets,
                         std::size_t first, std::size_t n) {
      if (!curves[thread].data()) {
        curves[thread] = Buffer<ByClass<Amount>>(at_once * stride);
        if (needs_rows_) row_weights[thread] = Buffer<double>(draws_.rows());
      }
      double* weights = row_weights[thread].data();
      for (std::size_t k = 0; k < walks_.size(); ++k) {
        for (std::size_t lane = 0; lane < n; ++lane) {
          if (lane % at_once == 0) {
            walks_[k].write_curves(task, sets[cells_[k].cohort], lane, std::min(at_once, n - lane),
                                   curves[thread].data(), stride);
          }
          if (lane == 0 || stride > kMaxLeaf) task.check();
          if (weights) draws_.fill_from_lane(task, sets->counts, lane, weights);
          see(task, first + lane, k,
              Curve<Amount>(&curves[thread][lane % at_once * stride], cells_[k].count + 1),
              weights ? weights + cells_[k].first_row : nullptr);
        }
      }
    };
    each_set(worker, draws_, std::ref(use));
  }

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
    const Buffer<double> weights(draws_.rows()),
        drawn(needs_rows_ && draws_.censored() ? weights.size() : 0);
    for (std::size_t r = first; r < first + n; ++r) {
      draws_.fill_drawn(worker, r, 1, weights.data());
      std::copy_n(weights.data(), drawn.size(), drawn.data());
      draws_.reweigh(worker, weights.data());
      for (std::size_t k = 0; k < cells_.size(); ++k) {
        if (k > 1) worker.check();
        const double* own = &weights[cells_[k].first_row];
        see(worker, r, k, weigh(worker, cells_[k], own, points.data()),
            drawn.size() ? &drawn[cells_[k].first_row] : own);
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
  bool needs_rows_;
  std::vector<Cells> cells_;
  std::vector<LaneWalk> walks_;  // If the draws are in lanes.
  std::size_t most_cells_ = 0;
  std::optional<Counts> in_first_cell_;  // Set if there is one marker, and it has two cells.
};

// Maps each tie group to a cell, and returns the number of cells. Neighbouring groups of one class
// lie on a straight line in every replicate, so they share a cell if `detail` allows.
std::size_t merge_tie_groups(const Worker& worker, const TieTable& table, Detail detail,
                             Row* cell_of_group);

}  // namespace rankroc
