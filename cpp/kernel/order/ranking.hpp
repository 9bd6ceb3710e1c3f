// Sorts a marker's rows by score.
#pragma once

#include "kernel/input/score_reader.hpp"

namespace rankroc {

// The rows in use, most positive-looking first. Each mark is a class, plus kTieGroupEnd on the last
// row of a tie group. The order within a group is arbitrary.
struct Ranking {
  Buffer<Row> order;
  Buffer<std::uint8_t> marks;
};

Ranking rank(const Worker& worker, const Marker& marker);

// Weights that are summed along the ranking then give the same bits on any number of threads.
void put_ties_in_row_order(const Worker& worker, const Buffer<Class>& classes,
                           const Ranking& ranking);

}  // namespace rankroc
