// Bootstrap replicates in lanes, and drawn one by one, against the statistics of their weights.
#include "kernel/resampling/bootstrap.hpp"
#include "tests/checks.hpp"

namespace rankroc::tests {

void check_lanes(std::size_t n, int kind) {
  constexpr std::size_t kReplicates = 35;
  std::vector<double> labels(n), x(n), weights(n), counts(n);
  std::vector<Row> units(n);
  for (std::size_t i = 0; i < n; ++i) {
    labels[i] = i >= 4 && is_missing(i, 9) ? NAN : label(i, 3);
    x[i] = score(kind, i);
    weights[i] = weight_or(i, double(1 + generator() % 3));
    counts[i] = frequency_or(i, weights[i]);
    units[i] = unit_of(i, n);
  }
  const Scores scores{column_of(x, Dtype::kFloat64)};
  Team team(3);
  const Worker worker = team.leader();
  const Statistic statistics[] = {{Auc{}},
                                  {PartialAuc{Class(kind % 2), 0.25, 1, true}},
                                  {AveragePrecision{}},
                                  {SensitivityAt{0.25 * (kind % 5)}},
                                  {SpecificityAt{0.25 * (kind % 5)}}};
  const Routines* const usual = &routines();
  // Plain, sampling weights, frequencies and clusters; in lanes, and then one by one.
  for (int design = 0; design < 8; ++design) {
    const Subjects subjects = design % 4 == 0   ? subjects_of(labels)
                              : design % 4 == 2 ? subjects_of(labels, counts, true)
                                                : subjects_of(labels, weights);
    if (!is_accepted(subjects)) continue;
    // A marker that is drawn alone and one by one may renumber its subjects, so this one has a
    // twin.
    const SortedMarker markers[] = {sort_marker(worker, {}, subjects, scores, true),
                                    sort_marker(worker, {}, subjects, scores, true)};
    const DrawnCohort cohort{{&subjects, units.data()}};
    Resampling plan{kReplicates, {}, generator()};
    if (kind % 3 == 0) plan.stratified = false;
    if (design % 4 == 3) plan.units = {(n + 1) / 2};
    if (design >= 4) plan.most_in_lanes = 0;
    std::vector<double> drawn(kReplicates * n);
    RowDraws(worker, {&cohort, 1}, plan).fill(worker, 0, kReplicates, drawn.data());
    SharedCounts shared(kReplicates);
    for (const Statistic& statistic : statistics) {
      std::vector<double> first, values(kReplicates), twin(kReplicates);
      for (const Routines* supported : supported_routines()) {
        active_routines = supported;
        plan.shared = first.empty() ? nullptr : &shared;
        const RowDraws draws(worker, {&cohort, 1}, plan);
        bootstrap_jointly(worker, markers, statistic, draws,
                          std::array{values.data(), twin.data()});
        if (first.empty()) first = values;
        expect(values == first && twin == first, "lanes on every instruction set", n, kind);
      }
      active_routines = usual;
      for (const std::size_t r : {0, 13, 31, 34}) {
        const std::vector<double> own(drawn.begin() + r * n, drawn.begin() + (r + 1) * n);
        const Subjects replicate = subjects_of(labels, own);
        if (has_too_light_class(replicate)) continue;
        const double expected = evaluate(worker, statistic, replicate, scores);
        expect_near(values[r], expected, 1e-12, "replicate of its weights", n, kind);
      }
    }
    if (design != 4) continue;
    std::vector<double> alone(400);
    plan.replicates = alone.size();
    plan.shared = nullptr;
    bootstrap_jointly(worker, {markers, 1}, statistics[0], RowDraws(worker, {&cohort, 1}, plan),
                      std::array{alone.data()});
    const double auc = evaluate(worker, statistics[0], markers[0]);
    double sum = 0, squares = 0;
    for (const double value : alone) sum += value - auc, squares += (value - auc) * (value - auc);
    expect(std::abs(sum) <= 5 * std::sqrt(squares) + 1e-9, "mean of a marker alone", n, kind);
  }
}

}  // namespace rankroc::tests
