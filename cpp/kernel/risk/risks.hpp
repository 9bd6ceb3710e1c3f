// Predicted probabilities, read and checked.
#pragma once

#include "kernel/order/ranking.hpp"

namespace rankroc {

// The rows in use of one vector, side by side. Throws BadInput on a value outside [0, 1].
struct Risks {
  Risks(const Worker& worker, const Subjects& subjects, const Column& column);
  Risks(Counts counts, bool weighted);  // To be filled.

  std::size_t size() const { return values.size(); }
  double weight(std::size_t i) const { return weights.data() ? weights[i] : 1; }
  // How many subjects a row stands for.
  double subjects(std::size_t i) const { return frequencies ? weights[i] : 1; }
  double total_weight() const { return totals.of[kNegative] + totals.of[kPositive]; }
  double prevalence() const { return totals.of[kPositive] / total_weight(); }
  // By ascending risk.
  Ranking ranking(const Worker& worker) const;
  // The weight before each place of that ranking, and after the last. Empty without weights.
  Buffer<double> cumulative_weights(const Worker& worker, const Ranking& ranking) const;

  Buffer<double> values;
  Buffer<Class> classes;
  // Frequencies as given, or sampling weights scaled to a mean of 1. Empty if there are no weights,
  // or sampling weights that are all the same.
  Buffer<double> weights;
  bool frequencies = false;
  Weights totals;  // Of each class's weights.
};

template <int Count>
struct Sums {
  double of[Count];
};

// Adds up terms(i) over [0, n).
template <class Terms>
auto sum_rows(const Worker& worker, std::size_t n, Terms terms) {
  return sum_pieces(worker, n, [=](std::size_t first, std::size_t count) {
    decltype(terms(0)) sums{};
    for (std::size_t i = first; i < first + count; ++i) {
      const auto own = terms(i);
      for (std::size_t k = 0; k < std::size(sums.of); ++k) sums.of[k] += own.of[k];
    }
    return sums;
  });
}

// The length of a piece of n rows that has a table of its own, so that all the tables stay small.
// It does not depend on the threads.
inline std::size_t piece_rows(std::size_t n, std::size_t table_bytes) {
  return std::max({kPassRows, n / 256, 2 * table_bytes});
}

// Both arrays are read as a Buffer may be.
RiskRanges ranges_of(const Worker& worker, const double* risks, const Class* classes,
                     std::size_t n);
inline double lowest(const RiskRanges& ranges) { return std::ranges::min(ranges.low); }
inline double highest(const RiskRanges& ranges) { return std::ranges::max(ranges.high); }

// The log odds of a Buffer's risks, which lie strictly between 0 and 1.
Buffer<double> logits_of(const Worker& worker, const double* risks, std::size_t n);
double logit_of(double risk);

}  // namespace rankroc
