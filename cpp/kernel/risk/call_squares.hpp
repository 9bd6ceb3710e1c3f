// The variances behind a decision curve, under any design.
#pragma once

#include "kernel/design/pooled_rows.hpp"

namespace rankroc {

inline constexpr std::size_t kCallSquares = 6;

struct CallSeries {
  std::span<const Row> groups;  // At each threshold, how many tie groups are called positive.
  const Weights* called;        // The amounts that those hold.
  Weights totals;
};

// The rows' values are their tie groups. Writes a line of thresholds for each of TP, FP, TP - FP,
// TN, FN and TN - FN: the sum of the squared totals of its influences. The amounts are taken as
// shares of all subjects, or with `of_rates` as shares of their class.
void call_squares(const Worker& worker, const PooledRows& rows, const CallSeries& series,
                  bool of_rates, double* squares);

}  // namespace rankroc
