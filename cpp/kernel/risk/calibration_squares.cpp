// A fit's influence is a row's score times the inverse information. A risk of 0 or 1 has no score.
#include "kernel/risk/calibration_squares.hpp"

#include <bit>

#include "kernel/simd/dispatch.hpp"

namespace rankroc {
namespace {

// The spline's coefficients come first. Those whose products are needed lie in the first group.
enum Lane : std::size_t {
  kLevel = kMostKnots,
  kSlope,
  kIntercept,
  kShift,
  kRatio,
  kPrevalence,
  kBrier,
  kExcess,
  kFirstBin
};
static_assert(kShift == kLaneGroup);

// Vector loops may touch a line past its rows.
using Line = double[kMostTileRows + 16];

// Spiegelhalter's: the squared error less what the risk leads one to expect.
double excess_of(double outcome, double risk) { return (outcome - risk) * (1 - 2 * risk); }

// The rows of one tile.
struct Piece {
  Piece(const PooledRows& rows, std::size_t first, std::size_t size)
      : n(size), risks(rows.values() + first), shares(rows.shares() + first) {
    const Class* classes = rows.classes() + first;
    for (std::size_t i = 0; i < n; ++i) outcomes[i] = classes[i];
    for (std::size_t i = 0; i < n; ++i) {
      const bool is_fitted = (risks[i] > 0) & (risks[i] < 1);
      fitted[i] = is_fitted;
      logits[i] = is_fitted ? risks[i] : 0.5;
    }
    std::fill_n(logits + n, kLaneGroup, 0.5);
    routines().logits(logits, n, logits);
  }

  void predict(double intercept, double slope, double* predicted) const {
    const double *covariate = logits, coefficients[] = {intercept, slope};
    routines().logistic_risks({nullptr, n, 2, &covariate, nullptr}, coefficients, predicted);
  }

  std::size_t n;
  const double *risks, *shares;
  alignas(64) Line outcomes, fitted, logits;
};

struct Means {
  double prevalence, risk;
  double spread;  // Of p * (1 - p), for the fitted risks.
  double centre;  // Of the log odds, weighted by that.
  double excess, excess_variance;
};

Means means_of(const Worker& worker, const PooledRows& rows, const CalibrationEstimates& fit) {
  const auto sums = sum_pieces(worker, rows.size(), [&](std::size_t start, std::size_t count) {
    Sums<6> own{};
    for (std::size_t first = start; first < start + count; first += kMostTileRows) {
      const Piece piece(rows, first, std::min(kMostTileRows, start + count - first));
      alignas(64) Line predicted;
      piece.predict(fit.intercept, fit.slope, predicted);
      const double* own_shares = rows.own_shares() + first;
      for (std::size_t i = 0; i < piece.n; ++i) {
        const double share = piece.shares[i], y = piece.outcomes[i], p = piece.risks[i];
        const double spread = share * piece.fitted[i] * predicted[i] * (1 - predicted[i]);
        const double terms[] = {share,
                                share * y,
                                own_shares[i] * p,
                                spread,
                                spread * piece.logits[i],
                                share * excess_of(y, p)};
        for (int k = 0; k < 6; ++k) own.of[k] += terms[k];
      }
    }
    return own;
  });
  const auto [all, positives, risk, spread, logits, excess] = sums.of;
  const double mean = excess / all;
  const auto square = [&](std::size_t i) {
    const double gap = excess_of(rows.classes()[i], rows.values()[i]) - mean;
    return Sums<1>{{rows.shares()[i] * gap * gap}};
  };
  double variance = sum_rows(worker, rows.size(), square).of[0];
  if (variance <= 1e-20 * mean * mean) variance = NAN;  // All are the same, but for rounding.
  return {positives / all, risk, spread, logits / spread, mean, variance};
}

// The bins that hold any weight.
class Bins {
 public:
  struct Bin {
    std::size_t lane;
    double observed, scale;
  };

