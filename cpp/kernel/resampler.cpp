#include "kernel/resampler.hpp"

#include <cmath>

#include "kernel/dispatch.hpp"
#include "kernel/ordering.hpp"

namespace rankroc {
namespace {

constexpr std::size_t kDrawBlock = 1024;

// Calls use(draws, count) until `n` draws from [0, bound) are made.
template <class Use>
void each_draws(const Worker& worker, Stream& stream, std::uint32_t bound, std::size_t n, Use use) {
  alignas(64) std::uint32_t draws[kDrawBlock];
  for (std::size_t done = 0; done < n; done += kDrawBlock) {
    if (done && done % kPassRows == 0) worker.check();
    const std::size_t count = std::min(kDrawBlock, n - done);
    routines().draw(stream, bound, count, draws);
    use(draws, count);
  }
}

// The class sizes of an unstratified replicate, drawn again until it has both classes.
Counts draw_class_sizes(const Worker& worker, Stream& stream, Counts counts) {
  const auto all = Row(total(counts));
  Row positives = 0;
  while (positives == 0 || positives == all) {
    positives = 0;
    each_draws(worker, stream, all, all, [&](const std::uint32_t* draws, std::size_t n) {
      for (std::size_t i = 0; i < n; ++i) positives += draws[i] < counts.of[kPositive];
    });
  }
  return {{all - positives, positives}};
}

// A tie table by subject: the cell of each negative and then of each positive, in row order.
struct Cells {
  std::size_t count = 0;
  Buffer<Row> of_subject;
};

// Neighbouring groups of one class lie on a straight line in every replicate, so they share a cell
// if the statistic cannot tell.
Cells cells_of(const Worker& worker, const Subjects& subjects, const TieTable& table,
               const Statistic& statistic) {
  Cells cells{0, Buffer<Row>(subjects.used())};
  const Buffer<Row> cell_of_group(table.groups);
  const unsigned mergeable = 1 << kNegative | !statistic.sees_each_positive() << kPositive;
  unsigned previous = 0;
  worker.in_order(table.groups, [&](std::size_t g) {
    unsigned present = 0;
    for (Class c : {kNegative, kPositive})
      present |= (table.points[g + 1].of[c] != table.points[g].of[c]) << c;
    cells.count += (g == 0) | (present != previous) | (present == 3) | !(present & mergeable);
    cell_of_group[g] = Row(cells.count - 1);
    previous = present;
  });
  std::size_t next[2] = {0, subjects.counts.of[kNegative]};
  worker.in_order(subjects.size(), [&](std::size_t row) {
    const Class found = subjects.classes[row];
    if (found != kOmitted) cells.of_subject[next[found]++] = cell_of_group[table.group_of_row[row]];
  });
  return cells;
}

}  // namespace

void bootstrap(const Worker& worker, const Subjects& subjects, std::span<const TieTable> tables,
               const Statistic& statistic, const Resampling& plan, double* replicates) {
  Cells cells[2];
  std::size_t most_cells = 0;
  for (std::size_t k = 0; k < tables.size(); ++k) {
    cells[k] = cells_of(worker, subjects, tables[k], statistic);
    most_cells = std::max(most_cells, cells[k].count);
  }
  const Counts counts = subjects.counts;
  const auto replicate = [&](const Worker& task, std::size_t k, const Stream& start, Counts sizes,
                             Counts* points) {
    Stream stream = start;
    const auto curve = tabulate(task, points, cells[k].count, [&](Counts* amounts) {
      for (Class c : {kNegative, kPositive}) {
        const Row* members = cells[k].of_subject.data() + c * counts.of[kNegative];
        each_draws(task, stream, counts.of[c], sizes.of[c], [=](const auto* draws, std::size_t n) {
#pragma GCC unroll 8
          for (std::size_t i = 0; i < n; ++i) ++amounts[members[draws[i]]].of[c];
        });
      }
    });
    return evaluate(task, statistic, curve);
  };
  const std::size_t grain = 1 + (kPassRows / 4) / (subjects.used() + 64);
  worker.each_range(
      plan.replicates, grain, [&](std::size_t first, std::size_t n, const Worker& task) {
        const Buffer<Counts> points(most_cells + 1);
        for (std::size_t r = first; r < first + n; ++r) {
          Stream stream;
          routines().seed_stream(child_seed(plan.seed, r), stream);
          const Counts sizes = plan.stratified ? counts : draw_class_sizes(task, stream, counts);
          // Each table starts from the same stream, and so sees the same subjects.
          replicates[r] = replicate(task, 0, stream, sizes, points.data());
          if (tables.size() > 1) replicates[r] -= replicate(task, 1, stream, sizes, points.data());
        }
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
  Spread spread{std::sqrt(squares / double(n - 1)), {}};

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
