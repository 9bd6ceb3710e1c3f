// Replicates of a censored outcome, against G estimated from each one's weights as drawn.
#include "kernel/resampling/bca.hpp"
#include "kernel/resampling/bootstrap.hpp"
#include "kernel/survival/censoring.hpp"
#include "kernel/survival/epochs.hpp"
#include "tests/checks.hpp"

namespace rankroc::tests {

void check_censored_draws(std::size_t n, int kind) {
  constexpr std::size_t kReplicates = 35;
  std::vector<double> time(n), event(n), cases(n), x(n), weights(n), counts(n), inverse(n),
      drawn(n);
  std::vector<Row> units(n);
  const std::vector<double> horizon{20};
  for (std::size_t i = 0; i < n; ++i) {
    time[i] = i < 4 ? double(i % 2 * 40) : time_or(i, double(generator() % 300) / 10);
    event[i] = i < 4 ? 1 : double(class_below(i, 3));
    cases[i] = event[i] == 1 && time[i] <= horizon[0];
    x[i] = score(kind, i);
    weights[i] = weight_or(i, double(generator() % (kind % 2 ? 3 : 500)));
    if (i < 4 && weights[i] == 0) weights[i] = 1;
    counts[i] = std::max<double>(i < 4, frequency_or(i, weights[i]));
    units[i] = unit_of(i, n);
  }
  narrow_range(weights);
  Team team(3);
  const Worker worker = team.leader();
  const auto column = [](const std::vector<double>& values) {
    return column_of(values, Dtype::kFloat64);
  };
  const Timeline line = make_timeline(worker, n, column(time), column(event));
  const std::size_t reach = reach_of(line, column(time), column(horizon));
  // Plain, sampling weights, frequencies, and clusters.
  for (int design = 0; design < 4; ++design) {
    const std::vector<double>& counted = design == 2 ? counts : weights;
    const auto subjects_under = [&](const double* own) {
      Censoring(worker, line, own).inverse_weights(worker, reach, inverse.data());
      return subjects_of(cases, inverse);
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
    on_every_instruction_set("censored lanes", n, kind, [&] {
      bootstrap(worker, {&marker, 1}, {}, draws, 0.1, true, values);
      return std::vector(values, values + kReplicates);
    });
    bool right = true;
    for (const std::size_t r : {0, 7, 34}) {
      draws.fill_drawn(worker, r, 1, drawn.data());
      right &= follow_up.is_complete(worker, drawn.data());
      expect_near(values[r], evaluate(worker, {}, subjects_under(drawn.data()), {column(x)}), 1e-12,
                  "censored replicate", n, kind);
      draws.fill(worker, r, 1, drawn.data());
      right &= std::ranges::equal(drawn, inverse, near);
    }
    expect(right, "weights of a censored replicate", n, kind);
  }
}

}  // namespace rankroc::tests
