// Student's t for any positive degrees of freedom. With infinitely many it is the normal.
#pragma once

namespace rankroc {

// The probability of a value further from 0 than t, on either side.
double student_tails(double t, double df);

double student_cdf(double t, double df);

// The value that is exceeded with probability `tail`. For the normal distribution that is `z`.
double student_quantile(double tail, double z, double df);

}  // namespace rankroc
