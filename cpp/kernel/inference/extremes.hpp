// Unlike std::min and std::max, these pass on a NaN from either side.
#pragma once

#include <cmath>

namespace rankroc {

inline double lesser(double x, double y) { return y < x || std::isnan(y) ? y : x; }
inline double greater(double x, double y) { return y > x || std::isnan(y) ? y : x; }

}  // namespace rankroc
