// G, the chance of being still uncensored, by Kaplan and Meier's estimate in which events leave
// first in a tie. Also the inverse weights that it gives, and what its estimation adds to
// influences.
//
// Arrays are indexed by row unless they say otherwise. A horizon is given by its reach; see
// reach_of(). If the timeline has groups, each has a G of its own.
#pragma once

#include <cfloat>
#include <span>

#include "kernel/simd/censoring_term.hpp"
#include "kernel/survival/timeline.hpp"

namespace rankroc {

// By status. A comparison would become a branch, which nothing predicts.
inline constexpr double kIsCensored[] = {1, 0, 0};

// The power of 2 that brings a weight near 1, so that products and inverses stay in range.
double unit_scale(double weight);

class Censoring {
 public:
  // `weights` is null for all 1, and has 0 for a row that is left out. It and the timeline must
  // outlive this. `with_steps` prepares steps(), for which the weights must have been
  // scaled so that their inverses are in range.
  Censoring(const Worker& worker, const Timeline& timeline, const double* weights,
            bool with_steps = false);

  // 1 / G(t-) at a time, or 0 where G is 0 and no weight is left. A horizon's is at its reach.
  double inverse(std::size_t time) const { return inverse_[time]; }
  // The weight of the rows whose time is this one or later, for a time up to timeline.times.
  double from(std::size_t time) const { return from_[time]; }
  // That of a place at a time, if all weights are multiplied by `scale`.
  CensoringStep step_at(std::size_t time, Status status, bool last, double scale = 1) const {
    using Pair = double __attribute__((vector_size(16)));
    const double later = scale * from_[time + 1], lost = scale * censored_[time];
    if (later < DBL_MIN) return {0, 0};
    const Pair ratios = Pair{1, lost} / Pair{later + lost, later};
    return {ratios[0] * kIsCensored[status], ratios[0] * ratios[1] * last};
  }
  // One for each place.
  const CensoringStep* steps() const { return steps_.data(); }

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
  // The same for arrays by place, with no horizon. It needs steps(), and overwrites the slopes.
  void add_term_by_place(const Worker& worker, double* slopes, double* influences) const;

 private:
  const Timeline& timeline_;
  const double* weights_;
  Buffer<double> censored_;  // The weight censored at each time.
  Buffer<double> from_;
  Buffer<double> inverse_;
  Buffer<CensoringStep> steps_;
};

// As the constructor. A short timeline keeps its G without weights, for all calls to share.
std::shared_ptr<const Censoring> censoring_of(const Worker& worker, const Timeline& timeline,
                                              const double* weights, bool with_steps);

}  // namespace rankroc
