#include "kernel/risk/smooth_calibration.hpp"

#include <array>

#include "kernel/risk/logistic.hpp"
#include "kernel/risk/quantiles.hpp"
#include "kernel/simd/dispatch.hpp"

namespace rankroc {
namespace {

// Knots nearer than this in log odds count as one.
constexpr double kLeastKnotGap = 0.01;
constexpr std::size_t kBlock = 1024;

// Risks with their outcomes. The weights may be null.
struct Rows {
  const double* risks;
  const Class* classes;
  const double* weights;
  std::size_t size;
  bool frequencies;

  double weight(std::size_t i) const { return weights ? weights[i] : 1; }
};

struct Summary {
  Weights weights{}, subjects{};
  double lowest = 1, highest = 0;

  double total_weight() const { return weights.of[kNegative] + weights.of[kPositive]; }
  double share() const { return weights.of[kPositive] / total_weight(); }
  WeightedValues column(const Rows& rows, const double* values) const {
    return {values, rows.weights, rows.size, total_weight(),
            subjects.of[kNegative] + subjects.of[kPositive]};
  }
};

Summary summarise(const Worker& worker, const Rows& rows) {
  Summary summary;
  std::size_t positives = 0;
  worker.in_order(rows.size, [&, rows](std::size_t i) {
    summary.lowest = std::min(summary.lowest, rows.risks[i]);
    summary.highest = std::max(summary.highest, rows.risks[i]);
    positives += rows.classes[i];
  });
  summary.weights = summary.subjects = {{double(rows.size - positives), double(positives)}};
  if (!rows.weights) return summary;
  const auto sums = sum_rows(worker, rows.size, [rows](std::size_t i) {
    const double positive = rows.weights[i] * rows.classes[i];
    return Sums<2>{{rows.weights[i] - positive, positive}};
  });
  summary.weights = {{sums.of[kNegative], sums.of[kPositive]}};
  if (rows.frequencies) summary.subjects = summary.weights;
  return summary;
}

// Harrell's quantiles of the log odds for 3 to 5 knots, less those that coincide. A line has the
// ends for knots, and constant risks have one.
Spline place_knots(const Worker& worker, const Rows& rows, const Summary& summary,
                   std::size_t count) {
  Spline spline;
  if (count < 3) {
    alignas(64) double ends[8] = {summary.lowest, summary.highest};
    routines().logits(ends, 2, ends);
    std::copy_n(ends, ends[1] - ends[0] > 1e-10 ? 2 : 1, spline.knots);
    return spline;
  }
  double knots[kMostKnots];
  const double outer = count == 3 ? 0.1 : 0.05;
  for (std::size_t k = 0; k < count; ++k)
    knots[k] = outer + (1 - 2 * outer) * double(k) / double(count - 1);
  find_quantiles(worker, summary.column(rows, rows.risks), {knots, count}, routines().logits);
  for (std::size_t k = 0, kept = 0; k < count; ++k) {
    if (!kept || knots[k] - spline.knots[kept - 1] > kLeastKnotGap) spline.knots[kept++] = knots[k];
  }
  return spline;
}

// The terms of a spline after the constant, at some risks.
class Terms {
 public:
  explicit Terms(std::size_t rows) : pitch_(rows / 8 * 8 + 24), memory_(kColumns * pitch_) {
    for (std::size_t k = 0; k < kColumns; ++k) columns_[k] = &memory_[k * pitch_];
  }

  void fill(const Worker& worker, const Spline& spline, const double* risks, std::size_t n) const {
    worker.each_range(n, 32 * kBlock, [&](std::size_t start, std::size_t count, const Worker&) {
      for (std::size_t first = start; first < start + count; first += kBlock) {
        const std::size_t size = std::min(kBlock, start + count - first);
        alignas(64) double logits[kBlock];
        routines().logits(risks + first, size, logits);
        spline.write_terms(logits, size, from(first).data());
      }
    });
  }

  const double* const* columns() const { return columns_; }
  std::array<double*, kMostKnots - 1> from(std::size_t row) const {
    return {columns_[0] + row, columns_[1] + row, columns_[2] + row, columns_[3] + row};
  }

 private:
  static constexpr std::size_t kColumns = kMostKnots - 1;

