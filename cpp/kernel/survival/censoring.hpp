// G, the chance of being still uncensored, by Kaplan and Meier's estimate in which events leave
// first in a tie. Also the inverse weights that it gives, and what its estimation adds to
// influences.
//
// All arrays are indexed by row. A horizon is given by its reach; see reach_of(). If the timeline
// has groups, each has a G of its own.
#pragma once

#include <span>

#include "kernel/survival/timeline.hpp"

namespace rankroc {

class Censoring {
 public:
  // `weights` is null for all 1, and has 0 for a row that is left out. It and the timeline must
  // outlive this.
  Censoring(const Worker& worker, const Timeline& timeline, const double* weights);

  // G(t-) at a time, which is positive wherever a row has weight. G(h) is before(reach of h).
  double before(std::size_t time) const { return before_[time]; }
  // The weight of the rows whose time is this one or later, for a time up to timeline.times.
  double from(std::size_t time) const { return from_[time]; }
  // The weight censored at a time.
  double lost(std::size_t time) const { return censored_[time]; }

  // Writes W: w / G(T-) for an event of any cause by the horizon, w / G(h) beyond it, and else 0.
  void inverse_weights(const Worker& worker, std::size_t reach, double* inverse) const {
    inverse_weights(worker, {&reach, 1}, inverse, 0);
  }
  // The same for several horizons, whose arrays lie `pitch` apart.
  void inverse_weights(const Worker& worker, std::span<const std::size_t> reaches, double* inverse,
                       std::size_t pitch) const;

  // Adds the term for G to `influences`. slopes[row] is the estimate's derivative by the logarithm
  // of the row's factor 1 / G: that of W, or twice that of a factor 1 / G^2. It must be 0 for a row
  // that has no such factor. The two arrays may be one.
  void add_term(const Worker& worker, std::size_t reach, const double* slopes,
                double* influences) const;

 private:
  const Timeline& timeline_;
  const double* weights_;
  Buffer<double> censored_;  // The weight censored at each time.
  Buffer<double> from_;
  Buffer<double> before_;
};

}  // namespace rankroc
