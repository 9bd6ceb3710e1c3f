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
    const Row own = sure ? i % kinds : class_below(i, kinds);
    dense.classes.of_sample.push_back(labelled ? own : SampleClasses::kUnlabelled);
    dense.classes.sizes[own] += labelled;
    labels[i] = labelled ? double(i % 2) : NAN;
    for (std::size_t j = 0; j < count; ++j) {
      if (key_below(j * rows + i, count) > j) continue;
      stored.push_back(x[i * count + j] =
                           !sure && is_missing(j * rows + i, 50) ? NAN : score(kind, j * rows + i));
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
    const Subjects subjects = subjects_of(own);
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
    counts[i] = double(key_below(i, 3) + (i < 2));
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

// Bins and Gini's index under sampling weights, against plain sums.
void check_bins(const std::vector<double>& labels, const std::vector<double>& p, int kind) {
  const std::size_t n = p.size();
  std::vector<double> weights(kind % 2 ? n : 0);
  for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = weight_or(i, 1 + double(i % 3));
  const Subjects subjects = subjects_of(labels, weights);
  if (!is_accepted(subjects)) return;
  const Risks risks({}, subjects, column_of(p, Dtype::kFloat64));
  std::vector<RiskBin> bins(1 + generator() % (kind % 3 ? 12 : 100));
  bin_risks({}, risks, bins.size(), bins.data());
  std::vector<double> cuts;
  for (const RiskBin& bin : bins) {
    if (bin.size > 0) cuts.push_back(std::nextafter(bin.largest, 2.0));
  }
  std::vector<RiskBin> at_cuts(cuts.size() + 1), expected(cuts.size() + 1);
  bin_risks_at({}, risks, cuts, at_cuts.data());
  for (std::size_t i = 0; i < risks.size(); ++i) {
    RiskBin& bin = expected[std::ranges::upper_bound(cuts, risks.values[i]) - cuts.begin()];
    const double weight = risks.weight(i);
    bin = {bin.size + 1, bin.weight + weight, bin.positives + weight * risks.classes[i],
           bin.expected + weight * risks.values[i], std::max(bin.largest, risks.values[i])};
  }
  const auto agree = [](const RiskBin& a, const RiskBin& b) {
    return a.size == b.size && a.largest == b.largest && near(a.weight, b.weight) &&
           near(a.positives, b.positives) && near(a.expected, b.expected);
  };
  bins.resize(expected.size());
  expect(std::ranges::equal(bins, expected, agree) && std::ranges::equal(at_cuts, expected, agree),
         "sums of bins", n, kind);
  if (n > 300 || std::ranges::min(risks.totals.of) < kLeastClassWeight) return;
  Wide gaps = 0;
  for (std::size_t i = 0; i < risks.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j)
      gaps += Wide(risks.weight(i)) * risks.weight(j) * std::abs(risks.values[i] - risks.values[j]);
  }
  expect_near(risk_spread({}, risks).gini, gaps / risks.totals.of[0] / risks.totals.of[1], 1e-9,
              "Gini's index", n, kind);
}

// At the maximum the residuals, alone and times the log odds, add up to nothing.
void check_risks(std::size_t n, int kind) {
  std::vector<double> labels(n), p(n);
  for (std::size_t i = 0; i < n; ++i) {
    labels[i] = label(i, 2);
    p[i] = risk(kind, i);
    if (kind % 3 == 0 && generator() % 8 == 0) p[i] = double(generator() % 2);
  }
  const std::size_t distinct = std::set(p.begin(), p.end()).size();
  // If the classes overlap by little more than rounding, a fit may give up.
  Weights low{{HUGE_VAL, HUGE_VAL}}, high{{-HUGE_VAL, -HUGE_VAL}};
  for (std::size_t i = 0; i < n; ++i) {
    const double odds = std::log(p[i] / (1 - p[i]));
    const auto c = Class(labels[i]);
    if (std::isfinite(odds))
      low.of[c] = std::min(low.of[c], odds), high.of[c] = std::max(high.of[c], odds);
  }
  const double overlap = std::min(high.of[0] - low.of[1], high.of[1] - low.of[0]);
  const auto certain = std::size_t(std::ranges::count(p, 0) + std::ranges::count(p, 1));
  for (const Routines* supported : supported_routines()) {
    cap_instruction_set(supported->name);
    Team team(3);
    const Worker worker = team.leader();
    const Subjects subjects = subjects_of(labels);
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
    expect(fit.obstacle != Calibration::kNotConverged || std::abs(overlap) < 1e-9, "convergence", n,
           kind);
    expect(binned == double(n) && fit.certain.of[0] + fit.certain.of[1] == double(certain) &&
               risk_spread(worker, risks).gini >= 0 &&
               !(std::abs(sums[0]) + std::abs(sums[1]) > slack),
           "risks", n, kind);
    check_weighted_risks(labels, p, kind);
  }
  check_bins(labels, p, kind);
}

}  // namespace rankroc::tests
