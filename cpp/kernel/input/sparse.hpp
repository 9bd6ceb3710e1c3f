// Compressed sparse matrices.
#pragma once

#include "kernel/infra/buffer.hpp"
#include "kernel/infra/parallel.hpp"
#include "kernel/input/column.hpp"

namespace rankroc {

// Line j, a row or a column, holds entries starts[j] to starts[j + 1] - 1.
struct SparseMatrix {
  std::vector<std::size_t> starts;
  Column indices;  // Strictly ascending within a line.
  Column values;
  Buffer<char> storage[2];  // Only a transpose owns its entries.

  // Reads some indices. Throws unless all are in [0, bound).
  void read_indices(std::size_t first, std::size_t n, std::size_t bound, Key* out) const;
};

// `width` is the length of the given matrix's lines.
SparseMatrix transposed(const Worker& worker, const SparseMatrix& matrix, std::size_t width);

}  // namespace rankroc
