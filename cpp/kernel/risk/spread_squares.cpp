// Each measure is a mean over prevalence * (1 - prevalence).
#include "kernel/risk/spread_squares.hpp"

#include <array>
#include <cmath>

#include "kernel/risk/risks.hpp"

namespace rankroc {
namespace {

// For each row in use, the mean distance of all risks from its own.
Buffer<double> mean_distances(const Worker& worker, const PooledRows& rows) {
  const std::size_t n = rows.size();
  const double *risks = rows.values(), *shares = rows.own_shares();
  const Column column{reinterpret_cast<const char*>(risks), sizeof(double)};
  const Ranking ranking = rank(worker, {column, false, rows.classes(), n, n});
  const Row* order = ranking.order.data();
  // Shares are summed as integers, so that the order of tied rows changes nothing.
  const auto whole = [=](Row row) { return std::int64_t(shares[row] * 0x1p62); };
  std::size_t middle = 0;
  std::int64_t to_middle = -(std::int64_t{1} << 61);  // The share before it, less a half.
  while (middle + 1 < n && to_middle + whole(order[middle]) < 0) {
    to_middle += whole(order[middle]);
    if (++middle % kPassRows == 0) worker.check();
  }
  // The distance grows both ways from the median, so nothing cancels.
  const double median = risks[order[middle]];
  const auto least = sum_rows(
      worker, n, [=](std::size_t i) { return Sums<1>{{shares[i] * std::abs(risks[i] - median)}}; });
  Buffer<double> distances(n);
  for (const bool up : {false, true}) {
    worker.in_order(up ? n - middle : middle,
                    [=, out = distances.data(), distance = least.of[0], last = median,
                     excess = to_middle](std::size_t k) mutable {
                      const Row row = order[up ? middle + k : middle - 1 - k];
                      if (shares[row] > 0) {
                        const double step = risks[row] - std::exchange(last, risks[row]);
                        distance += step * (double(excess) * 0x1p-61);
                      }
                      excess += up ? whole(row) : -whole(row);
                      out[row] = distance;
                    });
  }
  return distances;
}

class Spread final : public Influences {
 public:
  Spread(const Worker& worker, const PooledRows& rows)
      : rows_(rows), distances_(mean_distances(worker, rows)) {
    const auto amounts = sum_rows(worker, rows.size(), [&](std::size_t i) {
      const double share = rows.shares()[i], y = rows.classes()[i];
      return Sums<2>{{share * (1 - y), share * y}};
    });
    const auto [negatives, positives] = amounts.of;
    prevalence_ = positives / (negatives + positives);
    errors_[kNegative] = -prevalence_;
    errors_[kPositive] = negatives / (negatives + positives);
    inverse_scale_ = 1 / (prevalence_ * errors_[kPositive]);
    const auto sums = sum_rows(worker, rows.size(), [&](std::size_t i) {
      const double share = rows.own_shares()[i], gap = rows.values()[i] - prevalence_;
      const auto [a, b, c] = values_at(i);
      // Pietra's mean has a kink at a risk that equals the prevalence, but for rounding.
      const int side = (gap > 1e-10 * prevalence_) - (gap < -1e-10 * prevalence_);
      return Sums<5>{{share * a, share * b, share * c, share * side, share * gap}};
    });
    // How each mean grows with the prevalence.
    const double slopes[] = {0, -sums.of[3] / 2, -2 * sums.of[4]};
    for (int k = 0; k < 3; ++k) {
      means_[k] = sums.of[k];
      estimates[k] = means_[k] * inverse_scale_ / (k == 0 ? 2 : 1);  // Gini's has each pair twice.
      by_prevalence_[k] = (slopes[k] - estimates[k] * (1 - 2 * prevalence_)) * inverse_scale_;
    }
  }

  void write(std::size_t first, Tile tile) const override {
    for (std::size_t i = 0; i < tile.rows; ++i) {
      const double error = rows_.shares()[first + i] * errors_[rows_.classes()[first + i]];
      for (std::size_t k = 0; k < kLaneGroup; ++k)
        tile.values[i * kLaneGroup + k] = by_prevalence_[k] * error;
    }
  }

  void add_without_outcomes(std::size_t first, Tile tile) const override {
    for (std::size_t i = 0; i < tile.rows; ++i) {
      const double scale = rows_.own_shares()[first + i] * inverse_scale_;
      const auto values = values_at(first + i);
      for (int k = 0; k < 3; ++k)
        tile.values[i * kLaneGroup + k] += scale * (values[k] - means_[k]);
    }
  }

  double estimates[3];

 private:
  std::array<double, 3> values_at(std::size_t i) const {
    const double gap = rows_.values()[i] - prevalence_;
    return {distances_[i], std::abs(gap) / 2, gap * gap};
  }

  const PooledRows& rows_;
  Buffer<double> distances_;
  double errors_[2];  // Each class's outcome less the prevalence.
  double prevalence_, inverse_scale_, means_[3], by_prevalence_[kLaneGroup] = {};
};

}  // namespace

SpreadSquares spread_squares(const Worker& worker, const PooledRows& rows) {
  const Spread spread(worker, rows);
  double squares[kLaneGroup] = {};
  rows.walk(worker, kLaneGroup, spread,
            [&](Tile totals) { pooled_routines().add_squares(totals, squares); });
  const auto [gini, pietra, scaled_brier] = spread.estimates;
  return {{gini, pietra, scaled_brier}, {squares[0], squares[1], squares[2]}};
}

}  // namespace rankroc
