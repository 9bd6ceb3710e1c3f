#include "kernel/resampling/lane_walk.hpp"

namespace rankroc {

LaneWalk::LaneWalk(const Worker& worker, const SortedMarker& marker, const RowDraws& draws,
                   const Row* cell_of_group) {
  const TieTable& table = marker.table;
  const Subjects& subjects = *marker.subjects;
  const bool repeated = draws.urn() && subjects.frequencies;
  const auto steps_before = [&](std::size_t g) {
    if (!repeated) return total(table.points[g]);
    return std::size_t(table.weighted_points[g].of[0] + table.weighted_points[g].of[1]);
  };
  // An empty tie group gets one step, which takes the member that is never drawn.
  const Buffer<Row> next_step(table.tie_groups + 1);
  next_step[0] = 0;
  worker.in_order(table.tie_groups, [&](std::size_t g) {
    next_step[g + 1] = next_step[g] + std::max<Row>(1, Row(steps_before(g + 1) - steps_before(g)));
  });
  const std::size_t size = next_step[table.tie_groups];
  members_ = Buffer<Row>(size + Steps::kReadAhead);
  marks_ = Buffer<std::uint8_t>(size);
  std::fill_n(members_.data(), members_.size(), draws.lanes()->members());
  std::fill_n(marks_.data(), size, 0);
  if (draws.weighted()) std::fill_n((weights_ = Buffer<double>(size)).data(), size, 0);
  worker.in_order(table.tie_groups, [&](std::size_t g) {
    const bool ends_cell = g + 1 == table.tie_groups || cell_of_group[g + 1] != cell_of_group[g];
    marks_[next_step[g + 1] - 1] = ends_cell * kTieGroupEnd;
  });
  draws.each_member(worker, subjects, [&](std::size_t row, Row member, double weight) {
    const Row step = next_step[table.tie_group_of_row[row]]++;
    members_[step] = member;
    marks_[step] |= subjects.classes[row];
    if (!weights_.data()) return;
    weights_[step] = weight;
    moderate_ &= 1e-100 < weight && weight < 1e100;
  });
  if (!draws.weighted() && draws.by_class()) fixed_totals_ = draws.urn()->counts;
}

template <class Amount>
void LaneWalk::write_curves(const Worker& worker, const DrawCounts* counts, std::size_t first_lane,
                            std::size_t n, ByClass<Amount>* curves, std::size_t stride) const {
  for (std::size_t k = 0; k < n; ++k) curves[k * stride] = {};
  each_stretch<Amount>(worker, counts, [&](const LanePoint<Amount>* points, std::size_t count) {
    for (std::size_t k = 0; k < n; ++k) {
      ByClass<Amount>* curve = curves + k * stride;
      const std::size_t lane = first_lane + k;
      for (std::size_t g = 1; g <= count; ++g)
        curve[g] = {{points[g].of[kNegative].of[lane], points[g].of[kPositive].of[lane]}};
    }
    curves += count;
    return true;
  });
}

template void LaneWalk::write_curves(const Worker&, const DrawCounts*, std::size_t, std::size_t,
                                     Counts*, std::size_t) const;
template void LaneWalk::write_curves(const Worker&, const DrawCounts*, std::size_t, std::size_t,
                                     Weights*, std::size_t) const;

}  // namespace rankroc