  explicit Bins(const CalibrationEstimates& fit) {
    for (std::size_t k = 0; k < fit.bins.size(); ++k) {
      const RiskBin& bin = fit.bins[k];
      if (!(bin.weight > 0)) continue;
      bins_.push_back({kFirstBin + k, bin.positives / bin.weight, fit.total / bin.weight});
      tops_.push_back(bin.largest);
    }
    bins_.push_back({SIZE_MAX, 0, 0});  // For any risk beyond them.
    tops_.resize(std::bit_ceil(bins_.size()), HUGE_VAL);
  }

  const Bin& of(double risk) const {
    std::size_t below = 0;
    for (std::size_t step = tops_.size() / 2; step; step /= 2)
      below += step * (tops_[below + step - 1] < risk);
    return bins_[below];
  }

 private:
  std::vector<Bin> bins_;
  std::vector<double> tops_;
};

// The lanes from `start` on.
class Terms final : public Influences {
 public:
  Terms(const PooledRows& rows, const CalibrationEstimates& fit, const Means& means,
        const Bins& bins, std::size_t start)
      : rows_(rows), fit_(fit), means_(means), bins_(bins), start_(start) {}

  void write(std::size_t first, Tile tile) const override {
    std::fill_n(tile.values, tile.rows * tile.width, 0);
    if (start_ < kFirstBin) {
      const Piece piece(rows_, first, tile.rows);
      if (has(kLevel, tile)) write_fit(piece, tile);
      if (has(kLevel, tile) && fit_.coefficients) write_spline(piece, tile);
      if (has(kShift, tile)) write_means(piece, tile);
    }
    for (std::size_t i = 0; i < tile.rows && start_ + tile.width > kFirstBin; ++i) {
      const Bins::Bin& bin = bins_.of(rows_.values()[first + i]);
      if (!has(bin.lane, tile)) continue;
      const double error = rows_.classes()[first + i] - bin.observed;
      at(tile, i, bin.lane) = rows_.shares()[first + i] * bin.scale * error;
    }
  }

  void add_without_outcomes(std::size_t first, Tile tile) const override {
    if (!has(kRatio, tile)) return;
    const double *shares = rows_.own_shares() + first, *risks = rows_.values() + first;
    const double scale = per_risk(), ratio = means_.prevalence * scale, mean = means_.risk;
    for (std::size_t i = 0; i < tile.rows; ++i)
      at(tile, i, kRatio) -= shares[i] * ratio * ((risks[i] - mean) * scale);
  }

 private:
  bool has(std::size_t lane, Tile tile) const { return lane - start_ < tile.width; }
  double& at(Tile tile, std::size_t row, std::size_t lane) const {
    return tile.values[row * tile.width + lane - start_];
  }
  // NaN where next to nothing is expected.
  double per_risk() const { return means_.risk * fit_.total > 1e-140 ? 1 / means_.risk : NAN; }

  void write_fit(const Piece& piece, Tile tile) const {
    alignas(64) Line predicted;
    piece.predict(fit_.intercept, fit_.slope, predicted);
    const double level_error = 1 / std::sqrt(fit_.total * means_.spread);
    const double slope_error = std::sqrt(fit_.slope_variance);
    const double total = fit_.total, centre = means_.centre;
    for (std::size_t i = 0; i < tile.rows; ++i) {
      const double score =
          total * piece.shares[i] * piece.fitted[i] * (piece.outcomes[i] - predicted[i]);
      const double level = score * level_error;
      const double slope = score * (piece.logits[i] - centre) * slope_error;
      at(tile, i, kLevel) = level;
      at(tile, i, kSlope) = slope;
      at(tile, i, kIntercept) = level * level_error - slope * (centre * slope_error);
    }
  }

