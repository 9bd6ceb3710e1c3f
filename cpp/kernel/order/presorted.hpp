// Counts the pairs of a long marker whose rows already come in order of their keys.
#pragma once

#include <optional>

#include "kernel/input/score_reader.hpp"

namespace rankroc {

// As twice_concordant(), or nothing if a row is out of order.
std::optional<std::uint64_t> count_presorted(const Worker& worker, const Marker& marker,
                                             bool ascending);

}  // namespace rankroc