  std::size_t pitch_;
  Buffer<double> memory_;
  double* columns_[kColumns];
};

// Returns false if the coefficients have no finite, unique best value.
bool fit_spline(const Worker& worker, const Rows& rows, const Summary& summary,
                const Spline& spline, const Terms& terms, SmoothCalibration& curve) {
  const std::size_t count = spline.terms();
  LogisticFitter fitter(worker, {rows.classes, rows.size, count, terms.columns(), nullptr});
  // The diagonal is the nearer start for a fair model, and a level line the surer one.
  const double share = summary.share();
  const double level_deviance =
      -2 * summary.total_weight() * (share * std::log(share) + (1 - share) * std::log1p(-share));
  const auto climbs = [&] { return fitter.climb({40, 1e-3, 0}); };
  fitter.start_at(std::array{spline.knots[0], spline.knots[count - 1] - spline.knots[0]});
  if (!(fitter.deviance() < 2 * level_deviance && climbs())) {
    fitter.start_at();
    if (!climbs()) return false;
  }
  if (count > 2 && fitter.is_inflated(1e10)) return false;
  curve.spline = spline;
  for (std::size_t j = 0; j < count; ++j) {
    curve.coefficients[j] = fitter.coefficients()[j];
    for (std::size_t k = 0; k <= j; ++k)
      curve.inverse_information[j][k] = curve.inverse_information[k][j] = fitter.covariance(j, k);
  }
  return true;
}

// Fits the curve to risks within (0, 1) and writes each row's distance from it. A spline that does
// not fit gives way to one with fewer knots. Returns false if not even a line fits.
bool fit_curve(const Worker& worker, const Rows& rows, const Summary& summary,
               SmoothCalibration& curve, double* distances) {
  const double rarer = std::ranges::min(summary.subjects.of);
  if (rarer == 0) return false;
  const Terms terms(rows.size);
  for (std::size_t count = rarer < 30 ? 3 : rarer < 100 ? 4 : 5;; --count) {
    const Spline spline = place_knots(worker, rows, summary, count);
    if (count >= 3 && spline.terms() < 3) continue;
    terms.fill(worker, spline, rows.risks, rows.size);
    if (fit_spline(worker, rows, summary, spline, terms, curve)) break;
    if (count < 3) return false;
  }
  curve.lowest = summary.lowest, curve.highest = summary.highest;
  worker.each_range(rows.size, 8 * kBlock, [&](std::size_t first, std::size_t n, const Worker&) {
    routines().logistic_risks({nullptr, n, curve.spline.terms(), terms.from(first).data(), nullptr},
                              curve.coefficients, distances + first);
    for (std::size_t i = first; i < first + n; ++i)
      distances[i] = std::abs(distances[i] - rows.risks[i]);
  });
  return true;
}

// As fit_curve, where some risks are 0 or 1.
bool fit_around_certain(const Worker& worker, const Rows& rows, SmoothCalibration& curve,
                        double* distances) {
  const auto is_certain = [&](std::size_t i) { return rows.risks[i] == 0 || rows.risks[i] == 1; };
  const Buffer<double> risks(rows.size), weights(rows.weights ? rows.size : 0);
  const Buffer<Class> classes(rows.size);
  Rows rest{risks.data(), classes.data(), rows.weights ? weights.data() : nullptr, 0,
            rows.frequencies};
  double certain[2][2] = {};  // By risk and class.
  worker.in_order(rows.size, [&](std::size_t i) {
    if (is_certain(i)) return void(certain[rows.risks[i] == 1][rows.classes[i]] += rows.weight(i));
    if (rows.weights) weights[rest.size] = rows.weights[i];
    risks[rest.size] = rows.risks[i];
    classes[rest.size++] = rows.classes[i];
  });
  const Summary summary = summarise(worker, rest);
  if (rest.size && !fit_curve(worker, rest, summary, curve, distances)) return false;
  // From the end, so that no distance is overwritten before it has moved.
  worker.in_order(rows.size, [&](std::size_t done) {
    const std::size_t i = rows.size - 1 - done, risk = rows.risks[i] == 1;
    distances[i] = is_certain(i) ? certain[risk][1 - risk] / (certain[risk][0] + certain[risk][1])
                                 : distances[--rest.size];
  });
  return true;
}

void fill_histogram(const Worker& worker, const Rows& rows, SmoothCalibration& curve) {
  const double scale = kHistogramBars / std::max(curve.largest, 1e-300);
  worker.in_order(rows.size, [&curve, rows, scale](std::size_t i) {
    const int bar = std::min(int(rows.risks[i] * scale), int(kHistogramBars) - 1);
    curve.histogram[rows.classes[i]][bar] += rows.weight(i);
  });
}

}  // namespace

SmoothCalibration smooth_calibration(const Worker& worker, const Risks& risks,
                                     const double* weights, bool frequencies) {
  const Rows rows{risks.values.data(), risks.classes.data(), weights, risks.size(), frequencies};
  const Summary summary = summarise(worker, rows);
  SmoothCalibration curve;
  curve.largest = summary.highest;
  fill_histogram(worker, rows, curve);
  const Buffer<double> distances(rows.size);
  const bool fitted = summary.lowest > 0 && summary.highest < 1
                          ? fit_curve(worker, rows, summary, curve, distances.data())
                          : fit_around_certain(worker, rows, curve, distances.data());
  if (!fitted) return curve;
  const auto sums = sum_rows(worker, rows.size, [rows, own = distances.data()](std::size_t i) {
    return Sums<1>{{rows.weight(i) * own[i]}};
  });
  double quantiles[] = {0.5, 0.9};
  find_quantiles(worker, summary.column(rows, distances.data()), quantiles);
  curve.ici = sums.of[0] / summary.total_weight();
  curve.e50 = quantiles[0], curve.e90 = quantiles[1];
  return curve;
}

void terms_at_risks(const Worker& worker, const Spline& spline, const double* risks, std::size_t n,
                    double* terms) {
  const std::size_t count = spline.terms();
  worker.each_range(n, kBlock, [&](std::size_t first, std::size_t size, const Worker&) {
    alignas(64) double logits[kBlock + 8];
    std::fill_n(std::copy_n(risks + first, size, logits), 8, 0.5);
    routines().logits(logits, size, logits);
    double* lines[kMostKnots];
    for (std::size_t k = 0; k < kMostKnots; ++k) {
      lines[k] = terms + k * n + first;
      if (k == 0 || k >= count) std::fill_n(lines[k], size, k == 0);
    }
    spline.write_terms(logits, size, lines + 1);
    for (std::size_t i = 0; i < size; ++i) {
      if (risks[first + i] > 0 && risks[first + i] < 1) continue;
      for (double* line : lines) line[i] = NAN;
    }
  });
}

}  // namespace rankroc
