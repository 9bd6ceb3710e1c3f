// Quantiles of a column, with or without weights.
#pragma once

#include <span>

#include "kernel/infra/parallel.hpp"

namespace rankroc {

// At least one value, and none negative or NaN. The weights may be null.
struct WeightedValues {
  const double* values;
  const double* weights;
  std::size_t size;
  double total_weight;
  double subjects;  // How many all the rows stand for.
};

// Replaces ascending ranks, counted from 1, by the values that have them. It takes linear time.
void find_order_statistics(const Worker& worker, std::span<const double> values,
                           std::span<double> ranks);

// An increasing function of n values, which may round n up to whole vectors.
using Transform = void (*)(const double* values, std::size_t n, double* transformed);

// Turns up to eight ascending shares into R's default quantiles, with each row repeated as its
// weight says. With a transform, they are those of the transformed values. It takes linear time.
void find_quantiles(const Worker& worker, const WeightedValues& column, std::span<double> shares,
                    Transform transform = nullptr);

}  // namespace rankroc
