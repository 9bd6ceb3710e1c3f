#include "kernel/design/draws.hpp"

#include <stdexcept>

#include "kernel/design/binomial.hpp"
#include "kernel/infra/seeds.hpp"

namespace rankroc {
namespace {

// The class sizes of an unstratified replicate, drawn again until it has both classes or `any` do.
Counts draw_class_sizes(const Worker& worker, Stream& stream, Counts counts, bool any) {
  const auto all = Row(total(counts));
  Row positives = 0;
  do {
    positives = draws_below(worker, stream, all, all, counts.of[kPositive]);
  } while (!any && (positives == 0 || positives == all));
  return {{all - positives, positives}};
}

std::optional<Urn> make_urn(const Worker& worker, const Subjects& subjects) {
  constexpr double kMostPerRow = 32;
  const Weights sizes = subjects.sizes();
  const double all = sizes.of[kNegative] + sizes.of[kPositive];
  if (all > std::min<double>(kMaxRows, kMostPerRow * double(subjects.used()))) return {};
  Urn urn{{{Row(sizes.of[kNegative]), Row(sizes.of[kPositive])}}, Buffer<Row>(std::size_t(all))};
  Row* next[2] = {urn.rows.data(), urn.rows.data() + urn.counts.of[kNegative]};
  worker.in_order(subjects.size(), [&](std::size_t row) {
    const Class own = subjects.classes[row];
    if (own == kOmitted) return;
    if (subjects.frequencies) {
      next[own] = std::fill_n(next[own], std::size_t(subjects.weights[row]), Row(row));
    } else {
      *next[own]++ = Row(row);
    }
  });
  return urn;
}

// How much of each unit is drawn. Of a stratum's K units, K - 1 are drawn and scaled up (Rao and
// Wu 1988), since drawing K would understate the variance by (K - 1) / K.
void draw_units(const Worker& worker, Stream& stream, std::span<const Row> strata, double* times) {
  worker.in_order(strata.back(), [=](std::size_t unit) { times[unit] = 0; });
  for (std::size_t s = 0; s + 1 < strata.size(); ++s) {
    const Row size = strata[s + 1] - strata[s], wanted = size - (size > 1);
    const double worth = double(size) / wanted;
    each_draws(worker, stream, size, wanted,
               [=, first = times + strata[s]](const Row* draws, std::size_t n) {
                 for (std::size_t i = 0; i < n; ++i) first[draws[i]] += worth;
               });
  }
}

// Whether the units drawn hold both classes.
bool has_both_classes(const Buffer<std::uint8_t>& classes_of_unit, const double* times) {
  unsigned seen = 0;
  for (std::size_t unit = 0; unit < classes_of_unit.size() && seen != kBothClasses; ++unit)
    seen |= classes_of_unit[unit] * (times[unit] > 0);
  return seen == kBothClasses;
}

}  // namespace

Row draws_below(const Worker& worker, Stream& stream, Row bound, std::size_t n, Row limit) {
  Row below = 0;
  each_draws(worker, stream, bound, n, [&below, limit](const Row* draws, std::size_t count) {
    Row in_block = 0;
    for (std::size_t i = 0; i < count; ++i) in_block += draws[i] < limit;
    below += in_block;
  });
  return below;
}

RowDraws::RowDraws(const Worker& worker, std::span<const DrawnCohort> cohorts,
                   const Resampling& plan)
    : given_(cohorts.begin(), cohorts.end()), plan_(plan) {
  std::vector<DrawnCohort> drawn = given_;
  for (DrawnCohort& cohort : drawn) {
    if (cohort.follow_up) {
      cohort.subjects = &cohort.follow_up->observed;
      censored_ = true;
      plan_.stratified = false;
    }
    cohorts_.push_back(cohort.subjects);
    rows_ += cohort.subjects->size();
  }
  if (plan.units.count) {
    strata_ = stratify_units(worker, drawn, plan.units, plan_.stratified, plan.any_classes);
  } else if (cohorts.size() == 1) {
    urn_ = make_urn(worker, *cohorts_[0]);
  } else {
    throw std::invalid_argument("several samples can only be drawn together by their units");
  }
  set_up_lanes(worker);
}

void RowDraws::set_up_lanes(const Worker& worker) {
  if ((!urn_ && !strata_) ||
      (urn_ ? urn_->rows.size() : rows_ + plan_.units.count) > plan_.most_in_lanes)
    return;
  Multinomial& lanes = lanes_.emplace(Multinomial{plan_.seed, {}, !urn_, {}});
  if (strata_) {
    lanes.starts = strata_->starts;
    for (const Buffer<std::uint8_t>& classes : strata_->classes_of_unit)
      lanes.classes.emplace_back(classes.data(), classes.data() + lanes.members());
    unit_scales_ = Buffer<double>(lanes.members());
    worker.in_order(lanes.starts.size() - 1, [&](std::size_t s) {
      const Row size = lanes.starts[s + 1] - lanes.starts[s];
      std::fill_n(&unit_scales_[lanes.starts[s]], size, double(size) / lanes.draws_from(size));
    });
  } else if (by_class()) {
    lanes.starts = {0, urn_->counts.of[kNegative], Row(urn_->rows.size())};
  } else {
    lanes.starts = {0, Row(urn_->rows.size())};
    lanes.classes.emplace_back(urn_->counts.of[kNegative], 1 << kNegative)
        .resize(lanes.members(), 1 << kPositive);
    worker.in_order(censored_ ? lanes.members() : 0, [&](std::size_t i) {
      lanes.classes[0][i] = 1 << given_[0].follow_up->needed[urn_->rows[i]];
    });
  }
  if (plan_.any_classes) lanes.classes.clear();
  shared_ = plan_.shared && plan_.shared->serves(lanes);
}

const DrawCounts* RowDraws::counts(const Worker& worker, std::size_t set,
                                   Buffer<DrawCounts>& space) const {
  if (shared_) return plan_.shared->counts(set);
  if (!space.data()) space = Buffer<DrawCounts>(lanes_->set_size());
  lanes_->draw_set(worker, set, space.data());
  return space.data();
}

std::size_t RowDraws::first_row(const Subjects& subjects) const {
  std::size_t first = 0;
  for (std::size_t k = index_of(subjects); k--;) first += cohorts_[k]->size();
  return first;
}

std::size_t RowDraws::index_of(const Subjects& subjects) const {
  std::size_t k = 0;
  while (given_.at(k).subjects != &subjects) ++k;
  return k;
}

// The controls include those with a competing event.
bool RowDraws::has_censored_class_of_one(const Worker& worker, std::size_t cohort) const {
  const Subjects &subjects = *given_[cohort].subjects, &observed = *cohorts_[cohort];
  std::optional<Row> first[2];
  bool varies[2] = {};
  worker.in_order(subjects.size(), [&](std::size_t row) {
    const Class c = subjects.classes[row];
    if (c == kOmitted) return;
    const Row unit = strata_ ? strata_->unit_of_row[cohort][row] : Row(row);
    varies[c] |= first[c].value_or(unit) != unit;
    varies[c] |= !strata_ && observed.frequencies && observed.weights[row] > 1;
    first[c] = unit;
  });
  return !(varies[kNegative] && varies[kPositive]);
}

bool RowDraws::single_unit(const Worker& worker) const {
  if (censored_) {
    for (std::size_t k = 0; k < given_.size(); ++k) {
      if (has_censored_class_of_one(worker, k)) return true;
    }
    return false;
  }
  if (!strata_) return cohorts_[0]->has_class_of_one();
  return std::ranges::any_of(strata_->classes_of_unit, [&](const Buffer<std::uint8_t>& classes) {
    Counts units{};
    worker.in_order(classes.size(), [&](std::size_t unit) {
      for (Class c : {kNegative, kPositive}) units.of[c] += classes[unit] >> c & 1;
    });
    return std::ranges::min(units.of) < 2;
  });
}

void RowDraws::fill(const Worker& worker, std::uint64_t first, std::size_t count,
                    double* weights) const {
  fill_drawn(worker, first, count, weights);
  for (std::size_t r = 0; censored_ && r < count; ++r) {
    if (r && rows_ > kMaxLeaf) worker.check();
    reweigh(worker, weights + r * rows_);
  }
}

void RowDraws::reweigh(const Worker& worker, double* weights) const {
  for (const DrawnCohort& cohort : given_) {
    if (cohort.follow_up) cohort.follow_up->reweigh(worker, weights, weights);
    weights += cohort.subjects->size();
  }
}

void RowDraws::fill_drawn(const Worker& worker, std::uint64_t first, std::size_t count,
                          double* weights) const {
  Buffer<DrawCounts> space;
  const DrawCounts* set = nullptr;
  for (std::uint64_t r = first; r < first + count; ++r, weights += rows_) {
    if (r > first && rows_ > kMaxLeaf) worker.check();
    if (lanes_) {
      if (!set || r % kReplicateLanes == 0) set = counts(worker, r / kReplicateLanes, space);
      fill_from_lane(worker, set, r % kReplicateLanes, weights);
    } else if (strata_) {
      fill_by_unit(worker, r, weights);
    } else {
      fill_by_subject(worker, r, weights);
    }
  }
}

void RowDraws::fill_by_subject(const Worker& worker, std::uint64_t replicate,
                               double* weights) const {
  for (int tries = 1;; ++tries, replicate = child_seed(replicate, 0)) {
    worker.in_order(rows_, [=](std::size_t row) { weights[row] = 0; });
    urn_ ? fill_from_urn(worker, replicate, weights) : fill_frequencies(worker, replicate, weights);
    if (!censored_ || given_[0].follow_up->is_complete(worker, weights)) return;
    check_before_redraw(worker, tries);
  }
}

void RowDraws::fill_from_lane(const Worker& worker, const DrawCounts* counts, std::size_t lane,
                              double* weights) const {
  std::fill_n(weights, rows_, 0);
  for (const DrawnCohort& cohort : given_) {
    each_member(worker, *cohort.subjects, [=](std::size_t row, Row member, double weight) {
      weights[row] += counts[member].of[lane] * weight;
    });
    weights += cohort.subjects->size();
  }
}

UrnDraws RowDraws::urn_draws(const Worker& worker, std::uint64_t replicate) const {
  UrnDraws draws;
  routines().seed_stream(child_seed(plan_.seed, replicate), draws.stream);
  draws.sizes = by_class()
                    ? urn_->counts
                    : draw_class_sizes(worker, draws.stream, urn_->counts, plan_.any_classes);
  return draws;
}

void RowDraws::fill_from_urn(const Worker& worker, std::uint64_t replicate, double* weights) const {
  const Subjects& subjects = *cohorts_[0];
  auto [stream, sizes] = urn_draws(worker, replicate);
  const double* given = subjects.frequencies ? nullptr : subjects.weights.data();
  for (Class c : {kNegative, kPositive}) {
    const Row* rows = urn_->rows.data() + c * urn_->counts.of[kNegative];
    each_draws(worker, stream, urn_->counts.of[c], sizes.of[c],
               [=](const Row* draws, std::size_t n) {
                 for (std::size_t i = 0; i < n; ++i)
                   weights[rows[draws[i]]] += given ? given[rows[draws[i]]] : 1;
               });
  }
}

void RowDraws::fill_by_unit(const Worker& worker, std::uint64_t replicate, double* weights) const {
  const Buffer<double> times_drawn(plan_.units.count + 1);
  double* times = times_drawn.data();
  times[plan_.units.count] = 0;  // For the omitted rows.
  Stream stream;
  routines().seed_stream(child_seed(plan_.seed, replicate), stream);
  const auto complete = [=](const auto& classes) { return has_both_classes(classes, times); };
  draw_units(worker, stream, strata_->starts, times);
  for (int tries = 1; !std::ranges::all_of(strata_->classes_of_unit, complete); ++tries) {
    check_before_redraw(worker, tries);
    draw_units(worker, stream, strata_->starts, times);
  }
  for (std::size_t k = 0; k < cohorts_.size(); ++k) {
    const double* given = cohorts_[k]->weights.data();
    const Row* units = strata_->unit_of_row[k].data();
    worker.in_order(cohorts_[k]->size(), [=](std::size_t row) {
      weights[row] = times[units[row]] * (given ? given[row] : 1);
    });
    weights += cohorts_[k]->size();
  }
}

// A multinomial draw as a chain of binomials, in a time that does not depend on the frequencies.
void RowDraws::fill_frequencies(const Worker& worker, std::uint64_t replicate,
                                double* weights) const {
  const Subjects& subjects = *cohorts_[0];
  BinomialDraws binomial(child_seed(plan_.seed, replicate));
  Weights pool = subjects.sizes(), wanted = pool;
  const double all = pool.of[kNegative] + pool.of[kPositive];
  if (!by_class()) {
    do {
      wanted.of[kPositive] = binomial(all, pool.of[kPositive] / all);
      wanted.of[kNegative] = all - wanted.of[kPositive];
    } while (!plan_.any_classes && (wanted.of[kNegative] == 0 || wanted.of[kPositive] == 0));
  }
  worker.in_order(subjects.size(), [&](std::size_t row) {
    const Class own = subjects.classes[row];
    if (own == kOmitted) return;
    weights[row] = binomial(wanted.of[own], subjects.weights[row] / pool.of[own]);
    wanted.of[own] -= weights[row];
    pool.of[own] -= subjects.weights[row];
  });
}

}  // namespace rankroc
