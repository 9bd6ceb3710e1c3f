#include "kernel/design/unit_strata.hpp"

#include <numeric>
#include <stdexcept>

namespace rankroc {
namespace {

// For each unit, bit c is set if it has a row of class c, which may be kOmitted.
Buffer<std::uint8_t> classes_by_unit(const Worker& worker, const Buffer<Class>& classes,
                                     const Row* unit_of_row, std::size_t units) {
  Buffer<std::uint8_t> bits(units);
  worker.in_order(units, [&](std::size_t unit) { bits[unit] = 0; });
  worker.in_order(classes.size(),
                  [&](std::size_t row) { bits[unit_of_row[row]] |= 1 << classes[row]; });
  return bits;
}

// Numbers each unit's stratum from 0 with no gaps, in a way that later splits outrank earlier ones.
class Partition {
 public:
  Partition(const Worker& worker, std::size_t units) : worker_(worker), stratum_(units) {
    worker.in_order(units, [&](std::size_t unit) { stratum_[unit] = 0; });
  }

  // Splits each stratum by part_of(unit), which is below `parts`.
  template <class PartOf>
  void split(std::size_t parts, PartOf part_of) {
    std::vector<Row> numbers(parts * count_);
    const auto number = [&, before = count_](std::size_t unit) -> Row& {
      return numbers[part_of(unit) * before + stratum_[unit]];
    };
    worker_.in_order(stratum_.size(), [&](std::size_t unit) { number(unit) = 1; });
    count_ = 0;
    for (Row& taken : numbers) count_ += std::exchange(taken, Row(count_));
    worker_.in_order(stratum_.size(), [&](std::size_t unit) { stratum_[unit] = number(unit); });
  }

  // Returns each unit's place when they are sorted by stratum, and writes where the strata start.
  Buffer<Row> sort(std::vector<Row>& starts) && {
    starts.assign(count_ + 1, 0);
    worker_.in_order(stratum_.size(), [&](std::size_t unit) { ++starts[stratum_[unit] + 1]; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<Row> next = starts;
    worker_.in_order(stratum_.size(),
                     [&](std::size_t unit) { stratum_[unit] = next[stratum_[unit]]++; });
    return std::move(stratum_);
  }

 private:
  const Worker& worker_;
  Buffer<Row> stratum_;
  std::size_t count_ = 1;
};

// A replicate leaves out a unit of each stratum, and must hold both classes. So where each unit of
// a stratum is the only one with some class, each becomes a stratum of its own, and is always
// drawn.
void separate_indispensable_units(const Worker& worker, UnitStrata& strata) {
  std::vector<Row> indispensable;
  for (const Buffer<std::uint8_t>& classes : strata.classes_of_unit) {
    for (Class c : {kNegative, kPositive}) {
      Row holders = 0, last = 0;
      worker.in_order(classes.size(), [&](std::size_t unit) {
        const bool holds = classes[unit] >> c & 1;
        holders += holds;
        last = holds ? Row(unit) : last;
      });
      if (holders == 1) indispensable.push_back(last);
    }
  }
  std::ranges::sort(indispensable);
  indispensable.erase(std::unique(indispensable.begin(), indispensable.end()), indispensable.end());
  for (const Row unit : indispensable) {
    const auto end = std::ranges::upper_bound(strata.starts, unit);
    const auto within = std::ranges::count_if(
        indispensable, [&](Row other) { return end[-1] <= other && other < *end; });
    if (Row(within) == *end - end[-1] && unit + 1 < *end) strata.starts.insert(end, unit + 1);
  }
}

}  // namespace

UnitStrata stratify_units(const Worker& worker, std::span<const DrawnCohort> cohorts,
                          const Units& units, std::optional<bool> by_class, bool any_classes) {
  std::vector<Buffer<std::uint8_t>> held;
  for (const Cohort& cohort : cohorts)
    held.push_back(
        classes_by_unit(worker, cohort.subjects->classes, cohort.unit_of_row, units.count));
  const auto classes_of = [&](std::size_t unit) {
    std::uint8_t bits = 0;
    for (const auto& own : held) bits |= own[unit];
    return std::uint8_t(bits & kBothClasses);
  };
  bool mixed = false;
  worker.in_order(units.count,
                  [&](std::size_t unit) { mixed |= classes_of(unit) == kBothClasses; });
  if (mixed && by_class == true) {
    throw std::invalid_argument(
        "some clusters have both classes, so stratified=True cannot be met; leave it out");
  }

  Partition partition(worker, units.count);
  const bool survey = !units.strata.empty();
  if (survey) {
    partition.split(units.n_strata, [&](std::size_t unit) { return units.strata[unit]; });
  } else if (by_class.value_or(!mixed)) {
    partition.split(kBothClasses + 1, classes_of);
  }
  // A survey draws from all of a stratum's units, even those with no row in use.
  const std::uint8_t counted = survey ? UINT8_MAX : kBothClasses;
  for (const auto& own : held)
    partition.split(2, [&](std::size_t unit) { return (own[unit] & counted) != 0; });

  UnitStrata strata;
  const Buffer<Row> place = std::move(partition).sort(strata.starts);
  for (std::size_t k = 0; k < cohorts.size(); ++k) {
    const Subjects& subjects = *cohorts[k].subjects;
    const auto& unit_of_row = strata.unit_of_row.emplace_back(subjects.size());
    worker.in_order(subjects.size(), [&](std::size_t row) {
      unit_of_row[row] =
          subjects.classes[row] == kOmitted ? Row(units.count) : place[cohorts[k].unit_of_row[row]];
    });
    if (any_classes) continue;
    if (const DrawnFollowUp* follow_up = cohorts[k].follow_up)
      held[k] = classes_by_unit(worker, follow_up->needed, cohorts[k].unit_of_row, units.count);
    const auto& classes = strata.classes_of_unit.emplace_back(units.count);
    worker.in_order(units.count,
                    [&](std::size_t unit) { classes[place[unit]] = held[k][unit] & kBothClasses; });
  }
  separate_indispensable_units(worker, strata);
  return strata;
}

}  // namespace rankroc
