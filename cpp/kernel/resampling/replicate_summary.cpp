#include "kernel/resampling/replicate_summary.hpp"

#include "kernel/curve/statistics.hpp"
#include "kernel/order/ranking.hpp"

namespace rankroc {
namespace {

// The sum of term(value), in parts that need not wait for each other.
template <class Term>
double sum_of(const Worker& worker, std::span<const double> values, Term term) {
  constexpr std::size_t kParts = 8;
  double sum = 0;
  for (std::size_t first = 0; first < values.size(); first += kPassRows) {
    if (first) worker.check();
    const std::size_t stop = std::min(values.size(), first + kPassRows);
    double parts[kParts] = {};
    std::size_t i = first;
    for (; i + kParts <= stop; i += kParts) {
      for (std::size_t k = 0; k < kParts; ++k) parts[k] += term(values[i + k]);
    }
    for (; i < stop; ++i) sum += term(values[i]);
    for (const double part : parts) sum += part;
  }
  return sum;
}

// Copies the values for which keep(value) holds, and returns them.
template <class Keep>
std::span<const double> copy_if(const Worker& worker, std::span<const double> values,
                                const Buffer<double>& space, Keep keep) {
  double* next = space.data();
  worker.in_order(values.size(), [&next, keep, from = values.data()](std::size_t i) {
    const double value = *next = from[i];
    next += keep(value);
  });
  return {space.data(), next};
}

// The values that are not NaN. If there are others, these are copied to `space`.
std::span<const double> defined_of(const Worker& worker, std::span<const double> values,
                                   Buffer<double>& space) {
  if (!std::isnan(sum_of(worker, values, [](double x) { return x; }))) return values;
  space = Buffer<double>(values.size());
  return copy_if(worker, values, space, [](double x) { return !std::isnan(x); });
}

double deviation_of(const Worker& worker, std::span<const double> values) {
  if (values.size() < 2) return NAN;
  const double n = double(values.size()), first = values[0];
  const double mean = first + sum_of(worker, values, [=](double x) { return x - first; }) / n;
  const double squares = sum_of(worker, values, [=](double x) { return (x - mean) * (x - mean); });
  const double deviation = std::sqrt(squares / (n - 1));
  return deviation < kRoundingError ? 0 : deviation;
}

class Sorted {
 public:
  Sorted(const Worker& worker, std::span<const double> values) : values_(values) {
    const Buffer<Class> classes(values.size());
    std::fill_n(classes.data(), classes.size(), kNegative);
    const Column column{reinterpret_cast<const char*>(values.data()), sizeof(double)};
    ranking_ = rank(worker, {column, false, classes.data(), values.size(), values.size()});
  }

  double operator[](std::size_t i) const { return values_[ranking_.order[i]]; }

 private:
  std::span<const double> values_;
  Ranking ranking_;
};

// The quantile of `n` values, of which at(i) is the i-th smallest.
template <class At>
double quantile_of(std::size_t n, double level, At at) {
  if (std::isnan(level)) return NAN;
  const double place = level * double(n - 1);
  const auto below = std::min(std::size_t(place), n - 1);
  const double from = at(below), to = at(std::min(below + 1, n - 1));
  if (std::isinf(to)) return place > double(below) ? to : from;
  return std::lerp(from, to, place - double(below));
}

// Sorts only the two tails, which the first few values mark out. Returns false if a quantile turns
// out to lie between them.
bool quantiles_from_tails(const Worker& worker, std::span<const double> values,
                          std::array<double, 2> levels, double* quantiles) {
  constexpr std::size_t kPilot = 128;
  const std::size_t n = values.size();
  if (n < 4 * kPilot) return false;
  const Sorted pilot(worker, values.first(kPilot));
  double low = -HUGE_VAL, high = HUGE_VAL;
  for (const double level : levels) {
    if (std::isnan(level)) continue;
    const double expected = kPilot * std::min(level, 1 - level);
    const auto depth = std::size_t(expected + 2.5 * std::sqrt(expected) + 1);
    if (level < 0.5) low = std::max(low, pilot[depth]);
    if (level >= 0.5) high = std::min(high, pilot[kPilot - 1 - depth]);
  }
  if (low >= high) return false;
  const Buffer<double> space(n);
  const auto tails =
      copy_if(worker, values, space, [=](double x) { return (x <= low) | (x >= high); });
  if (tails.empty()) return false;
  const Sorted sorted(worker, tails);
  const std::size_t between = n - tails.size();
  bool in_tails = true;
  const auto at = [&](std::size_t i) {
    if (i < tails.size() && sorted[i] <= low) return sorted[i];
    if (i >= between && sorted[i - between] >= high) return sorted[i - between];
    in_tails = false;
    return 0.0;
  };
  for (int k : {0, 1}) quantiles[k] = quantile_of(n, levels[k], at);
  return in_tails;
}

}  // namespace

double standard_error_of(const Worker& worker, std::span<const double> values) {
  Buffer<double> space;
  return deviation_of(worker, defined_of(worker, values, space));
}

ReplicateSummary summarise_replicates(const Worker& worker, std::span<const double> all,
                                      std::array<double, 2> levels) {
  Buffer<double> space;
  const std::span<const double> values = defined_of(worker, all, space);
  if (values.size() < 2) return {NAN, {NAN, NAN}};
  ReplicateSummary summary{deviation_of(worker, values), {NAN, NAN}, values.size()};
  if (levels == std::array{0.0, 1.0}) return summary;  // No limits are wanted.
  if (quantiles_from_tails(worker, values, levels, summary.quantiles)) return summary;
  const Sorted sorted(worker, values);
  for (int k : {0, 1}) {
    summary.quantiles[k] =
        quantile_of(values.size(), levels[k], [&](std::size_t i) { return sorted[i]; });
  }
  return summary;
}

}  // namespace rankroc
