// Long markers that need no general sort. Each attempt gives up as soon as the data do not fit.
#pragma once

#include <optional>

#include "kernel/order/tie_table.hpp"

namespace rankroc {

// A look at a few hundred rows, to decide which attempt is worth making.
struct Glance {
  bool repetitive;
  bool ascending;
  bool descending;
  std::optional<Key> common;  // Nine in ten rows have this key.
};

Glance glance_at(const Marker& marker);

// Tallies a marker of up to a few thousand distinct scores in a hash table. Fills the table's
// groups and points, and its group_of_row if that is allocated. Returns whether it succeeded.
bool fill_by_hashing(const Worker& worker, const Marker& marker, TieTable& table);

// As twice_concordant(), where at least half of the rows have one key. Only the others are sorted.
std::optional<std::uint64_t> count_around(const Worker& worker, const Marker& marker, Key common);

// As twice_concordant(), for rows that already come in order of their keys.
std::optional<std::uint64_t> count_presorted(const Worker& worker, const Marker& marker,
                                             bool ascending);

}  // namespace rankroc
