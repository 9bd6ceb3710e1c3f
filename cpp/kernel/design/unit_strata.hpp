// The strata within which a bootstrap draws units.
#pragma once

#include "kernel/design/follow_up.hpp"

namespace rankroc {

inline constexpr std::uint8_t kBothClasses = 1 << kNegative | 1 << kPositive;

// The units are numbered anew, stratum by stratum, and keep their order within a stratum.
struct UnitStrata {
  std::vector<Row> starts;  // Stratum s holds the units starts[s] to starts[s + 1] - 1.
  // For each cohort. An omitted row has the number after the last unit's.
  std::vector<Buffer<Row>> unit_of_row;
  // Empty with `any_classes`. For each cohort and unit, bit c is set if the unit has a row of class
  // c in use, or with a follow-up, a needed one.
  std::vector<Buffer<std::uint8_t>> classes_of_unit;
};

// Units share a stratum if the same cohorts hold them, and if they have the same survey stratum or,
// without those, the same class. Classes are ignored if `by_class` is false, or if it is unset and
// some unit has both. If it is true, such a unit throws std::invalid_argument.
UnitStrata stratify_units(const Worker& worker, std::span<const DrawnCohort> cohorts,
                          const Units& units, std::optional<bool> by_class, bool any_classes);

}  // namespace rankroc
