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

// Adds up terms(i), each times the weight of row i.
template <class Terms>
auto weighted_sums(const Worker& worker, const Risks& risks, Terms terms) {
  const double* weights = risks.weights.data();
  if (!weights) return sum_rows(worker, risks.size(), terms);
  return sum_rows(worker, risks.size(), [=](std::size_t i) {
    auto own = terms(i);
    for (double& term : own.of) term *= weights[i];
    return own;
  });
}

}  // namespace rankroc
