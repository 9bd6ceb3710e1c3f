// How many independent subjects a concordance rests on.
//
// The rows that lead pairs stand where an AUC has its positives, and those that trail where it has
// its negatives. A row may be among both, and counts by its share of the pairs.
#pragma once

#include <numeric>

#include "kernel/design/effective_sizes.hpp"
#include "kernel/survival/concordance.hpp"

namespace rankroc {

// The sum of term(i) over [0, n), in an order that depends on n alone.
template <class Term>
double sum_terms(const Worker& worker, std::size_t n, Term term) {
  struct Parts {
    double of[8];
  };
  const Parts parts = sum_pieces(worker, n, [=](std::size_t first, std::size_t count) {
    Parts sums{};
    std::size_t i = first;
    for (; i + 8 <= first + count; i += 8) {
      for (std::size_t k = 0; k < 8; ++k) sums.of[k] += term(i + k);
    }
    for (; i < first + count; ++i) sums.of[0] += term(i);
    return sums;
  });
  return std::accumulate(parts.of, parts.of + 8, 0.0);
}

// Kish's size of each role. `frequencies` is by row, and null if each row is one subject.
Weights role_sizes(const Worker& worker, const Timeline& timeline, const Roles<double>& shares,
                   const double* frequencies);

struct CautiousRoles {
  Weights unweighted;  // Kish's sizes if all sampling weights were equal.
  CautiousSizes sizes;
};

// As cautious_sizes(). Nothing if no pair is comparable.
std::optional<CautiousRoles> cautious_roles(const Worker& worker, const PairPlan& plan,
                                            const PairWeights& weights, const Cohort& cohort,
                                            std::size_t n_units);

}  // namespace rankroc
