// Which rows a bootstrap replicate holds, under every design. Knows no scores and no curves.
#pragma once

#include <span>

#include "kernel/design/multinomial.hpp"
#include "kernel/design/unit_strata.hpp"

namespace rankroc {

// How many of `n` draws from [0, bound) are below `limit`.
Row draws_below(const Worker& worker, Stream& stream, Row bound, std::size_t n, Row limit);

// The subjects that a replicate draws from with equal chance: the row of each negative and then of
// each positive. A row of frequency weight w is there w times.
struct Urn {
  Counts counts;
  Buffer<Row> rows;
};

// Without units, the subjects of one cohort are drawn. With them, whole units are.
struct Resampling {
  std::size_t replicates;
  std::optional<bool> stratified;  // Draw within each class. Unset: wherever the units allow it.
  std::uint64_t seed;
  Units units = {};
  SharedCounts* shared = nullptr;  // For the vectors of a batch.
  // Lanes take a byte for each member and lane. With more members, replicates are drawn one by one.
  std::size_t most_in_lanes = 1 << 22;
  bool any_classes = false;  // The data and the replicates may lack a class. Not with `stratified`.
};

// A replicate of subjects before they are drawn: sizes.of[c] draws from the urn's class c are to
// be taken from the stream, the negatives first.
struct UrnDraws {
  Stream stream;
  Counts sizes;
};

// A replicate depends on the seed and its number alone, and has both classes in every cohort.
//
// A censored cohort draws from all its observed rows, and never by class. Like the data, each
// replicate has a case and somebody followed past the horizon; one that has not is drawn again.
class RowDraws {
 public:
  // Each cohort must have both classes. Their subjects must outlive this.
  RowDraws(const Worker& worker, std::span<const DrawnCohort> cohorts, const Resampling& plan);

  // Writes each row's weight in `count` replicates from `first` on: how often it is drawn, times
  // any sampling weight, over the replicate's own G. Within a replicate the cohorts lie end to end.
  void fill(const Worker& worker, std::uint64_t first, std::size_t count, double* weights) const;
  // The two steps of fill(): the weights as drawn, and then those of one replicate over G.
  void fill_drawn(const Worker& worker, std::uint64_t first, std::size_t count,
                  double* weights) const;
  void reweigh(const Worker& worker, double* weights) const;
  std::size_t rows() const { return rows_; }
  // Where the cohort with these subjects starts among the rows.
  std::size_t first_row(const Subjects& subjects) const;
  // The position of that cohort, and who is drawn in it.
  std::size_t index_of(const Subjects& subjects) const;
  const Subjects& drawn(const Subjects& subjects) const { return *cohorts_[index_of(subjects)]; }
  std::span<const DrawnCohort> cohorts() const { return given_; }
  bool censored() const { return censored_; }

  // Null if there are units, or if frequency weights would make it far longer than the data.
  const Urn* urn() const { return urn_ ? &*urn_ : nullptr; }
  // The draws that fill() makes from the urn, if they are not in lanes.
  UrnDraws urn_draws(const Worker& worker, std::uint64_t replicate) const;

  // Whether a draw of a row can add other than one to its class.
  bool weighted() const { return censored_ || weighted_as_drawn(); }
  bool weighted_as_drawn() const {
    return !urn_ || (cohorts_[0]->weights.data() && !cohorts_[0]->frequencies);
  }

  // Null if replicates are drawn one by one. Its members are the urn's subjects, or the units.
  const Multinomial* lanes() const { return lanes_ ? &*lanes_ : nullptr; }
  // The counts of a set. They may lie in `space`, which is made on first use.
  const DrawCounts* counts(const Worker& worker, std::size_t set, Buffer<DrawCounts>& space) const;
  // As fill_drawn(), for one lane of a set.
  void fill_from_lane(const Worker& worker, const DrawCounts* counts, std::size_t lane,
                      double* weights) const;
  // Calls body(row, member, weight) for each row that is drawn and each member that holds it, with
  // the weight that a draw of the member gives the row. The draws must be in lanes.
  template <class Body>
  void each_member(const Worker& worker, const Subjects& of_cohort, Body body) const {
    const std::size_t cohort = index_of(of_cohort);
    const Subjects& subjects = *cohorts_[cohort];
    const double* given = weighted_as_drawn() ? subjects.weights.data() : nullptr;
    if (urn_) {
      return worker.in_order(urn_->rows.size(), [&, rows = urn_->rows.data()](std::size_t i) {
        body(rows[i], Row(i), given ? given[rows[i]] : 1);
      });
    }
    worker.in_order(subjects.size(),
                    [&, units = strata_->unit_of_row[cohort].data()](std::size_t row) {
                      if (subjects.classes[row] != kOmitted)
                        body(row, units[row], unit_scales_[units[row]] * (given ? given[row] : 1));
                    });
  }

  const Resampling& plan() const { return plan_; }
  // Without units, whether subjects are drawn within each class.
  bool by_class() const { return plan_.stratified.value_or(true); }
  // Null without units.
  const UnitStrata* strata() const { return strata_ ? &*strata_ : nullptr; }
  // Whether some cohort has a class that lies in one unit or one subject, and so cannot vary.
  bool single_unit(const Worker& worker) const;

 private:
  void set_up_lanes(const Worker& worker);
  bool has_censored_class_of_one(const Worker& worker, std::size_t cohort) const;
  void fill_by_subject(const Worker& worker, std::uint64_t replicate, double* weights) const;
  void fill_from_urn(const Worker& worker, std::uint64_t replicate, double* weights) const;
  void fill_frequencies(const Worker& worker, std::uint64_t replicate, double* weights) const;
  void fill_by_unit(const Worker& worker, std::uint64_t replicate, double* weights) const;

  std::vector<DrawnCohort> given_;
  std::vector<const Subjects*> cohorts_;  // Who is drawn.
  Resampling plan_;
  bool censored_ = false;
  std::size_t rows_ = 0;
  std::optional<Urn> urn_;
  std::optional<UnitStrata> strata_;
  std::optional<Multinomial> lanes_;
  bool shared_ = false;         // The plan's shared counts are those of lanes_.
  Buffer<double> unit_scales_;  // With lanes, what a draw of each unit counts for.
};

}  // namespace rankroc
