// Screening features, and risk models.
#include <set>

#include "kernel/features/screening.hpp"
#include "kernel/risk/calibration.hpp"
#include "kernel/risk/risk_bins.hpp"
#include "kernel/risk/risk_spread.hpp"
#include "tests/checks.hpp"

namespace rankroc::tests {

void check_features(std::size_t rows, std::size_t count, int kind) {
  const Row kinds = Row(2 + generator() % 3);
  Features dense;
  dense.classes.sizes.resize(kinds);
  std::vector<double> x(rows * count), stored, labels(rows);
  std::vector<std::int32_t> indices;
  SparseMatrix by_row{{0}, {}, {}, {}};
  for (std::size_t i = 0; i < rows; ++i) {
    const bool sure = i < 2 * kinds, labelled = sure || generator() % 20;
    const Row own = sure ? i % kinds : generator() % kinds;
    dense.classes.of_sample.push_back(labelled ? own : SampleClasses::kUnlabelled);
    dense.classes.sizes[own] += labelled;
    labels[i] = labelled ? double(i % 2) : NAN;
    for (std::size_t j = 0; j < count; ++j) {
      if (generator() % count > j) continue;
      stored.push_back(x[i * count + j] = !sure && generator() % 50 == 0 ? NAN : score(kind, i));
      indices.push_back(std::int32_t(j));
    }
    by_row.starts.push_back(stored.size());
  }
  by_row.indices = column_of(indices, Dtype::kInt32);
  by_row.values = column_of(stored, Dtype::kFloat64);
  dense.batch.rows = rows;
  dense.batch.vectors = count;
  dense.batch.nan_policy = NanPolicy::kOmit;
  dense.batch.subjects[kLabels].first = column_of(labels, Dtype::kFloat64);
  dense.batch.scores[0] = {column_of(x, Dtype::kFloat64, count), {{count, 8}}, {}};
  Team team(3);
  const Features sparse{dense.classes, dense.batch, transposed(team.leader(), by_row, count)};
  const Screen screen{kind % 2 ? Statistic{PartialAuc{kNegative, 0, 0.3, false}} : Statistic{},
                      Side::kEither, 0};
  std::vector<double> shares[2];
  for (const bool is_sparse : {false, true}) {
    const Features& features = is_sparse ? sparse : dense;
    std::vector<Screened> screened(kinds * count);
    screen_features(team.leader(), features, screen, screened.data());
    const std::size_t k = generator() % kinds, j = generator() % count;
    std::vector<double> column(rows), own(rows);
    for (std::size_t i = 0; i < rows; ++i) {
      column[i] = x[i * count + j];
      own[i] =
          std::isnan(column[i]) || std::isnan(labels[i]) ? NAN : dense.classes.of_sample[i] == k;
    }
    const Subjects subjects =
        read_subjects({}, rows, {Dtype::kFloat64, {}}, {column_of(own, Dtype::kFloat64)});
    const Expected expected = by_search(subjects, column);
    const double auc = share_of_pairs(expected.twice, subjects.counts);
    expect(
        screened[k * count + j].auc == auc &&
            near(screened[k * count + j].variance, variance_of(subjects, expected.components, auc)),
        "features", rows, kind);
    shares[is_sparse].resize(kinds * count);
    top_shares(team.leader(), features, screen, 1 + count / 4, 20, 3, shares[is_sparse].data());
  }
  expect(std::ranges::equal(shares[0], shares[1], near), "top shares", rows, kind);
}

// Frequencies give the results of repeated rows.
void check_weighted_risks(const std::vector<double>& labels, const std::vector<double>& p,
                          int kind) {
  std::vector<double> counts(p.size()), all_labels, all_p;
  for (std::size_t i = 0; i < p.size(); ++i) {
    counts[i] = double(generator() % 3 + (i < 2));
    all_labels.insert(all_labels.end(), std::size_t(counts[i]), labels[i]);
    all_p.insert(all_p.end(), std::size_t(counts[i]), p[i]);
  }
  Team team(3);
  const Worker worker = team.leader();
  const auto summary = [&](const Subjects& subjects, const std::vector<double>& values) {
    const Risks risks(worker, subjects, column_of(values, Dtype::kFloat64));
    const double cuts[] = {0.2, 0.5};
    RiskBin bins[10];
    bin_risks(worker, risks, 7, bins);
    bin_risks_at(worker, risks, cuts, bins + 7);
    const Calibration fit = calibrate(worker, risks);
    std::vector<double> numbers{fit.brier, fit.deviances[0], fit.certain_failed,
                                risk_spread(worker, risks).gini};
    for (const RiskBin& bin : bins) numbers.insert(numbers.end(), {bin.size, bin.positives});
    return numbers;
  };
  const auto agree = [](double a, double b) {
    return a == b || (a != a && b != b) || std::abs(a - b) <= 1e-9 * (1 + std::abs(b));
  };
  const Subjects counted =
      read_subjects(worker, p.size(), {Dtype::kFloat64, {}},
                    {column_of(labels, Dtype::kFloat64), column_of(counts, Dtype::kFloat64)}, true);
  const Subjects repeated = read_subjects(worker, all_p.size(), {Dtype::kFloat64, {}},
                                          {column_of(all_labels, Dtype::kFloat64)});
  expect(std::ranges::equal(summary(counted, p), summary(repeated, all_p), agree), "weighted risks",
         p.size(), kind);
}

// At the maximum the residuals, alone and times the log odds, add up to nothing.
void check_risks(std::size_t n, int kind) {
  std::vector<double> labels(n), p(n);
  for (std::size_t i = 0; i < n; ++i) {
    labels[i] = double(i < 2 ? i : generator() % 2);
    p[i] = 1 / (1 + std::exp(std::clamp(score(kind, i), -30.0, 600.0)));
    if (kind % 3 == 0 && generator() % 8 == 0) p[i] = double(generator() % 2);
  }
  const std::size_t distinct = std::set(p.begin(), p.end()).size();
  const auto certain = std::size_t(std::ranges::count(p, 0) + std::ranges::count(p, 1));
  for (const Routines* supported : supported_routines()) {
    cap_instruction_set(supported->name);
    Team team(3);
    const Worker worker = team.leader();
    const Subjects subjects =
        read_subjects(worker, n, {Dtype::kFloat64, {}}, {column_of(labels, Dtype::kFloat64)});
    const Risks risks(worker, subjects, column_of(p, Dtype::kFloat64));
    RiskBin bins[7];
    bin_risks(worker, risks, 7, bins);
    double binned = 0, sums[2] = {};
    for (const RiskBin& bin : bins) binned += bin.size;
    const auto filled =
        std::ranges::count_if(bins, [](const RiskBin& bin) { return bin.size > 0; });
    expect(std::size_t(filled) == std::min<std::size_t>(7, distinct), "risk bins", n, kind);
    const Calibration fit = calibrate(worker, risks);
    for (std::size_t i = 0; fit.obstacle == Calibration::kNone && i < n; ++i) {
      if (p[i] == 0 || p[i] == 1) continue;
      const double odds = std::log(p[i] / (1 - p[i]));
      const double residual = labels[i] - 1 / (1 + std::exp(-fit.intercept - fit.slope * odds));
      sums[0] += residual, sums[1] += residual * odds;
    }
    const double slack = 1e-8 * double(n) * (1 + std::abs(fit.slope));
    expect(fit.obstacle != Calibration::kNotConverged && binned == double(n) &&
               fit.certain.of[0] + fit.certain.of[1] == double(certain) &&
               risk_spread(worker, risks).gini >= 0 &&
               !(std::abs(sums[0]) + std::abs(sums[1]) > slack),
           "risks", n, kind);
    check_weighted_risks(labels, p, kind);
  }
}

}  // namespace rankroc::tests
