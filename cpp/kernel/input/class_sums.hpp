// Sums over the rows of each class, with no branch on the class.
#pragma once

#include "kernel/infra/parallel.hpp"
#include "kernel/infra/types.hpp"

namespace rankroc {

// Weights as one vector. A value times kOwnClass[c] is that value in class c and 0 in the other.
using ClassPair = double __attribute__((vector_size(sizeof(Weights))));
inline constexpr ClassPair kOwnClass[] = {{1, 0}, {0, 1}, {0, 0}};

// In an order that is the same for any number of threads. Omitted rows must have finite values.
template <class Value>
Weights sum_by_class(const Worker& worker, std::size_t rows, const Class* classes, Value value) {
  return sum_pieces(worker, rows, [=](std::size_t first, std::size_t n) {
    const auto term = [&](std::size_t i) {
      return value(first + i) * kOwnClass[classes[first + i]];
    };
    ClassPair even{}, odd{};
    for (std::size_t i = 0; i + 1 < n; i += 2) even += term(i), odd += term(i + 1);
    if (n % 2) even += term(n - 1);
    return Weights{{even[kNegative] + odd[kNegative], even[kPositive] + odd[kPositive]}};
  });
}

}  // namespace rankroc
