// Whether a logistic model has no maximum likelihood estimate.
#pragma once

#include "kernel/infra/parallel.hpp"
#include "kernel/simd/routines.hpp"

namespace rankroc {

// Whether some combination of the terms is at least 0 in every positive, at most 0 in every
// negative, and not 0 in all rows: complete or quasi-complete separation.
bool is_separated(const Worker& worker, const LogisticModel& model);

}  // namespace rankroc
