// Means of a number for each row under the weights W, and their variances for independent rows.
#pragma once

#include "kernel/survival/censoring.hpp"

namespace rankroc {

struct HorizonMean {
  double estimate;
  double variance;  // With the term for G, and without the factor n / (n - 1).
};

// What all vectors on the same subjects share, at any horizon.
class HorizonMeans {
 public:
  // `weights` is as for Censoring. The timeline has no groups, and must outlive this.
  HorizonMeans(const Worker& worker, const Timeline& timeline, const double* weights,
               bool frequencies);

  // Both numbers are NaN if no weight lies beyond the horizon. The value of a row without weight
  // may be anything.
  HorizonMean of(const Worker& worker, std::size_t reach, const double* values) const;

 private:
  // At a place's time, c is the weight censored, L the weight that comes later, and R = c + L.
  struct Place {
    double share;    // Of all the weight.
    double square;   // The factor of its squared influence per share.
    double inverse;  // 1 / G(T-), or 0 if it is censored.
    CensoringStep step;
  };

  const Timeline& timeline_;
  const std::shared_ptr<const Censoring> censoring_;
  Buffer<Place> places_;
};

}  // namespace rankroc
