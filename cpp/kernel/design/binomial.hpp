// Binomial draws. Those of the standard libraries differ, and libc++'s slow down with the trials.
#pragma once

#include <cstdint>

namespace rankroc {

class BinomialDraws {
 public:
  explicit BinomialDraws(std::uint64_t seed) : seed_(seed) {}

  // The successes among a whole number of trials, which is at most 2^53.
  double operator()(double trials, double chance);

 private:
  double uniform();
  double by_inversion(double trials, double chance);
  double by_rejection(double trials, double chance);

  std::uint64_t seed_;
  std::uint64_t next_ = 0;
};

}  // namespace rankroc
