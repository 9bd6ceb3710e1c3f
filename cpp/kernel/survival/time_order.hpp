// What PooledRows needs of a censored outcome.
#pragma once

#include "kernel/design/pooled_rows.hpp"
#include "kernel/survival/timeline.hpp"

namespace rankroc {

// `weights` is as for Censoring. It and the timeline, which has no groups, must outlive the result.
TimeOrder time_order(const Worker& worker, const Timeline& timeline, const double* weights,
                     std::size_t reach);

}  // namespace rankroc
