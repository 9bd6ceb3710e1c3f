// Predicted probabilities, read and checked.
#pragma once

#include "kernel/order/ranking.hpp"

namespace rankroc {

// The rows in use of one vector, side by side. Throws BadInput on a value outside [0, 1].
struct Risks {
  Risks(const Worker& worker, const Subjects& subjects, const Column& column);
  explicit Risks(Counts counts)  // To be filled.
      : values(total(counts)), classes(total(counts)), positives(counts.of[kPositive]) {}

  std::size_t size() const { return values.size(); }
  double prevalence() const { return double(positives) / double(size()); }
  // By ascending risk.
  Ranking ranking(const Worker& worker) const;

  Buffer<double> values;
  Buffer<Class> classes;
  std::size_t positives;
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

}  // namespace rankroc
