// Groups rows by a key.
#pragma once

#include "kernel/infra/parallel.hpp"
#include "kernel/input/column.hpp"
#include "kernel/input/row_groups.hpp"

namespace rankroc {

// One segment for each distinct key, ascending, without the rows that `mask` marks. If `stable`,
// each segment keeps the order of its rows. Throws BadInput on NaN.
Segments segment_rows(const Worker& worker, const Column& keys, const Column& mask, std::size_t n,
                      bool stable);

}  // namespace rankroc
