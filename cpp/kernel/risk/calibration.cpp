#include "kernel/risk/calibration.hpp"

#include <array>
#include <optional>

#include "kernel/risk/condensed.hpp"
#include "kernel/risk/logistic.hpp"
#include "kernel/simd/dispatch.hpp"

namespace rankroc {
namespace {

// Beyond these log odds the likelihood is nearly straight, and needs no bins.
constexpr double kFarLogit = 16;

RiskRanges ranges_of(const Worker& worker, const Risks& risks) {
  return ranges_of(worker, risks.values.data(), risks.classes.data(), risks.size());
}

Calibration::Obstacle obstacle_to_slope(const RiskRanges& ranges) {
  const double least = lowest(ranges), most = highest(ranges);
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

// The log odds are the covariate if `has_slope`, and else the offset. `rows` must outlive it.
LogisticModel model_of(const LogitRows& rows, bool has_slope) {
  LogisticModel model{rows.classes, rows.size, has_slope ? 2u : 1u,
                      has_slope ? &rows.logits : nullptr, has_slope ? nullptr : rows.logits};
  model.weights = rows.weights;
  return model;
}

bool climbs_from(LogisticFitter& fitter, std::span<const double> coefficients) {
  fitter.start_at(coefficients);
  return fitter.climb();
}

// The log odds less a centre, which keeps the information well conditioned.
struct CentredRows {
  LogitRows all;
  std::optional<LogitRows> condensed;
  double centre, magnitude;
};

void fit_both(const Worker& worker, const Risks& risks, const CentredRows& rows,
              Calibration& result) {
  const double share = risks.prevalence(), n = risks.total_weight(), centre = rows.centre;
  const double null_deviance =
      -2 * n * (share * std::log(share) + (1 - share) * std::log1p(-share));
  // Slope 1 is the nearer start for a fair model, and slope 0 the surer one.
  const auto climbs_from_afar = [&](LogisticFitter& fitter) {
    const bool fair = result.deviances[1] < null_deviance;
    return (fair && climbs_from(fitter, std::array{result.shift + centre, 1.0})) ||
           climbs_from(fitter, {});
  };
  LogisticFitter fit(worker, model_of(rows.all, true), &rows.magnitude);
  const auto climbs_from_condensed = [&] {
    LogisticFitter rough(worker, model_of(*rows.condensed, true));
    return climbs_from_afar(rough) && climbs_from(fit, rough.coefficients());
  };
  if (!(rows.condensed && climbs_from_condensed()) && !climbs_from_afar(fit))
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

// Fits the intercept at slope 1. Returns whether it converged.
bool fit_shift(const Worker& worker, const LogitRows& rows,
               const std::optional<CondensedRows>& condensed, Calibration& result) {
  LogisticFitter fit(worker, model_of(rows, false));
  fit.start_at();
  result.deviances[0] = fit.deviance();
  if (condensed) {
    LogisticFitter rough(worker, model_of(condensed->rows(), false));
    if (climbs_from(rough, {})) fit.start_at(rough.coefficients());
  }
  if (!fit.climb()) return false;
  result.shift = fit.coefficients()[0];
  result.shift_variance = fit.covariance(0, 0);
  result.deviances[1] = fit.deviance();
  return true;
}

double weighted_sum(const Worker& worker, const LogitRows& rows) {
  const auto term = [rows](std::size_t i) {
    return Sums<1>{{rows.weights ? rows.weights[i] * rows.logits[i] : rows.logits[i]}};
  };
  return sum_rows(worker, rows.size, term).of[0];
}

// Fits the intercept at slope 1, and then both.
void fit_models(const Worker& worker, const Risks& risks, const RiskRanges& ranges,
                Calibration& result) {
  const std::size_t n = risks.size();
  if (std::ranges::min(risks.totals.of) == 0) return void(result.obstacle = Calibration::kOneClass);
  const Buffer<double> logits = logits_of(worker, risks.values.data(), n);
  const LogitRows rows{logits.data(), risks.classes.data(), risks.weights.data(), n};
  const double low = logit_of(lowest(ranges)), high = logit_of(highest(ranges));
  std::optional<CondensedRows> condensed;
  if (n >= kFewestCondensed)
    condensed.emplace(worker, rows, std::max(low, -kFarLogit), std::min(high, kFarLogit));
  if (!fit_shift(worker, rows, condensed, result))
    return void(result.obstacle = Calibration::kNotConverged);
  result.obstacle = obstacle_to_slope(ranges);
  if (result.obstacle != Calibration::kNone) return;
  // The rows that weigh in the fit lie where the classes overlap.
  const double mean =
      weighted_sum(worker, condensed ? condensed->rows() : rows) / risks.total_weight();
  const double centre = std::min(std::max(mean, logit_of(std::ranges::max(ranges.low))),
                                 logit_of(std::ranges::min(ranges.high)));
  worker.each_range(n, kPassRows, [&](std::size_t first, std::size_t count, const Worker&) {
    for (double& logit : std::span(&logits[first], count)) logit -= centre;
  });
  CentredRows centred{rows, {}, centre, std::max(high - centre, centre - low)};
  if (condensed) {
    condensed->subtract(centre);
    centred.condensed = condensed->rows();
  }
  fit_both(worker, risks, centred, result);
}

}  // namespace

Calibration calibrate(const Worker& worker, const Risks& risks) {
  const auto sums = sum_pieces(worker, risks.size(), [&](std::size_t first, std::size_t n) {
    const double* weights = risks.weights.data() ? &risks.weights[first] : nullptr;
    return routines().risk_sums(&risks.values[first], &risks.classes[first], weights, n);
  });
  Calibration result{Calibration::kNone, sums.of[0], sums.of[1] / risks.total_weight(),
                     sums.of[2],         sums.of[3], sums.of[4],
                     sums.of[5]};
  if (const RiskRanges ranges = ranges_of(worker, risks);
      lowest(ranges) > 0 && highest(ranges) < 1) {
    fit_models(worker, risks, ranges, result);
  } else {
    const Risks rest = without_certain(worker, risks, result);
    fit_models(worker, rest, ranges_of(worker, rest), result);
  }
  return result;
}

}  // namespace rankroc
