// The samples of a resampling call, read and sorted.
#pragma once

#include <list>

#include "bindings/bindings.hpp"
#include "kernel/design/draws.hpp"
#include "kernel/survival/timeline.hpp"

namespace rankroc::bindings {

// Each sample's censored outcome: (timeline, each vector's reach, counted, frequencies).
using Outcomes = std::optional<std::vector<py::tuple>>;

// A sample, with what a bootstrap needs of its outcome if that is censored.
struct DrawnInput : Input {
  std::optional<DrawnFollowUp> follow_up(const Worker& worker, std::size_t vector) const;

  const Timeline* timeline = nullptr;
  std::vector<std::size_t> reaches = {};  // Of each vector.
  BatchArgument counted = {};
  bool frequencies = false;
};

// _core.Resampling: the kernel's plan, with the arrays that it points to.
class Plan {
 public:
  Plan(std::size_t n_resamples, std::optional<bool> stratified, std::uint64_t seed,
       const std::optional<std::vector<Rows>>& units, std::size_t n_units,
       const std::optional<Rows>& strata, Outcomes outcomes);

  Plan(const Plan&) = delete;

  std::size_t replicates() const { return plan_.replicates; }
  // All vectors of a batch have the same seed.
  const Resampling& resampling() const { return plan_; }
  // Reads the first sample and the others, and checks that the units fit their rows.
  std::vector<DrawnInput> read_samples(const py::tuple& first,
                                       const std::vector<py::tuple>& others) const;
  // Null without units.
  const Row* unit_of_row(std::size_t sample) const {
    return unit_of_row_.empty() ? nullptr : unit_of_row_[sample].data();
  }

 private:
  CheckedUnits units_;
  Resampling plan_;
  Outcomes outcomes_;
  std::vector<Buffer<Row>> unit_of_row_;
};

// Markers that are resampled together.
class Study {
 public:
  Study(const Plan& plan, const Statistic& statistic, SharedCounts* shared = nullptr)
      : resampling(plan.resampling()), plan_(plan), statistic_(statistic) {
    resampling.shared = shared;
  }

  // Adds the markers of one usable vector of the first sample. It must outlive the study.
  void add_vector(const Worker& worker, const DrawnInput& input, const Vector& vector);

  struct Added {
    std::vector<bool> usable;  // For each marker of each vector.
    std::size_t one_class;
  };
  // Adds the usable markers of all vectors of a sample, which must share their subjects.
  // With `only`, it adds that one vector.
  Added add_batch(const Worker& worker, const DrawnInput& input, std::size_t sample,
                  std::optional<std::size_t> only = {});

  RowDraws draws(const Worker& worker) const { return {worker, cohorts, resampling}; }

  Resampling resampling;
  std::vector<DrawnCohort> cohorts;
  std::vector<SortedMarker> markers;

 private:
  const DrawnFollowUp* keep(std::optional<DrawnFollowUp> follow_up) {
    return follow_up ? &follow_ups_.emplace_back(std::move(*follow_up)) : nullptr;
  }

  const Plan& plan_;
  const Statistic statistic_;
  std::list<Subjects> copies_;
  std::list<DrawnFollowUp> follow_ups_;
};

}  // namespace rankroc::bindings
