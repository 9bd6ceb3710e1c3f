// Replicates of a censored outcome, against G estimated from each one's weights as drawn.
#include "kernel/resampling/bca.hpp"
#include "kernel/resampling/bootstrap.hpp"
#include "kernel/survival/censoring.hpp"
#include "kernel/survival/concordance_bootstrap.hpp"
#include "kernel/survival/epochs.hpp"
#include "tests/checks.hpp"

namespace rankroc::tests {

void check_censored_draws(std::size_t n, int kind) {
  constexpr std::size_t kReplicates = 35;
  std::vector<double> time(n), event(n), cases(n), x(n), counted(n), inverse(n), drawn(n);
  std::vector<Row> units(n);
  const std::vector<double> horizon{20};
  for (std::size_t i = 0; i < n; ++i) {
    time[i] = i < 4 ? double(i % 2 * 40) : double(generator() % 300) / 10;
    event[i] = i < 4 ? 1 : double(generator() % 3);
    cases[i] = event[i] == 1 && time[i] <= horizon[0];
    x[i] = score(kind, i);
    counted[i] = double((i < 4) + generator() % (kind % 2 ? 3 : 500));
    units[i] = Row(i / 2);
  }
  Team team(3);
  const Worker worker = team.leader();
  const auto column = [](const std::vector<double>& values) {
    return column_of(values, Dtype::kFloat64);
  };
  const Timeline line = make_timeline(worker, n, column(time), column(event));
  const std::size_t reach = reach_of(line, column(time), column(horizon));
  // Plain, sampling weights, frequencies, and clusters.
  for (int design = 0; design < 4; ++design) {
    const auto subjects_under = [&](const double* weights) {
      Censoring(worker, line, weights).inverse_weights(worker, reach, inverse.data());
      return read_subjects(worker, n, {Dtype::kFloat64, {}}, {column(cases), column(inverse)});
    };
    const Subjects subjects = subjects_under(design ? counted.data() : nullptr);
    const DrawnFollowUp follow_up =
        follow_up_to(worker, line, reach, design ? column(counted) : Column{}, design == 2);
    Resampling plan{kReplicates, {}, 5};
    if (kind % 4 == 3) plan.most_in_lanes = 0;
    if (design == 3) plan.units = {(n + 1) / 2};
    const DrawnCohort cohort{{&subjects, units.data()}, &follow_up};
    const RowDraws draws(worker, {&cohort, 1}, plan);
    const SortedMarker marker = sort_marker(worker, {}, subjects, {column(x)}, true);
    double values[kReplicates];
    bootstrap(worker, {&marker, 1}, {}, draws, 0.1, true, values);
    bool right = true;
    for (const std::size_t r : {0, 7, 34}) {
      draws.fill_drawn(worker, r, 1, drawn.data());
      right &= follow_up.is_complete(worker, drawn.data());
      right &= near(values[r], evaluate(worker, {}, subjects_under(drawn.data()), {column(x)}));
      draws.fill(worker, r, 1, drawn.data());
      right &= std::ranges::equal(drawn, inverse, near);
    }
    expect(right, "censored replicates", n, kind);

    const bool uno = (design + kind) % 3;
    RankedCohort ranked{copy_of(worker, follow_up.observed), {worker, line, uno}, uno};
    ranked.ranks.push_back(rank_places(worker, line, ranked.subjects, {column(x)}));
    ranked.replicates = {values};
    plan.stratified = false, plan.any_classes = true;
    const DrawnCohort ordered{{&ranked.subjects, units.data()}};
    const RowDraws of_pairs(worker, {&ordered, 1}, plan);
    bootstrap_concordances(worker, {&ranked, 1}, of_pairs);
    of_pairs.fill(worker, 34, 1, drawn.data());
    const double slow =
        concordance(worker, ranked.plan, ranked.pair_weights(worker, drawn.data()), ranked.ranks[0])
            .estimate;
    expect(std::isnan(slow) ? std::isnan(values[34]) : std::abs(values[34] - slow) < 1e-12,
           "replicates of a concordance", n, kind);
  }
}

}  // namespace rankroc::tests
