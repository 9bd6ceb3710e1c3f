// AUCs at several horizons from one sort of the scores, and their variances for independent rows.
#pragma once

#include <span>

#include "kernel/input/score_reader.hpp"
#include "kernel/simd/horizon_types.hpp"
#include "kernel/survival/censoring.hpp"

namespace rankroc {

struct HorizonAuc {
  // Of the first marker, of any second, and of the first less the second. They are NaN if the
  // horizon has no case, or no weight beyond it.
  double estimate[3];
  double variance[3];
};

// What all markers on the same subjects share. The subjects' classes only say which rows count.
class FollowUp {
 public:
  FollowUp(const Worker& worker, const Timeline& timeline, const Subjects& subjects,
           std::span<const std::size_t> reaches, bool with_variance);

  // Writes one result for each horizon, for one marker or two. Throws BadInput on a NaN score.
  void estimate(const Worker& worker, const Subjects& subjects, std::span<const Scores> markers,
                HorizonAuc* results) const;

 private:
  std::span<const std::size_t> reaches_;
  std::vector<double> beyond_;  // 1 / G(h), or 0 if no weight lies beyond h.
  Buffer<Row> place_of_row_;
  Buffer<HorizonPlace> places_;
  Buffer<double> counted_;                      // The scaled weights by row, unless all are 1.
  std::shared_ptr<const Censoring> censoring_;  // Only for variances.
  double scale_ = 1;  // Weights are multiplied by this power of 2, so that products stay in range.
};

}  // namespace rankroc
