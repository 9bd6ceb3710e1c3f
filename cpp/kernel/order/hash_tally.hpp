// The tie table of a long marker with few distinct scores, made without a sort.
#pragma once

#include "kernel/order/tie_table.hpp"

namespace rankroc {

// Tallies a marker of up to a few thousand distinct scores in a hash table. Fills the table's
// tie_groups and points, and its tie_group_of_row if that is allocated. Returns whether it
// succeeded.
bool fill_by_hashing(const Worker& worker, const Marker& marker, TieTable& table);

}  // namespace rankroc
