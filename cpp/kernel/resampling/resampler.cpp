#include "kernel/resampling/resampler.hpp"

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
    : draws_(draws) {
  const Urn* urn = draws.urn();
  const Subjects& first = *markers[0].subjects;
  by_counts_ = urn && detail != Detail::kRows && (first.frequencies || !first.weights.data());
  cost_ = (by_counts_ ? urn->rows.size() : 8 * first.size()) * ((markers.size() + 1) / 2);
  for (const SortedMarker& marker : markers) {
    const Buffer<Row> cell_of_group(marker.table.tie_groups);
    const Cells& cells = cells_.emplace_back(
        Cells{merge_tie_groups(worker, marker.table, detail, cell_of_group.data()),
              Buffer<Row>(by_counts_ ? urn->rows.size() : marker.subjects->size()),
              marker.subjects->classes.data(), draws.first_row(*marker.subjects)});
    worker.in_order(cells.of_member.size(), [&](std::size_t i) {
      const std::size_t row = by_counts_ ? urn->rows[i] : i;
      if (cells.classes[row] != kOmitted)
        cells.of_member[i] = cell_of_group[marker.table.tie_group_of_row[row]];
    });
    most_cells_ = std::max(most_cells_, cells.count);
    worker.check();
  }
  if (!by_counts_ || markers.size() > 1 || most_cells_ != 2) return;
  Counts& in_first = in_first_cell_.emplace();
  worker.in_order(urn->rows.size(), [&](std::size_t i) {
    in_first.of[i >= urn->counts.of[kNegative]] += cells_[0].of_member[i] == 0;
  });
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
