#include "kernel/design/unit_totals.hpp"

namespace rankroc {
namespace {

struct UnitTotal {
  Weights influence;
  ByClass<bool> present;

  double whole() const { return influence.of[kNegative] + influence.of[kPositive]; }
  bool in_use() const { return present.of[kNegative] | present.of[kPositive]; }
};

void centre_within_strata(const Worker& worker, const Units& units, const UnitTotal* totals,
                          UnitSquares& result) {
  struct Stratum {
    double size, sum, squares;
    bool in_use;
  };
  std::vector<Stratum> strata(units.n_strata);
  worker.in_order(units.count, [&](std::size_t unit) {
    Stratum& stratum = strata[units.strata[unit]];
    stratum.size += 1;
    stratum.sum += totals[unit].whole();
    stratum.in_use |= totals[unit].in_use();
  });
  worker.in_order(units.count, [&](std::size_t unit) {
    Stratum& stratum = strata[units.strata[unit]];
    const double gap = totals[unit].whole() - stratum.sum / stratum.size;
    stratum.squares += gap * gap;
  });
  result.squares = 0;
  result.strata = 0;
  worker.in_order(strata.size(), [&](std::size_t s) {
    if (!strata[s].in_use) return;
    result.squares += strata[s].size / (strata[s].size - 1) * strata[s].squares;
    ++result.strata;
  });
}

}  // namespace

UnitSquares unit_squares(const Worker& worker, const Cohort& cohort, const Units& units,
                         const double* influences) {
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
  if (!units.strata.empty()) centre_within_strata(worker, units, totals, result);
  return result;
}

}  // namespace rankroc
