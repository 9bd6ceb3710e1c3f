#include "kernel/resampling/lane_walk.hpp"

namespace rankroc {

LaneWalk::LaneWalk(const Worker& worker, const SortedMarker& marker, const RowDraws& draws,
                   const Row* cell_of_group) {
  const TieTable& table = marker.table;
  const Subjects& subjects = *marker.subjects;
  const Groups groups{table.tie_groups, table.tie_group_of_row.data(), subjects.classes.data(),
                      cell_of_group};
  if (const DrawnFollowUp* follow_up = draws.cohorts()[draws.index_of(subjects)].follow_up) {
    lay_steps(worker, subjects, draws, groups, count_steps(worker, subjects, draws, groups), true,
              follow_up->epoch_of_row.data());
    return;
  }
  const bool repeated = draws.urn() && subjects.frequencies;
  const auto steps_before = [&](std::size_t g) {
    if (!repeated) return total(table.points[g]);
    return std::size_t(table.weighted_points[g].of[0] + table.weighted_points[g].of[1]);
  };
  Buffer<Row> sizes(groups.count + 1);
  worker.in_order(groups.count, [&](std::size_t g) {
    sizes[g + 1] = Row(steps_before(g + 1) - steps_before(g));
  });
  lay_steps(worker, subjects, draws, groups, std::move(sizes), draws.weighted(), nullptr);
  if (!draws.weighted() && draws.by_class()) fixed_totals_ = draws.urn()->counts;
}

LaneWalk::LaneWalk(const Worker& worker, const DrawnCohort& cohort, const RowDraws& draws) {
  const DrawnFollowUp& follow_up = *cohort.follow_up;
  const Groups groups{follow_up.epochs, follow_up.epoch_of_row.data(), follow_up.lost.data()};
  lay_steps(worker, *cohort.subjects, draws, groups,
            count_steps(worker, *cohort.subjects, draws, groups), draws.weighted_as_drawn(),
            nullptr);
}

Buffer<Row> LaneWalk::count_steps(const Worker& worker, const Subjects& subjects,
                                  const RowDraws& draws, const Groups& groups) {
  Buffer<Row> sizes(groups.count + 1);
  std::fill_n(sizes.data(), sizes.size(), 0);
  draws.each_member(worker, subjects, [&](std::size_t row, Row, double) {
    if (groups.classes[row] != kOmitted) ++sizes[groups.of_row[row] + 1];
  });
  return sizes;
}

void LaneWalk::lay_steps(const Worker& worker, const Subjects& subjects, const RowDraws& draws,
                         const Groups& groups, Buffer<Row> sizes, bool weighted,
                         const Row* epoch_of_row) {
  // An empty group gets one step, which takes the member that is never drawn.
  Row* next_step = sizes.data();
  next_step[0] = 0;
  worker.in_order(groups.count, [=](std::size_t g) {
    next_step[g + 1] = next_step[g] + std::max<Row>(1, next_step[g + 1]);
  });
  const std::size_t size = next_step[groups.count];
  members_ = Buffer<Row>(size + Steps::kReadAhead);
  marks_ = Buffer<std::uint8_t>(size);
  std::fill_n(members_.data(), members_.size(), draws.lanes()->members());
  std::fill_n(marks_.data(), size, 0);
  if (weighted) std::fill_n((weights_ = Buffer<double>(size)).data(), size, 0);
  if (epoch_of_row)
    std::fill_n((epochs_ = Buffer<Row>(members_.size())).data(), members_.size(), 0);
  worker.in_order(groups.count, [&](std::size_t g) {
    const bool ends_cell =
        !groups.cells || g + 1 == groups.count || groups.cells[g + 1] != groups.cells[g];
    marks_[next_step[g + 1] - 1] = ends_cell * kTieGroupEnd;
  });
  draws.each_member(worker, subjects, [&](std::size_t row, Row member, double weight) {
    // A censored row takes no step, but passes its weight on to those who do.
    if (weighted) moderate_ &= 1e-100 < weight && weight < 1e100;
    if (groups.classes[row] == kOmitted) return;
    const Row step = next_step[groups.of_row[row]]++;
    members_[step] = member;
    marks_[step] |= groups.classes[row];
    if (!weighted) return;
    weights_[step] = weight;
    if (epoch_of_row) epochs_[step] = epoch_of_row[row];
  });
}

template <class Amount>
void LaneWalk::write_curves(const Worker& worker, const LaneSet& set, std::size_t first_lane,
                            std::size_t n, ByClass<Amount>* curves, std::size_t stride) const {
  for (std::size_t k = 0; k < n; ++k) curves[k * stride] = {};
  each_stretch<Amount>(worker, set, [&](const LanePoint<Amount>* points, std::size_t count) {
    for (std::size_t k = 0; k < n; ++k) {
      ByClass<Amount>* curve = curves + k * stride;
      const std::size_t lane = first_lane + k;
      for (std::size_t g = 1; g <= count; ++g) curve[g] = point_in_lane<Amount>(points[g], lane);
    }
    curves += count;
    return true;
  });
}

template void LaneWalk::write_curves(const Worker&, const LaneSet&, std::size_t, std::size_t,
                                     Counts*, std::size_t) const;
template void LaneWalk::write_curves(const Worker&, const LaneSet&, std::size_t, std::size_t,
                                     Weights*, std::size_t) const;

LaneSet LaneCensoring::reweigh(const Worker& worker, const DrawCounts* counts,
                               Buffer<Lanes<double>>& space) const {
  if (!space.data()) space = Buffer<Lanes<double>>(epochs_);
  const CensoredRoutines& censored = censored_routines();
  Lanes<double>* next = space.data();
  const auto read_by = [&](auto ratios_of) {
    return [&next, ratios_of](const auto* points, std::size_t n) {
      ratios_of(points, n, std::exchange(next, next + n));
      return true;
    };
  };
  if (weighted_) {
    walk_.each_stretch<double>(worker, {counts}, read_by(censored.ratios_of_weights));
  } else {
    walk_.each_stretch<std::uint32_t>(worker, {counts}, read_by(censored.ratios_of_counts));
  }
  censored.multiply_back(space.data(), epochs_ - 1);
  return {counts, space.data()};
}

}  // namespace rankroc
