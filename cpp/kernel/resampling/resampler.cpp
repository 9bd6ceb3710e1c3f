#include "kernel/resampling/resampler.hpp"

#include "kernel/resampling/lane_statistics.hpp"

namespace rankroc {

std::size_t merge_tie_groups(const Worker& worker, const TieTable& table, Detail detail,
                             Row* cell_of_group) {
  const unsigned mergeable =
      (detail <= Detail::kPositives) << kNegative | (detail == Detail::kCorners) << kPositive;
  unsigned previous = 0;
  std::size_t cells = 0;
  worker.in_order(table.tie_groups, [&](std::size_t g) {
    unsigned present = 0;
    for (Class c : {kNegative, kPositive}) {
      present |= (table.points[g + 1].of[c] != table.points[g].of[c]) << c;
    }
    cells += (present != previous) | (present == 3) | !(present & mergeable);
    cell_of_group[g] = Row(cells - 1);
    previous = present;
  });
  return cells;
}

Resampler::Resampler(const Worker& worker, std::span<const SortedMarker> markers,
                     const RowDraws& draws, Detail detail)
    : draws_(draws), needs_rows_(detail == Detail::kRows) {
  const Urn* urn = draws.urn();
  const Subjects& first = *markers[0].subjects;
  by_counts_ = !draws.weighted() && !needs_rows_;
  cost_ = (by_counts_ ? urn->rows.size() : 8 * first.size()) * ((markers.size() + 1) / 2);
  for (const SortedMarker& marker : markers) {
    const Buffer<Row> cell_of_group(marker.table.tie_groups);
    Cells& cells = cells_.emplace_back(
        Cells{merge_tie_groups(worker, marker.table, detail, cell_of_group.data()),
              {},
              marker.subjects->classes.data(),
              draws.index_of(*marker.subjects),
              draws.first_row(*marker.subjects)});
    if (draws.lanes()) {
      walks_.emplace_back(worker, marker, draws, cell_of_group.data());
    } else {
      cells.of_member = Buffer<Row>(by_counts_ ? urn->rows.size() : marker.subjects->size());
    }
    worker.in_order(cells.of_member.size(), [&](std::size_t i) {
      const std::size_t row = by_counts_ ? urn->rows[i] : i;
      if (cells.classes[row] != kOmitted)
        cells.of_member[i] = cell_of_group[marker.table.tie_group_of_row[row]];
    });
    most_cells_ = std::max(most_cells_, cells.count);
    worker.check();
  }
  if (draws.lanes() || !by_counts_ || markers.size() > 1 || most_cells_ != 2) return;
  Counts& in_first = in_first_cell_.emplace();
  worker.in_order(urn->rows.size(), [&](std::size_t i) {
    in_first.of[i >= urn->counts.of[kNegative]] += cells_[0].of_member[i] == 0;
  });
}

void Resampler::evaluate_all(const Worker& worker, std::span<const SortedMarker> markers,
                             const Statistic& statistic,
                             std::span<double* const> replicates) const {
  if (!draws_.lanes() || !has_lane_form(statistic) ||
      !std::ranges::all_of(walks_, &LaneWalk::has_moderate_weights)) {
    return each(worker,
                [&](const Worker& task, std::size_t r, std::size_t k, auto curve, const double*) {
                  replicates[k][r] = evaluate(task, statistic, curve, markers[k].smoothing);
                });
  }
  const auto read =
      draws_.weighted() ? evaluate_in_lanes<double> : evaluate_in_lanes<std::uint32_t>;
  const auto use = [&](const Worker& task, unsigned, const LaneSet* sets, std::size_t first,
                       std::size_t n) {
    for (std::size_t k = 0; k < walks_.size(); ++k) {
      if (k > 1) task.check();
      std::copy_n(read(task, statistic, walks_[k], sets[cells_[k].cohort]).of, n,
                  replicates[k] + first);
    }
  };
  each_set(worker, draws_, std::ref(use));
}

Curve<std::uint32_t> Resampler::count(const Worker& worker, const Cells& cells,
                                      const UrnDraws& drawn, Counts* points) const {
  const Counts counts = draws_.urn()->counts, sizes = drawn.sizes;
  Stream stream =
      drawn.stream;  // Each marker replays the same draws, and so sees the same subjects.
  return tabulate(worker, points, cells.count, [&](Counts* amounts) {
    for (Class c : {kNegative, kPositive}) {
      if (in_first_cell_) {  // Only how many fall in the first cell matters.
        amounts[0].of[c] =
            draws_below(worker, stream, counts.of[c], sizes.of[c], in_first_cell_->of[c]);
        amounts[1].of[c] = sizes.of[c] - amounts[0].of[c];
        continue;
      }
      const Row* members = cells.of_member.data() + c * counts.of[kNegative];
      each_draws(worker, stream, counts.of[c], sizes.of[c], [=](const Row* draws, std::size_t n) {
#pragma GCC unroll 8
        for (std::size_t i = 0; i < n; ++i) ++amounts[members[draws[i]]].of[c];
      });
    }
  });
}

Curve<double> Resampler::weigh(const Worker& worker, const Cells& cells, const double* weights,
                               Weights* points) {
  const Class* classes = cells.classes;
  const Row* cell = cells.of_member.data();
  return tabulate(worker, points, cells.count, [&](Weights* amounts) {
    worker.in_order(cells.of_member.size(), [=](std::size_t row) {
      if (classes[row] != kOmitted) amounts[cell[row]].of[classes[row]] += weights[row];
    });
  });
}

}  // namespace rankroc
