// The tie table: a marker sorted once into groups of equal scores, most positive-looking first.
#pragma once

#include <cstring>
#include <span>

#include "kernel/input/score_reader.hpp"

namespace rankroc {

// The unscaled ROC curve: point g holds the amount of each class in the groups before g.
// Groups may be empty, as in a bootstrap replicate.
template <class Amount>
using Curve = std::span<const ByClass<Amount>>;

struct TieTable {
  std::size_t tie_groups = 0;
  Buffer<Counts> points;
  Buffer<Weights> weighted_points;  // Only with weights.
  Buffer<Row> tie_group_of_row;     // Sure to be there only on request. Unset for omitted rows.

  Curve<std::uint32_t> counts() const { return {points.data(), tie_groups + 1}; }
  Curve<double> weights() const { return {weighted_points.data(), tie_groups + 1}; }

  // Calls body with the weighted curve if there is one, else with the counts.
  template <class Body>
  auto visit(Body body) const {
    return weighted_points.data() ? body(weights()) : body(counts());
  }
};

TieTable make_tie_table(const Worker& worker, const Subjects& subjects, const Scores& scores,
                        bool keep_rows);
// For subjects with weights. It may lack `points`.
TieTable make_weighted_table(const Worker& worker, const Subjects& subjects, const Scores& scores);

// The table of scores that need no sort, being tie groups already or few distinct values. Otherwise
// nothing. Weights are left out.
std::optional<TieTable> table_without_sorting(const Worker& worker, const Subjects& subjects,
                                              const Scores& scores, bool keep_rows);

// A row of each group, from a table that knows its rows and has no empty group.
Buffer<Row> example_rows(const Worker& worker, const Subjects& subjects, const TieTable& table);

void accumulate(const Worker& worker, Counts* points, std::size_t groups);
void accumulate(const Worker& worker, Weights* points, std::size_t groups);

// Clears a curve, lets `fill` add the amounts of group g at index g, and makes them cumulative.
template <class Amount, class Fill>
Curve<Amount> tabulate(const Worker& worker, ByClass<Amount>* points, std::size_t groups,
                       Fill fill) {
  worker.each_range(groups + 1, kPassRows, [&](std::size_t first, std::size_t n, const Worker&) {
    std::memset(points + first, 0, n * sizeof *points);
  });
  fill(points + 1);
  accumulate(worker, points, groups);
  return {points, groups + 1};
}

}  // namespace rankroc
