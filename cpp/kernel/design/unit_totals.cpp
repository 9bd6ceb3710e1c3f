#include "kernel/design/unit_totals.hpp"

#include "kernel/input/class_sums.hpp"

namespace rankroc {
namespace {

struct UnitTotal {
  Weights influence;
  ByClass<bool> present;

  double whole() const { return influence.of[kNegative] + influence.of[kPositive]; }
  bool in_use() const { return present.of[kNegative] | present.of[kPositive]; }
};

template <class TotalOf>
void centre_within_strata(const Worker& worker, const Units& units, TotalOf total_of,
                          UnitSquares& result) {
  struct Stratum {
    double sum, mean, squares;
    Row size, in_use;
  };
  std::vector<Stratum> all(units.n_strata);
  Stratum* strata = all.data();
  const Row* stratum_of = units.strata.data();
  worker.in_order(units.count, [=](std::size_t unit) {
    const auto total = total_of(unit);
    Stratum& stratum = strata[stratum_of[unit]];
    stratum.size += 1;
    stratum.sum += total.whole();
    stratum.in_use += total.in_use();
  });
  worker.in_order(all.size(),
                  [=](std::size_t s) { strata[s].mean = strata[s].sum / strata[s].size; });
  worker.in_order(units.count, [=](std::size_t unit) {
    Stratum& stratum = strata[stratum_of[unit]];
    const double gap = total_of(unit).whole() - stratum.mean;
    stratum.squares += gap * gap;
  });
  result.squares = 0;
  result.strata = 0;
  worker.in_order(all.size(), [&](std::size_t s) {
    if (!strata[s].in_use) return;
    result.squares += strata[s].size / (strata[s].size - 1.0) * strata[s].squares;
    ++result.strata;
  });
}

// A unit's total when the unit is a single row.
struct RowTotal {
  double influence;
  Class own;

  double whole() const { return influence; }
  bool in_use() const { return own != kOmitted; }
};

bool are_rows(const Worker& worker, const Cohort& cohort, const Units& units) {
  if (units.count != cohort.subjects->size()) return false;
  Row gaps = 0;
  worker.in_order(units.count, [&gaps, of_row = cohort.unit_of_row](std::size_t row) {
    gaps |= of_row[row] ^ Row(row);
  });
  return gaps == 0;
}

// Each row is a unit, so there is nothing to total.
UnitSquares row_squares(const Worker& worker, const Subjects& subjects, const Units& units,
                        const double* influences) {
  const Class* classes = subjects.classes.data();
  const Weights squares = sum_by_class(worker, units.count, classes, [=](std::size_t row) {
    return influences[row] * influences[row];
  });
  UnitSquares result{0, squares, subjects.used(), subjects.counts};
  const auto total_of = [=](std::size_t row) { return RowTotal{influences[row], classes[row]}; };
  centre_within_strata(worker, units, total_of, result);
  return result;
}

}  // namespace

UnitSquares unit_squares(const Worker& worker, const Cohort& cohort, const Units& units,
                         const double* influences) {
  if (!units.strata.empty() && are_rows(worker, cohort, units))
    return row_squares(worker, *cohort.subjects, units, influences);
  const Buffer<UnitTotal> buffer(units.count);
  UnitTotal* totals = buffer.data();
  worker.each_range(units.count, kPassRows, [=](std::size_t first, std::size_t n, const Worker&) {
    std::fill_n(totals + first, n, UnitTotal{});
  });
  const Class* classes = cohort.subjects->classes.data();
  const Row* unit_of_row = cohort.unit_of_row;
  worker.in_order(cohort.subjects->size(), [=](std::size_t row) {
    const Class own = classes[row];
    if (own == kOmitted) return;
    UnitTotal& total = totals[unit_of_row[row]];
    total.influence.of[own] += influences[row];
    total.present.of[own] = true;
  });
  UnitSquares result{.strata = 1};
  worker.in_order(units.count, [&result, totals](std::size_t unit) {
    const UnitTotal total = totals[unit];
    result.squares += total.whole() * total.whole();
    result.units += total.in_use();
    for (Class c : {kNegative, kPositive}) {
      result.class_squares.of[c] += total.influence.of[c] * total.influence.of[c];
      result.class_units.of[c] += total.present.of[c];
    }
  });
  if (!units.strata.empty())
    centre_within_strata(worker, units, [=](std::size_t unit) { return totals[unit]; }, result);
  return result;
}

}  // namespace rankroc
