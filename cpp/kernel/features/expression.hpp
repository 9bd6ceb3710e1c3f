// What each class's mean, share expressed and fold change come from.
#pragma once

#include "kernel/features/sorted_feature.hpp"

namespace rankroc {

// The values are logarithms to some base, of amounts or of one more than them.
struct Logarithm {
  double ln_base;
  bool of_one_more;
};

// Weighted sums over the samples of one class that have a value, for one feature.
struct ClassSums {
  double samples, nonzero, values, amounts;
};

// The least and the greatest of a feature's values and 0.
struct ValueRange {
  double low, high;
};

// Writes the sums of all classes for each feature in turn, and each feature's range. Samples are
// added in their order, so a sparse matrix gives the bits of a dense one. `weights` may be null.
// Without a logarithm the amounts are the values.
void sum_classes(const Worker& worker, const Features& features, const double* weights,
                 std::optional<Logarithm> logarithm, ClassSums* sums, ValueRange* ranges);

}  // namespace rankroc
