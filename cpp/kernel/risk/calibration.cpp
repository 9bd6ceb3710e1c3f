#include "kernel/risk/calibration.hpp"

#include <array>

#include "kernel/risk/logistic.hpp"
#include "kernel/simd/dispatch.hpp"

namespace rankroc {
namespace {

// The lowest and highest risk of each class.
struct RiskRanges {
  double low[2] = {1, 1}, high[2] = {0, 0};

  double least() const { return std::ranges::min(low); }
  double most() const { return std::ranges::max(high); }
};

RiskRanges ranges_of(const Worker& worker, const Risks& risks) {
  RiskRanges ranges;
  worker.in_order(risks.size(), [&](std::size_t i) {
    const double risk = risks.values[i];
    const Class c = risks.classes[i];
    if (risk < ranges.low[c]) ranges.low[c] = risk;
    if (risk > ranges.high[c]) ranges.high[c] = risk;
  });
  return ranges;
}

Calibration::Obstacle obstacle_to_slope(const RiskRanges& ranges) {
  const double least = ranges.least(), most = ranges.most();
  // Closer than this, the log odds differ by little but their rounding errors.
  if (most - least <= 1e-10 * std::min(most, 1 - least)) return Calibration::kConstant;
  const bool separated = ranges.high[0] <= ranges.low[1] || ranges.high[1] <= ranges.low[0];
  return separated ? Calibration::kSeparated : Calibration::kNone;
}

// The rows whose risk is neither 0 nor 1. The others are counted in `result`.
Risks without_certain(const Worker& worker, const Risks& risks, Calibration& result) {
  const auto is_certain = [&](std::size_t i) {
    return risks.values[i] == 0 || risks.values[i] == 1;
  };
  Counts kept{};
  worker.in_order(risks.size(), [&](std::size_t i) {
    const Class c = risks.classes[i];
    if (!is_certain(i)) return void(++kept.of[c]);
    result.certain.of[c] += risks.subjects(i);
    if (risks.values[i] != c) result.certain_failed += risks.subjects(i);
  });
  Risks rest(kept, risks.weights.data() != nullptr);
  rest.frequencies = risks.frequencies;
  rest.totals = {};
  std::size_t next = 0;
  worker.in_order(risks.size(), [&](std::size_t i) {
    if (is_certain(i)) return;
    if (rest.weights.data()) rest.weights[next] = risks.weights[i];
    rest.totals.of[risks.classes[i]] += risks.weight(i);
    rest.values[next] = risks.values[i];
    rest.classes[next++] = risks.classes[i];
  });
  return rest;
}

// An intercept, and one covariate unless that is null.
LogisticModel model_of(const Risks& risks, const double* const* covariate, const double* offset) {
  LogisticModel model{risks.classes.data(), risks.size(), covariate ? 2u : 1u, covariate, offset};
  model.weights = risks.weights.data();
  return model;
}

// `logits` are logit(risk) - centre, which keeps the information well conditioned.
void fit_both(const Worker& worker, const Risks& risks, const double* logits, double centre,
              Calibration& result) {
  const double share = risks.prevalence(), n = risks.total_weight();
  const double null_deviance =
      -2 * n * (share * std::log(share) + (1 - share) * std::log1p(-share));
  LogisticFitter fit(worker, model_of(risks, &logits, nullptr));
  const auto converges_from = [&](double intercept, double slope) {
    fit.start_at(std::array{intercept, slope});
    return fit.climb();
  };
  // Slope 1 is the nearer start for a fair model, and slope 0 the surer one.
  const bool fair = result.deviances[1] < null_deviance;
  if (!(fair && converges_from(result.shift + centre, 1)) && !converges_from(0, 0))
    return void(result.obstacle = Calibration::kNotConverged);
  const double a = fit.covariance(0, 0), b = fit.covariance(0, 1), c = fit.covariance(1, 1);
  result.slope = fit.coefficients()[1];
  result.intercept = fit.coefficients()[0] - result.slope * centre;
  result.slope_variance = c;
  result.intercept_variance = a + centre * (centre * c - 2 * b);
  const double u = fit.coefficients()[0] - centre, v = result.slope - 1;
  result.wald = (c * u * u - 2 * b * u * v + a * v * v) / (a * c - b * b);
  result.deviances[2] = fit.deviance();
}

// Fits the intercept at slope 1, and then both.
void fit_models(const Worker& worker, const Risks& risks, const RiskRanges& ranges,
                Calibration& result) {
  const std::size_t n = risks.size();
  if (std::ranges::min(risks.totals.of) == 0) return void(result.obstacle = Calibration::kOneClass);
  const Buffer<double> logits(n);
  worker.each_range(n, kPassRows, [&](std::size_t first, std::size_t count, const Worker&) {
    routines().logits(risks.values.data() + first, count, logits.data() + first);
  });
  LogisticFitter shifted(worker, model_of(risks, nullptr, logits.data()));
  shifted.start_at();
  result.deviances[0] = shifted.deviance();
  if (!shifted.climb()) return void(result.obstacle = Calibration::kNotConverged);
  result.shift = shifted.coefficients()[0];
  result.shift_variance = shifted.covariance(0, 0);
  result.deviances[1] = shifted.deviance();
  result.obstacle = obstacle_to_slope(ranges);
  if (result.obstacle != Calibration::kNone) return;
  // The rows that weigh in the fit lie where the classes overlap.
  const Buffer<double> overlap(2);
  overlap[0] = std::ranges::max(ranges.low), overlap[1] = std::ranges::min(ranges.high);
  routines().logits(overlap.data(), 2, overlap.data());
  const double mean =
      weighted_sums(worker, risks, [&](std::size_t i) { return Sums<1>{{logits[i]}}; }).of[0] /
      risks.total_weight();
  const double centre = std::min(std::max(mean, overlap[0]), overlap[1]);
  worker.in_order(n, [&](std::size_t i) { logits[i] -= centre; });
  fit_both(worker, risks, logits.data(), centre, result);
}

}  // namespace

Calibration calibrate(const Worker& worker, const Risks& risks) {
  const auto sums = weighted_sums(worker, risks, [&](std::size_t i) {
    const double p = risks.values[i], error = risks.classes[i] - p, factor = 1 - 2 * p;
    const double square = error * error;
    return Sums<6>{
        {p, square, error * factor, factor * factor * p * (1 - p), p * p, square * square}};
  });
  Calibration result{Calibration::kNone, sums.of[0], sums.of[1] / risks.total_weight(),
                     sums.of[2],         sums.of[3], sums.of[4],
                     sums.of[5]};
  if (const RiskRanges ranges = ranges_of(worker, risks); ranges.least() > 0 && ranges.most() < 1) {
    fit_models(worker, risks, ranges, result);
  } else {
    const Risks rest = without_certain(worker, risks, result);
    fit_models(worker, rest, ranges_of(worker, rest), result);
  }
  return result;
}

}  // namespace rankroc
