// Units are what is independent: clusters, or subjects that several samples may share.
#pragma once

#include <span>

#include "kernel/input/subjects.hpp"

namespace rankroc {

struct Units {
  std::size_t count = 0;
  std::span<const Row> strata = {};  // Each unit's survey stratum, numbered from 0. May be empty.
  std::size_t n_strata = 0;
};

// The rows of one sample, and the unit of each if there are units.
struct Cohort {
  const Subjects* subjects;
  const Row* unit_of_row = nullptr;
};

}  // namespace rankroc
