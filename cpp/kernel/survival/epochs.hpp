// From a timeline to what a bootstrap needs of it.
#pragma once

#include "kernel/design/follow_up.hpp"
#include "kernel/survival/timeline.hpp"

namespace rankroc {

// `counted` is empty for all 1, or holds the caller's weights, and 0 for a row left out.
DrawnFollowUp follow_up_to(const Worker& worker, const Timeline& timeline, std::size_t reach,
                           const Column& counted, bool frequencies);

}  // namespace rankroc
