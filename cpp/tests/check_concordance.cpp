// Concordances, their influences and their replicates, against all pairs.
#include "kernel/survival/concordance_bootstrap.hpp"
#include "kernel/survival/pair_sizes.hpp"
#include "tests/checks.hpp"

namespace rankroc::tests {
namespace {

struct AllPairs {
  PairSums<Dual> sums;
  ByClass<std::vector<Wide>> roles;  // The weight of the pairs that each row trails in, and leads.

  Dual all() const { return sums.concordant + sums.discordant + sums.tied; }
  Dual estimate() const { return (sums.concordant + sums.tied * 0.5) / all(); }
};

struct Outcomes {
  std::vector<double> times, scores;
  std::vector<Status> status;
  std::vector<Row> groups;
  double horizon;
  bool uno;

  // 1 / G just before each row's time.
  std::vector<Dual> inverses(const std::vector<Dual>& w) const {
    std::vector<Dual> inverses(w.size(), {1});
    for (std::size_t i = 0; uno && i < w.size(); ++i) {
      if (status[i] != kCensored) continue;
      // Rows censored together leave one by one, which gives the same product.
      Dual rest;
      for (std::size_t j = 0; j < w.size(); ++j) {
        const bool waits = times[j] == times[i] && status[j] == kCensored && j > i;
        if (groups[j] == groups[i] && (times[j] > times[i] || waits)) rest += w[j];
      }
      if (rest.value == 0) continue;
      const Dual factor = (rest + w[i]) / rest;
      for (std::size_t j = 0; j < w.size(); ++j) {
        if (groups[j] == groups[i] && times[j] > times[i]) inverses[j] = inverses[j] * factor;
      }
    }
    return inverses;
  }

