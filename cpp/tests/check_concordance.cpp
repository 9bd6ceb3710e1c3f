#include "kernel/survival/concordance.hpp"
#include "tests/checks.hpp"

namespace rankroc::tests {
namespace {

struct FollowUp {
  std::vector<double> times, scores;
  std::vector<Status> status;
  std::vector<Row> groups;
  double horizon;
  bool uno;

  // G just before each row's time.
  std::vector<double> chances(const std::vector<double>& w) const {
    std::vector<double> factors(w.size(), 1), chances(w.size(), 1);
    for (std::size_t i = 0; uno && i < w.size(); ++i) {
      // Rows censored together leave one by one, which gives the same product.
      double rest = 0;
      for (std::size_t j = 0; j < w.size(); ++j) {
        const bool waits = times[j] == times[i] && status[j] == kCensored && j > i;
        if (groups[j] == groups[i] && (times[j] > times[i] || waits)) rest += w[j];
      }
      if (status[i] == kCensored && rest > 0) factors[i] = rest / (rest + w[i]);
      for (std::size_t j = 0; j < w.size(); ++j) {
        if (groups[j] == groups[i] && times[j] > times[i]) chances[j] *= factors[i];
      }
    }
    return chances;
  }

  PairSums<double> all_pairs(const std::vector<double>& w) const {
    const std::vector<double> g = chances(w);
    PairSums<double> sums;
    for (std::size_t i = 0; i < w.size(); ++i) {
      if (status[i] != kEvent || times[i] > horizon) continue;
      for (std::size_t j = 0; j < w.size(); ++j) {
        const bool outlives = times[j] > times[i] || (times[j] == times[i] && !status[j]);
        if (groups[j] != groups[i] || !(outlives || (uno && status[j] == kCompeting))) continue;
        (scores[i] > scores[j]   ? sums.concordant
         : scores[i] < scores[j] ? sums.discordant
                                 : sums.tied) += w[i] * w[j] / (g[i] * g[outlives ? i : j]);
      }
    }
    return sums;
  }

  double estimate(const std::vector<double>& w) const {
    const auto [concordant, discordant, tied] = all_pairs(w);
    return (concordant + tied / 2) / (concordant + discordant + tied);
  }
};

}  // namespace

void check_concordance(const std::vector<double>& scores, int kind) {
  const std::size_t n = scores.size(), n_times = 1 + generator() % (2 * n);
  const std::size_t causes = 2 + generator() % 2,
                    n_groups = generator() % 3 ? 1 : 1 + generator() % 9;
  const bool weighted = generator() % 2;
  FollowUp data{{}, scores, {}, {}, 0.8 * double(n_times), bool(generator() % 2)};
  std::vector<double> labels, weights;
  for (std::size_t row = 0; row < n; ++row) {
    data.times.push_back(double(generator() % n_times));
    data.status.push_back(Status(generator() % causes));
    data.groups.push_back(Row(generator() % n_groups));
    const bool absent = std::isnan(scores[row]) || generator() % 50 == 0;
    labels.push_back(absent ? NAN : data.status[row] == kEvent && data.times[row] <= data.horizon);
    weights.push_back(absent ? 0 : weighted ? double(generator() % 20) / 7 : 1);
  }
  Timeline line = make_timeline({}, n, column_of(data.times, Dtype::kFloat64),
                                column_of(data.status, Dtype::kUInt8));
  if (n_groups > 1) line = by_group({}, line, data.groups.data());
  const Subjects subjects =
      read_subjects({}, n, {Dtype::kFloat64, {}},
                    {column_of(labels, Dtype::kFloat64),
                     weighted ? column_of(weights, Dtype::kFloat64) : Column{}});
  if (subjects.used() == 0) return;
  const PairSums<double> expected = data.all_pairs(weights);
  const double pairs = expected.concordant + expected.discordant + expected.tied;
  const auto is_close = [&](double a, double b) { return std::abs(a - b) <= 1e-11 * pairs; };

  // The derivative along one random direction checks all influences at once.
  constexpr double kStep = 1e-6;
  std::vector<double> direction, up, down;
  for (double weight : weights) {
    direction.push_back(double(generator() % 3) - 1);
    up.push_back(weight * (1 + kStep * direction.back()));
    down.push_back(weight * (1 - kStep * direction.back()));
  }
  const double slope = (data.estimate(up) - data.estimate(down)) / (2 * kStep);

  std::vector<double> first;
  for (const Routines* supported : supported_routines()) {
    active_routines = supported;
    Team team(1 + generator() % 3);
    const Worker worker = team.leader();
    const PairPlan plan(worker, line, data.uno);
    const PairWeights amounts(worker, plan, subjects.classes.data(), subjects.weights.data(),
                              data.uno);
    const PlacedRanks ranks =
        rank_places(worker, line, subjects, {column_of(scores, Dtype::kFloat64)});
    const Concordance result = concordance(worker, plan, amounts, ranks);
    expect(is_close(result.weights.concordant, expected.concordant) &&
               is_close(result.weights.discordant, expected.discordant) &&
               is_close(result.weights.tied, expected.tied) &&
               std::isnan(result.estimate) == (pairs == 0),
           "comparable pairs", n, kind);
    if (pairs == 0) continue;
    const PairInfluences influences = pair_influences(worker, plan, amounts, ranks);
    const std::vector<double> values(influences.of_row.data(), influences.of_row.data() + n);
    if (first.empty()) first = values;
    double along = 0;
    for (std::size_t row = 0; row < n; ++row) along += direction[row] * values[row];
    expect(influences.concordance.estimate == result.estimate && values == first &&
               std::abs(along - slope) < 1e-6,
           "influences on a concordance", n, kind);
  }
}

// Too long for all pairs. With two times it is an AUC, and its tree is deep.
void check_long_concordance(std::size_t n, int kind) {
  std::vector<double> scores, times, labels, ones(n, 1);
  for (std::size_t row = 0; row < n; ++row) {
    scores.push_back(score(kind, row));
    labels.push_back(double(row < 4 ? row % 2 : generator() % 2));
    times.push_back(1 - labels.back());
  }
  const Column label = column_of(labels, Dtype::kFloat64);
  const Timeline line = make_timeline({}, n, column_of(times, Dtype::kFloat64), label);
  const Subjects subjects = read_subjects({}, n, {Dtype::kFloat64, {}}, {label});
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

void check_concordance(std::size_t n, int kind) {
  std::vector<double> scores;
  for (std::size_t row = 0; row < n; ++row) scores.push_back(score(kind, row));
  check_concordance(scores, kind);
}

}  // namespace rankroc::tests
