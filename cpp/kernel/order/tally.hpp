// Rows reduced to one entry for each pair of score and class, as streams keep them.
#pragma once

#include "kernel/order/tie_table.hpp"

namespace rankroc {

// Most positive-looking first, and within one score the negatives first.
struct Tally {
  explicit Tally(std::size_t capacity) : examples(capacity), classes(capacity), amounts(capacity) {}

  std::size_t entries = 0;
  Buffer<Row> examples;  // A row with each entry's score.
  Buffer<Class> classes;
  Buffer<double> amounts;  // Its number of rows, or their weights added up in row order.
};

Tally make_tally(const Worker& worker, const Subjects& subjects, const Scores& scores);

// Writes the values of the rows in use side by side, as they are.
void copy_used(const Worker& worker, const Subjects& subjects, const Column& values, char* out);

}  // namespace rankroc
