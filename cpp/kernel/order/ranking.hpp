// The two things made by ordering a marker's scores: a pair count, or a full ranking.
#pragma once

#include "kernel/input/score_reader.hpp"

namespace rankroc {

// Twice the number of (positive, negative) pairs in which the positive looks more positive, plus
// the number of tied pairs. Doubling keeps it an exact integer.
std::uint64_t twice_concordant(const Worker& worker, const Marker& marker);

// The rows in use, most positive-looking first. Each mark is a class, plus kGroupEnd on the last
// row of a tie group. The order within a group is arbitrary.
struct Ranking {
  Buffer<Row> order;
  Buffer<std::uint8_t> marks;
};

Ranking rank(const Worker& worker, const Marker& marker);

}  // namespace rankroc