  AllPairs all_pairs(const std::vector<Dual>& w) const {
    const std::vector<Dual> inverse = inverses(w);
    AllPairs pairs{{{}, {}, {}}, {{std::vector<Wide>(w.size()), std::vector<Wide>(w.size())}}};
    for (std::size_t i = 0; i < w.size(); ++i) {
      if (status[i] != kEvent || times[i] > horizon) continue;
      const Dual leading = w[i] * inverse[i];
      for (std::size_t j = 0; j < w.size(); ++j) {
        const bool outlives = times[j] > times[i] || (times[j] == times[i] && !status[j]);
        if (groups[j] != groups[i] || !(outlives || (uno && status[j] == kCompeting))) continue;
        const Dual weight = leading * w[j] * inverse[outlives ? i : j];
        (scores[i] > scores[j]   ? pairs.sums.concordant
         : scores[i] < scores[j] ? pairs.sums.discordant
                                 : pairs.sums.tied) += weight;
        pairs.roles.of[kPositive][i] += weight.value, pairs.roles.of[kNegative][j] += weight.value;
      }
    }
    return pairs;
  }
};

void check_role_sizes(const RankedCohort& cohort, const PairWeights& amounts, const AllPairs& pairs,
                      int kind) {
  const Subjects& subjects = cohort.subjects;
  const auto roles = cautious_roles({}, cohort.plan, amounts, {&subjects}, 0);
  for (const Class c : {kNegative, kPositive}) {
    Wide squares = 0;
    for (std::size_t row = 0; row < subjects.size(); ++row) {
      const Wide share = pairs.roles.of[c][row] / pairs.all().value;
      if (share > 0) squares += share * share / (subjects.frequencies ? subjects.weights[row] : 1);
    }
    expect_near(roles ? roles->sizes.kish.of[c] : NAN, 1 / squares, 0, "size of a role",
                subjects.size(), kind);
  }
}

void check_replicates(const Outcomes& data, RankedCohort& cohort, int kind) {
  constexpr std::size_t kReplicates = 35;
  const std::size_t n = data.times.size();
  std::vector<Row> units(n);
  for (std::size_t row = 0; row < n; ++row) units[row] = unit_of(row, n);
  Resampling plan{.replicates = kReplicates, .stratified = false, .seed = 5, .any_classes = true};
  if (generator() % 4 == 0) plan.most_in_lanes = 0;
  if (generator() % 3 == 0) plan.units = {(n + 1) / 2};
  Team team(3);
  const DrawnCohort drawn{{&cohort.subjects, units.data()}};
  const RowDraws draws(team.leader(), {&drawn, 1}, plan);
  const auto values = on_every_instruction_set("lanes of a concordance", n, kind, [&] {
    std::vector<double> replicates(kReplicates);
    cohort.replicates = {replicates.data()};
    bootstrap_concordances(team.leader(), {&cohort, 1}, draws);
    return replicates;
  });
  const std::size_t r = generator() % kReplicates;
  std::vector<double> weights(n);
  draws.fill({}, r, 1, weights.data());
  std::vector<Dual> own;
  for (const double weight : weights) own.push_back({weight});
  expect_near(values[r], data.all_pairs(own).estimate().value, 1e-11, "replicate of a concordance",
              n, kind);
}

}  // namespace

void check_concordance(std::size_t n, int kind) {
  const std::size_t n_times = 1 + generator() % (2 * n), causes = 2 + generator() % 2,
                    n_groups = generator() % 3 ? 1 : 1 + generator() % 9;
  const bool weighted = generator() % 3, frequencies = weighted && generator() % 3 == 0;
  Outcomes data{{}, {}, {}, {}, time_or(n - 1, 0.8 * double(n_times)), bool(generator() % 2)};
  std::vector<double> labels, weights;
  for (std::size_t row = 0; row < n; ++row) {
    data.times.push_back(time_or(row, double(generator() % n_times)));
    data.scores.push_back(score(kind, row));
    data.status.push_back(Status(class_below(row, causes)));
    data.groups.push_back(Row(key_below(row, n_groups)));
    labels.push_back(
        is_missing(row, 50) ? NAN : data.status[row] == kEvent && data.times[row] <= data.horizon);
    const double usual = double(generator() % 20) / 7;
    if (weighted) weights.push_back(frequencies ? frequency_or(row, usual) : weight_or(row, usual));
  }
  narrow_range(weights);
  // The derivative along one random direction checks all influences at once.
  std::vector<Dual> moving;
  for (std::size_t row = 0; row < n; ++row) {
    const double weight = std::isnan(labels[row]) ? 0 : weighted ? weights[row] : 1;
    moving.push_back(Dual{1, Wide(generator() % 3) - 1} * weight);
  }
  Timeline line = make_timeline({}, n, column_of(data.times, Dtype::kFloat64),
                                column_of(data.status, Dtype::kUInt8));
  if (n_groups > 1) line = by_group({}, line, data.groups.data());
  RankedCohort cohort{subjects_of(labels, weights, frequencies), {{}, line, data.uno}, data.uno};
  const Subjects& subjects = cohort.subjects;
  if (subjects.used() == 0) return;
  const AllPairs expected = data.all_pairs(moving);
  const Wide slack = 1e-11 * expected.all().value + 1e-320;
  const PairWeights amounts({}, cohort.plan, subjects.classes.data(), subjects.weights.data(),
                            data.uno);

  const auto influences = on_every_instruction_set("influences on a concordance", n, kind, [&] {
    Team team(1 + generator() % 3);
    const Worker worker = team.leader();
    cohort.ranks.clear();
    const PlacedRanks& ranks = cohort.ranks.emplace_back(
        rank_places(worker, line, subjects, {column_of(data.scores, Dtype::kFloat64)}));
    const Concordance result = concordance(worker, cohort.plan, amounts, ranks);
    expect_near(result.estimate, expected.estimate().value, 1e-11, "concordance", n, kind);
    if (std::isnan(result.estimate)) return std::vector<double>();
    if (expected.all().value < 1e300) {
      const auto [concordant, discordant, tied] = expected.sums;
      expect_near(result.weights.concordant, concordant.value, slack, "concordant pairs", n, kind);
      expect_near(result.weights.discordant, discordant.value, slack, "discordant pairs", n, kind);
      expect_near(result.weights.tied, tied.value, slack, "tied pairs", n, kind);
    }
    const PairInfluences own = pair_influences(worker, cohort.plan, amounts, ranks);
    expect(own.concordance.estimate == result.estimate, "estimate with influences", n, kind);
    return std::vector(own.of_row.data(), own.of_row.data() + n);
  });
  if (influences.empty()) return;
  Wide along = 0;
  for (std::size_t row = 0; row < n; ++row) {
    if (moving[row].value > 0) along += moving[row].slope / moving[row].value * influences[row];
  }
  expect_near(double(along), expected.estimate().slope, 1e-9, "slope of a concordance", n, kind);
  check_role_sizes(cohort, amounts, expected, kind);
  check_replicates(data, cohort, kind);
}

// Too long for all pairs. With two times it is an AUC, and its tree is deep.
void check_long_concordance(std::size_t n, int kind) {
  std::vector<double> scores, times, labels, ones(n, 1);
  for (std::size_t row = 0; row < n; ++row) {
    scores.push_back(score(kind, row));
    labels.push_back(label(row, 2));
    times.push_back(1 - labels.back());
  }
  const Column events = column_of(labels, Dtype::kFloat64);
  const Timeline line = make_timeline({}, n, column_of(times, Dtype::kFloat64), events);
  const Subjects subjects = subjects_of(labels);
  const double twice = double(by_search(subjects, scores).twice);
  Team team(2);
  const PairPlan plan(team.leader(), line, false);
  const PlacedRanks ranks =
      rank_places(team.leader(), line, subjects, {column_of(scores, Dtype::kFloat64)});
  for (const double* weights : {static_cast<double*>(nullptr), ones.data()}) {
    const PairWeights amounts(team.leader(), plan, subjects.classes.data(), weights, false);
    const auto sums = pair_influences(team.leader(), plan, amounts, ranks).concordance.weights;
    expect(2 * sums.concordant + sums.tied == twice, "concordance of two classes", n, kind);
  }
}

}  // namespace rankroc::tests
