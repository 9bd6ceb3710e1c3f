#include "kernel/inference/measures.hpp"

#include "kernel/inference/extremes.hpp"

namespace rankroc {
namespace {

double above_zero(double rate, double size) { return rate == 0 ? 0.5 / greater(size, 1) : rate; }

double weighted_sum(ByCell weights, ByCell cells) {
  return weights.tp * cells.tp + weights.fn * cells.fn + weights.fp * cells.fp +
         weights.tn * cells.tn;
}

ByCell rates_of(ByCell amounts) {
  const auto [tp, fn, fp, tn] = amounts;
  return {tp / (tp + fn), fn / (tp + fn), fp / (fp + tn), tn / (fp + tn)};
}

// Turns derivatives by the rates into those by the amounts.
ByCell by_amounts(ByCell slopes, ByCell amounts, ByCell rates) {
  const double up = (slopes.tp - slopes.fn) / (amounts.tp + amounts.fn);
  const double down = (slopes.fp - slopes.tn) / (amounts.fp + amounts.tn);
  return {up * rates.fn, -up * rates.tp, down * rates.tn, -down * rates.fp};
}

}  // namespace

Linearised linearised_ratio(ByCell amounts, ByCell top, ByCell bottom, double of_rates,
                            double n_negatives) {
  const ByCell cells = of_rates ? rates_of(amounts) : amounts;
  const double divisor = above_zero(weighted_sum(bottom, cells), n_negatives);
  const double value = weighted_sum(top, cells) / divisor;
  const auto slope = [&](double above, double below) { return (above - value * below) / divisor; };
  const ByCell slopes{slope(top.tp, bottom.tp), slope(top.fn, bottom.fn), slope(top.fp, bottom.fp),
                      slope(top.tn, bottom.tn)};
  return {value, of_rates ? by_amounts(slopes, amounts, cells) : slopes};
}

Linearised linearised_odds_ratio(ByCell amounts, double n_positives, double n_negatives) {
  const ByCell rates = rates_of(amounts);
  const double fnr = above_zero(rates.fn, n_positives), fpr = above_zero(rates.fp, n_negatives);
  const double divisor = fnr * fpr, value = rates.tp * rates.tn / divisor;
  const ByCell slopes{rates.tn / divisor, -value / fnr, -value / fpr, rates.tp / divisor};
  return {value, by_amounts(slopes, amounts, rates)};
}

}  // namespace rankroc