  void write_spline(const Piece& piece, Tile tile) const {
    alignas(64) Line terms[kMostKnots], scores;
    for (Line& line : terms) std::fill_n(line + tile.rows, kLaneGroup, 0);
    double* const lines[] = {terms[1], terms[2], terms[3], terms[4]};
    for (std::size_t k = std::max<std::size_t>(fit_.spline.terms(), 1); k < kMostKnots; ++k)
      std::fill_n(terms[k], tile.rows, 0);
    fit_.spline.write_terms(piece.logits, tile.rows, lines);
    routines().logistic_risks({nullptr, tile.rows, kMostKnots, lines, nullptr}, fit_.coefficients,
                              scores);
    for (std::size_t i = 0; i < tile.rows; ++i)
      scores[i] = fit_.total * piece.shares[i] * piece.fitted[i] * (piece.outcomes[i] - scores[i]);
    // The matrix is applied row by row, since afterwards it would magnify rounding errors twice.
    for (std::size_t j = 0; j < kMostKnots; ++j) {
      double inverse[kMostKnots];
      std::copy_n(fit_.inverse_information + j * kMostKnots, kMostKnots, inverse);
      for (std::size_t i = 0; i < tile.rows; ++i) {
        double sum = inverse[0];
        for (std::size_t k = 1; k < kMostKnots; ++k) sum += inverse[k] * terms[k][i];
        at(tile, i, j) = sum * scores[i];
      }
    }
  }

  void write_means(const Piece& piece, Tile tile) const {
    alignas(64) Line shifted;
    piece.predict(fit_.shift, 1, shifted);
    const double per_score = fit_.total * fit_.shift_variance, scale = per_risk();
    const double per_excess = std::sqrt(fit_.total / means_.excess_variance);
    const double prevalence = means_.prevalence, brier = fit_.brier, excess = means_.excess;
    for (std::size_t i = 0; i < tile.rows; ++i) {
      const double share = piece.shares[i], y = piece.outcomes[i], p = piece.risks[i];
      at(tile, i, kShift) = share * piece.fitted[i] * (y - shifted[i]) * per_score;
      at(tile, i, kRatio) = share * (y - prevalence) * scale;
      at(tile, i, kPrevalence) = share * (y - prevalence);
      at(tile, i, kBrier) = share * ((y - p) * (y - p) - brier);
      at(tile, i, kExcess) = share * (excess_of(y, p) - excess) * per_excess;
    }
  }

  const PooledRows& rows_;
  const CalibrationEstimates& fit_;
  const Means& means_;
  const Bins& bins_;
  std::size_t start_;
};

}  // namespace

CalibrationSquares calibration_squares(const Worker& worker, const PooledRows& rows,
                                       const CalibrationEstimates& fit, double* of_bins) {
  const Means means = means_of(worker, rows, fit);
  const Bins bins(fit);
  const std::size_t groups = (kFirstBin + fit.bins.size() + kLaneGroup - 1) / kLaneGroup;
  std::vector<double> squares(groups * kLaneGroup);
  double products[kLaneGroup][kLaneGroup] = {};
  const auto of_some = [&](std::size_t start, std::size_t width, const Worker& task) {
    rows.walk(task, width, Terms(rows, fit, means, bins, start), [&](Tile totals) {
      pooled_routines().add_squares(totals, &squares[start]);
      if (start == 0) pooled_routines().add_products(totals, products[0]);
    });
  };
  const std::size_t step = rows.most_lanes();
  worker.limited_to(rows.most_walks(step)).each_range(squares.size(), step, of_some);

  for (std::size_t k = 0; k < fit.bins.size(); ++k)
    of_bins[k] = fit.bins[k].weight > 0 ? squares[kFirstBin + k] : NAN;
  CalibrationSquares result{means.risk,
                            means.centre,
                            fit.total * means.spread,
                            squares[kShift],
                            squares[kIntercept],
                            squares[kRatio],
                            squares[kPrevalence],
                            squares[kBrier],
                            squares[kExcess],
                            squares[kLevel],
                            squares[kSlope],
                            products[kLevel][kSlope],
                            {}};
  for (std::size_t j = 0; j < kMostKnots; ++j)
    std::copy_n(products[j], kMostKnots, result.spline[j]);
  return result;
}

}  // namespace rankroc
