// Numbers the distinct keys of a column from 0, in ascending order.
#pragma once

#include "kernel/infra/buffer.hpp"
#include "kernel/infra/parallel.hpp"
#include "kernel/input/column.hpp"

namespace rankroc {

struct DenseCodes {
  Buffer<Row> of_row;
  std::size_t count = 0;
};

// Throws BadInput on NaN.
DenseCodes dense_codes(const Worker& worker, const Column& keys, std::size_t rows);

}  // namespace rankroc
