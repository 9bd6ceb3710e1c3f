#include "kernel/curve/influence.hpp"

#include "kernel/curve/placements.hpp"
#include "kernel/curve/statistics.hpp"

namespace rankroc {
namespace {

// Writes the influence of row_at(j), which has placement_of(row, class), at values[j].
// component - auc = (placement - mean) * slope.
template <class RowAt, class PlacementOf>
void write_influences(const Worker& worker, const Subjects& subjects, Weights totals, Weights mean,
                      std::size_t count, RowAt row_at, PlacementOf placement_of, double* values) {
  const Weights slope{{0.5 / totals.of[kPositive], -0.5 / totals.of[kNegative]}};
  const auto write = [&](auto scaled) {
    const Class* classes = subjects.classes.data();
    // Captured by value, so that the loop keeps them in registers.
    const auto influence_at = [=](std::size_t j) {
      const std::size_t row = row_at(j), own = classes[row];
      if (own == kOmitted) [[unlikely]]
        return 0.0;
      return scaled(double(placement_of(row, own)) - mean.of[own], row, own);
    };
    worker.each_range(count, kPassRows / 4, [&](std::size_t first, std::size_t n, const Worker&) {
      const auto at = influence_at;
      double* __restrict out = values;
#pragma GCC unroll 4
      for (std::size_t j = first; j < first + n; ++j) out[j] = at(j);
    });
  };
  if (const double* weights = subjects.weights.data()) {
    write([=](double gap, std::size_t row, std::size_t own) {
      return gap * slope.of[own] * (weights[row] / totals.of[own]);
    });
  } else {
    const Weights step{{slope.of[0] / totals.of[0], slope.of[1] / totals.of[1]}};
    write([=](double gap, std::size_t, std::size_t own) { return gap * step.of[own]; });
  }
}

template <class RowAt>
void from_table(const Worker& worker, const Subjects& subjects, const TieTable& table, double auc,
                std::size_t count, RowAt row_at, double* values) {
  table.visit([&](auto curve) {
    const double negatives = curve.back().of[kNegative], positives = curve.back().of[kPositive];
    const auto placement_of = [points = curve.data(), groups = table.tie_group_of_row.data()](
                                  std::size_t row, std::size_t own) {
      return placement_at(points + groups[row], own);
    };
    write_influences(worker, subjects, {{negatives, positives}},
                     {{2 * positives * auc, 2 * negatives * (1 - auc)}}, count, row_at,
                     placement_of, values);
  });
}

AucInfluences with_weights(const Worker& worker, const Subjects& subjects,
                           std::span<const Scores> scores) {
  AucInfluences result;
  const auto of_marker = [&](std::size_t k) {
    const TieTable table = make_tie_table(worker, subjects, scores[k], true);
    result.auc[k] = area_under(worker, table);
    Buffer<double> values(subjects.size());
    from_table(worker, subjects, table, result.auc[k], values.size(), std::identity{},
               values.data());
    return values;
  };
  result.of_row = of_marker(0);
  if (scores.size() == 1) return result;
  const Buffer<double> second = of_marker(1);
  worker.in_order(second.size(), [&](std::size_t row) { result.of_row[row] -= second[row]; });
  result.difference = difference_of(result.auc[0], result.auc[1]);
  return result;
}

}  // namespace

void auc_influences(const Worker& worker, const Subjects& subjects, const TieTable& table,
                    double auc, std::span<const Row> rows, double* values) {
  from_table(
      worker, subjects, table, auc, rows.size(), [rows](std::size_t j) { return rows[j]; }, values);
}

AucInfluences auc_influences(const Worker& worker, const Subjects& subjects,
                             std::span<const Scores> scores) {
  if (subjects.weights.data()) return with_weights(worker, subjects, scores);
  const Placements placed = place_rows(worker, subjects, scores);
  AucInfluences result;
  result.of_row = Buffer<double>(subjects.size());
  const auto write = [&](auto placement_of) {
    write_influences(worker, subjects, subjects.sizes(), placed.mean, subjects.size(),
                     std::identity{}, placement_of, result.of_row.data());
  };
  const std::int64_t *a = placed.of_row[0].data(), *b = placed.of_row[1].data(),
                     *twice = placed.twice_concordant;
  for (std::size_t k = 0; k < scores.size(); ++k)
    result.auc[k] = share_of_pairs(twice[k], subjects.counts);
  if (scores.size() == 1) {
    write([a](std::size_t row, std::size_t) { return a[row]; });
  } else {
    write([a, b](std::size_t row, std::size_t) { return a[row] - b[row]; });
    result.difference = share_of_pairs(twice[0] - twice[1], subjects.counts);
  }
  return result;
}

}  // namespace rankroc
