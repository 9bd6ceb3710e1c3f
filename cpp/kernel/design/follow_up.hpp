// A censored outcome as a bootstrap sees it: who is drawn, and how G follows from the draws.
//
// Time is cut into epochs. Each has a run of censored rows, and then a run of rows whose outcome is
// known. Within a run Kaplan and Meier's factors telescope, so an epoch multiplies G by
// L / (c + L), where c is the weight of its censored rows and L the weight of all rows after them.
#pragma once

#include "kernel/design/units.hpp"

namespace rankroc {

struct DrawnFollowUp {
  // All who are drawn, with the caller's own weights. The cases are the positives.
  Subjects observed;
  // A replicate must hold a row of each class here: a case, and one followed past the horizon.
  // Other rows are kOmitted.
  Buffer<Class> needed;

  // The epochs are numbered from the last to the first.
  std::size_t epochs = 0;
  Buffer<Row> epoch_of_row;
  Buffer<Class> lost;  // kPositive if censored by the horizon, and kOmitted if not observed.

  bool is_complete(const Worker& worker, const double* drawn) const;
  // From the weights drawn to the inverse weights W. The two arrays may be one.
  void reweigh(const Worker& worker, const double* drawn, double* inverse) const;
};

// A cohort of a bootstrap.
struct DrawnCohort : Cohort {
  const DrawnFollowUp* follow_up = nullptr;  // If the subjects stand for a censored outcome.
};

}  // namespace rankroc
