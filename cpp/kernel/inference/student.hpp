// Student's t for any positive degrees of freedom. With infinitely many it is the normal.
#pragma once

#include <span>

namespace rankroc {

// The probability of a value further from 0 than t, on either side.
double student_tails(double t, double df);

double student_cdf(double t, double df);

// The value that is exceeded with probability `tail`. For the normal distribution that is `z`.
double student_quantile(double tail, double z, double df);

// As student_quantile, for many degrees of freedom and a tail from 1e-10 to 0.25. One quantile
// costs more than a small AUC and its variance, so from 4 up they are interpolated, to within
// 1e-13.
void student_quantiles(double tail, double z, std::span<const double> dfs, double* quantiles);

}  // namespace rankroc
