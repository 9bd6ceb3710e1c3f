#include "kernel/resampler.hpp"

#include <cmath>

#include "kernel/draws.hpp"
#include "kernel/ordering.hpp"

namespace rankroc {
namespace {

// A tie table as the resampler sees it.
struct Cells {
  std::size_t count = 0;
  Buffer<Row> of_group;
};

// Neighbouring groups of one class lie on a straight line in every replicate, so they share a cell
// if the statistic cannot tell.
Cells cells_of(const Worker& worker, const TieTable& table, const Statistic& statistic) {
  Cells cells{0, Buffer<Row>(table.groups)};
  const unsigned mergeable = 1 << kNegative | !statistic.sees_each_positive() << kPositive;
  unsigned previous = 0;
  worker.in_order(table.groups, [&](std::size_t g) {
    unsigned present = 0;
    for (Class c : {kNegative, kPositive}) {
      present |= (table.points[g + 1].of[c] != table.points[g].of[c]) << c;
    }
    cells.count += (g == 0) | (present != previous) | (present == 3) | !(present & mergeable);
    cells.of_group[g] = Row(cells.count - 1);
    previous = present;
  });
  return cells;
}

class Resampler {
 public:
  Resampler(const Worker& worker, const Subjects& subjects, std::span<const TieTable> tables,
            const Statistic& statistic, const Resampling& plan)
      : subjects_(subjects),
        tables_(tables),
        statistic_(statistic),
        plan_(plan),
        urn_(make_urn(worker, subjects)),
        by_counts_(urn_ && (subjects.frequencies || !subjects.weights.data())) {
    for (std::size_t k = 0; k < tables.size(); ++k) {
      cells_[k] = cells_of(worker, tables[k], statistic);
      if (!by_counts_) continue;
      cell_in_urn_[k] = Buffer<Row>(urn_->rows.size());
      worker.in_order(urn_->rows.size(),
                      [&](std::size_t i) { cell_in_urn_[k][i] = cell_of(k, urn_->rows[i]); });
    }
  }

  std::size_t rows_per_replicate() const {
    return urn_ ? std::max(urn_->rows.size(), subjects_.size()) : 64 * subjects_.size();
  }

  void run(const Worker& worker, std::size_t first, std::size_t stop, double* replicates) const {
    const std::size_t most_points = 1 + std::max(cells_[0].count, cells_[1].count);
    if (by_counts_) {
      const Buffer<Counts> points(most_points);
      for (std::size_t r = first; r < stop; ++r) {
        replicates[r] = of_counts(worker, child_seed(plan_.seed, r), points.data());
      }
    } else {
      const Buffer<Weights> points(most_points);
      const Buffer<double> weights(subjects_.size());
      for (std::size_t r = first; r < stop; ++r) {
        replicates[r] =
            of_weights(worker, child_seed(plan_.seed, r), weights.data(), points.data());
      }
    }
  }

 private:
  Row cell_of(std::size_t k, std::size_t row) const {
    return cells_[k].of_group[tables_[k].group_of_row[row]];
  }

  // The statistic, or the difference of two, where fill(k, amounts) tallies table k.
  template <class Amount, class Fill>
  double value_of(const Worker& worker, ByClass<Amount>* points, Fill fill) const {
    double values[2] = {0, 0};
    for (std::size_t k = 0; k < tables_.size(); ++k) {
      const auto curve =
          tabulate(worker, points, cells_[k].count, [&](auto* amounts) { fill(k, amounts); });
      values[k] = evaluate(worker, statistic_, curve);
    }
    return values[0] - values[1];
  }

  double of_counts(const Worker& worker, std::uint64_t seed, Counts* points) const {
    Stream start;
    routines().seed_stream(seed, start);
    const Counts counts = urn_->counts;
    const Counts sizes = plan_.stratified ? counts : draw_class_sizes(worker, start, counts);
    return value_of(worker, points, [&](std::size_t k, Counts* amounts) {
      Stream stream = start;  // Each table replays the same draws, and so sees the same subjects.
      for (Class c : {kNegative, kPositive}) {
        const Row* members = cell_in_urn_[k].data() + c * counts.of[kNegative];
        each_draws(worker, stream, counts.of[c], sizes.of[c], [=](const Row* draws, std::size_t n) {
#pragma GCC unroll 8
          for (std::size_t i = 0; i < n; ++i) ++amounts[members[draws[i]]].of[c];
        });
      }
    });
  }

  double of_weights(const Worker& worker, std::uint64_t seed, double* weights,
                    Weights* points) const {
    if (urn_) {
      draw_weights(worker, subjects_, *urn_, plan_.stratified, seed, weights);
    } else {
      draw_frequencies(worker, subjects_, plan_.stratified, seed, weights);
    }
    return value_of(worker, points, [&](std::size_t k, Weights* amounts) {
      worker.in_order(subjects_.size(), [&](std::size_t row) {
        const Class found = subjects_.classes[row];
        if (found != kOmitted) amounts[cell_of(k, row)].of[found] += weights[row];
      });
    });
  }

  const Subjects& subjects_;
  const std::span<const TieTable> tables_;
  const Statistic& statistic_;
  const Resampling& plan_;
  const std::optional<Urn> urn_;
  const bool by_counts_;  // Every draw adds one, which is the fast case.
  Cells cells_[2];
  Buffer<Row> cell_in_urn_[2];
};

}  // namespace

void bootstrap(const Worker& worker, const Subjects& subjects, std::span<const TieTable> tables,
               const Statistic& statistic, const Resampling& plan, double* replicates) {
  const Resampler resampler(worker, subjects, tables, statistic, plan);
  const std::size_t grain = 1 + (kPassRows / 4) / (resampler.rows_per_replicate() + 64);
  worker.each_range(plan.replicates, grain,
                    [&](std::size_t first, std::size_t n, const Worker& task) {
                      resampler.run(task, first, first + n, replicates);
                      task.report_done(n);
                    });
}

Spread spread_of(const Worker& worker, std::span<const double> values, const double (&levels)[2]) {
  const std::size_t n = values.size();
  const Buffer<Class> classes(n);
  double sum = 0, squares = 0;
  worker.in_order(n, [&](std::size_t i) {
    classes[i] = kNegative;
    sum += values[i] - values[0];
  });
  if (std::isnan(sum)) return {NAN, {NAN, NAN}};
  const double mean = values[0] + sum / double(n);
  worker.in_order(n, [&](std::size_t i) { squares += (values[i] - mean) * (values[i] - mean); });
  const double deviation = std::sqrt(squares / double(n - 1));
  Spread spread{deviation < kRoundingError ? 0 : deviation, {}};

  const Column column{reinterpret_cast<const char*>(values.data()), sizeof(double)};
  const Ranking ranking = rank(worker, {column, false, classes.data(), n, n});
  for (int k : {0, 1}) {
    const double place = levels[k] * double(n - 1);
    const auto below = std::min(std::size_t(place), n - 1);
    spread.quantiles[k] =
        std::lerp(values[ranking.order[below]], values[ranking.order[std::min(below + 1, n - 1)]],
                  place - double(below));
  }
  return spread;
}

}  // namespace rankroc
