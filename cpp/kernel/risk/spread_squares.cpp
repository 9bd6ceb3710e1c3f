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
  double last = risks[*std::find_if(order, order + n, [=](Row row) { return shares[row] > 0; })];
  const auto sums =
      sum_rows(worker, n, [=](std::size_t i) { return Sums<1>{{shares[i] * (risks[i] - last)}}; });
  Buffer<double> distances(n);
  // `excess` is the share below less that above. In integers, the order of tied rows changes
  // nothing.
  worker.in_order(n, [=, out = distances.data(), distance = sums.of[0],
                      excess = -(std::int64_t{1} << 61)](std::size_t place) mutable {
    const Row row = order[place];
    if (shares[row] > 0)
      distance += (risks[row] - std::exchange(last, risks[row])) * (double(excess) * 0x1p-61);
    excess += std::int64_t(shares[row] * 0x1p62);
    out[row] = distance;
  });
  return distances;
}

class Spread final : public Influences {
 public:
  Spread(const Worker& worker, const PooledRows& rows)
      : rows_(rows), distances_(mean_distances(worker, rows)) {
    const auto amounts = sum_rows(worker, rows.size(), [&](std::size_t i) {
      return Sums<2>{{rows.shares()[i], rows.shares()[i] * rows.classes()[i]}};
    });
    prevalence_ = amounts.of[1] / amounts.of[0];
    inverse_scale_ = 1 / (prevalence_ * (1 - prevalence_));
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
      const double error = rows_.shares()[first + i] * (rows_.classes()[first + i] - prevalence_);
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
