// A look at a few hundred rows of a long marker, to decide which shortcut is worth trying.
#pragma once

#include <optional>

#include "kernel/input/score_reader.hpp"

namespace rankroc {

struct Probe {
  bool repetitive;  // There seem to be few distinct scores.
  bool ascending;
  bool descending;
  std::optional<Key> common;  // Nine in ten rows have this key.
};

Probe probe_marker(const Marker& marker);

}  // namespace rankroc
