#include "kernel/resampling/resampler.hpp"

namespace rankroc {

std::size_t merge_groups(const Worker& worker, const TieTable& table, Detail detail,
                         Row* cell_of_group) {
  const unsigned mergeable =
      (detail <= Detail::kPositives) << kNegative | (detail == Detail::kCorners) << kPositive;
  unsigned previous = 0;
  std::size_t cells = 0;
  worker.in_order(table.groups, [&](std::size_t g) {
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

Resampler::Resampler(const Worker& worker, std::span<const Arm> arms, const Resampling& plan,
                     Detail detail)
    : arms_(arms), plan_(plan) {
  const Subjects& subjects = *arms[0].subjects;
  if (plan.strata.empty()) urn_ = make_urn(worker, subjects);
  by_counts_ =
      urn_ && detail != Detail::kRows && (subjects.frequencies || !subjects.weights.data());
  cost_ = by_counts_ ? urn_->rows.size() : 8 * subjects.size();
  for (std::size_t k = 0; k < arms.size(); ++k) {
    const Arm& arm = arms[k];
    const Buffer<Row> cell_of_group(arm.table->groups);
    cells_[k] = merge_groups(worker, *arm.table, detail, cell_of_group.data());
    cell_[k] = Buffer<Row>(by_counts_ ? urn_->rows.size() : arm.subjects->size());
    worker.in_order(cell_[k].size(), [&](std::size_t i) {
      const std::size_t row = by_counts_ ? urn_->rows[i] : i;
      if (arm.subjects->classes[row] != kOmitted)
        cell_[k][i] = cell_of_group[arm.table->group_of_row[row]];
    });
  }
  worker.in_order(by_counts_ && cells_[0] == 2 ? cell_[0].size() : 0, [&](std::size_t i) {
    in_first_cell_.of[i >= urn_->counts.of[kNegative]] += cell_[0][i] == 0;
  });
}

void Resampler::draw(const Worker& worker, std::uint64_t seed,
                     Scratch<std::uint32_t>& scratch) const {
  Stream start;
  routines().seed_stream(seed, start);
  const Counts counts = urn_->counts;
  const Counts sizes = plan_.stratified ? counts : draw_class_sizes(worker, start, counts);
  for (std::size_t k = 0; k < arms_.size(); ++k) {
    Stream stream = start;  // Each arm replays the same draws, and so sees the same subjects.
    scratch.curves[k] = tabulate(worker, scratch.points[k].data(), cells_[k], [&](Counts* amounts) {
      for (Class c : {kNegative, kPositive}) {
        if (arms_.size() == 1 && cells_[k] == 2) {  // Only how many fall in the first cell matters.
          amounts[0].of[c] =
              draws_below(worker, stream, counts.of[c], sizes.of[c], in_first_cell_.of[c]);
          amounts[1].of[c] = sizes.of[c] - amounts[0].of[c];
          continue;
        }
        const Row* members = cell_[k].data() + c * counts.of[kNegative];
        each_draws(worker, stream, counts.of[c], sizes.of[c], [=](const Row* draws, std::size_t n) {
#pragma GCC unroll 8
          for (std::size_t i = 0; i < n; ++i) ++amounts[members[draws[i]]].of[c];
        });
      }
    });
  }
}

void Resampler::draw(const Worker& worker, std::uint64_t seed, Scratch<double>& scratch) const {
  if (!scratch.weights.data()) {
    scratch.weights =
        Buffer<double>(std::max(arms_.front().subjects->size(), arms_.back().subjects->size()));
    if (!plan_.strata.empty()) scratch.times_drawn = Buffer<double>(plan_.strata.back());
  }
  double* weights = scratch.weights.data();
  if (plan_.strata.empty()) {
    if (urn_) {
      draw_weights(worker, *arms_[0].subjects, *urn_, plan_.stratified, seed, weights);
    } else {
      draw_frequencies(worker, *arms_[0].subjects, plan_.stratified, seed, weights);
    }
    for (std::size_t k = 0; k < arms_.size(); ++k) tally(worker, k, scratch);
    return;
  }
  Stream stream;
  routines().seed_stream(seed, stream);
  for (bool complete = false; !complete;) {
    draw_units(worker, stream, plan_.strata, scratch.times_drawn.data());
    complete = true;
    for (std::size_t k = 0; k < arms_.size(); ++k) {
      const double* given = arms_[k].subjects->weights.data();
      const double* times = scratch.times_drawn.data();
      const Row* units = arms_[k].unit_of_row;
      worker.in_order(arms_[k].subjects->size(), [=](std::size_t row) {
        weights[row] = times[units[row]] * (given ? given[row] : 1);
      });
      complete &= tally(worker, k, scratch);
    }
  }
}

// Returns whether the curve has both classes.
bool Resampler::tally(const Worker& worker, std::size_t k, Scratch<double>& scratch) const {
  const Class* classes = arms_[k].subjects->classes.data();
  const Row* cell = cell_[k].data();
  const double* weights = scratch.weights.data();
  scratch.curves[k] = tabulate(worker, scratch.points[k].data(), cells_[k], [&](Weights* amounts) {
    worker.in_order(cell_[k].size(), [=](std::size_t row) {
      if (classes[row] != kOmitted) amounts[cell[row]].of[classes[row]] += weights[row];
    });
  });
  const Weights all = scratch.curves[k].back();
  return all.of[kNegative] > 0 && all.of[kPositive] > 0;
}

void bootstrap(const Worker& worker, std::span<const Arm> arms, const Statistic& statistic,
               const Resampling& plan, double* replicates) {
  Resampler(worker, arms, plan, statistic.detail())
      .each(worker, [&](const Worker& task, std::size_t r, const auto& curves, const double*) {
        replicates[r] = evaluate(task, statistic, curves[0], *arms[0].table);
        if (arms.size() > 1) replicates[r] -= evaluate(task, statistic, curves[1], *arms[1].table);
      });
}

}  // namespace rankroc
