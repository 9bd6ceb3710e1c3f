// Ragged groups of rows, such as users or sites, as the vectors of a batch.
#pragma once

#include "kernel/infra/buffer.hpp"

namespace rankroc {

// Segment s is the rows order[starts[s]] to order[starts[s + 1] - 1].
struct Segments {
  std::size_t count = 0;
  Buffer<Row> order;
  Buffer<Row> starts;

  std::size_t size(std::size_t segment) const { return starts[segment + 1] - starts[segment]; }
};

}  // namespace rankroc
