// Logistic regressions, and the AUC for callers in C.
#include <thread>

#include "kernel/order/pair_count.hpp"
#include "kernel/order/plain_auc.hpp"
#include "kernel/risk/regression.hpp"
#include "tests/checks.hpp"

namespace rankroc::tests {

namespace {

// Fits the columns of a matrix. At a maximum the residuals, times any term, add up to nothing.
FitStatus checked_fit(const std::vector<double>& labels, const std::vector<double>& x, int kind) {
  const std::size_t rows = labels.size(), count = x.size() / rows;
  std::vector<Column> predictors(count, column_of(x, Dtype::kFloat64, count));
  for (std::size_t k = 0; k < count; ++k) predictors[k].data += k * sizeof(double);
  const Subjects subjects = subjects_of(labels);
  const std::vector<double> fit = on_every_instruction_set("regression", rows, kind, [&] {
    Team team(3);
    std::vector<double> numbers(count + 2);
    numbers.back() = double(regress(team.leader(), subjects, predictors, numbers.data()));
    return numbers;
  });
  const auto status = FitStatus(fit.back());
  if (status != FitStatus::kConverged) return status;
  std::vector<double> risks(rows);
  expect(predict_risks({}, rows, predictors, fit.data(), risks.data()), "predictions", rows, kind);
  std::vector<Wide> totals(count + 1), slacks(count + 1);
  for (std::size_t i = 0; i < rows; ++i) {
    Wide size = 0;  // What the rounding of the log odds grows with.
    for (std::size_t k = 0; k < count; ++k) size += std::abs(Wide(fit[k + 1]) * x[i * count + k]);
    for (std::size_t k = 0; k <= count; ++k) {
      const Wide term = k ? x[i * count + k - 1] : 1;
      totals[k] += (labels[i] - risks[i]) * term;
      slacks[k] += (1e-9 + 1e-14 * size) * std::abs(term);
    }
  }
  for (std::size_t k = 0; k <= count; ++k)
    expect_near(double(totals[k] / slacks[k]), 0, 1, "residuals of a regression", rows, kind);
  return status;
}

}  // namespace

void check_regression(std::size_t rows, std::size_t count, int kind) {
  constexpr FitStatus kStatuses[] = {FitStatus::kConverged, FitStatus::kSeparated,
                                     FitStatus::kCollinear};
  const FitStatus expected = kStatuses[kind % 3];
  std::vector<double> labels(rows), x(rows * count);
  for (std::size_t i = 0; i < rows; ++i) {
    labels[i] = double(i % 2);
    for (std::size_t k = 0; k < count; ++k) x[i * count + k] = noise() + 0.2 * labels[i];
    if (expected == FitStatus::kSeparated) x[i * count] = i % 6 == 1;
    if (expected == FitStatus::kCollinear) x[i * count] = count > 1 ? 3 * x[i * count + 1] - 1 : 7;
  }
  if (kind % 2) {  // Too nearly collinear for single precision.
    for (std::size_t i = 0; i < rows; ++i) {
      for (std::size_t k = 3; k < count; k += 2)
        x[i * count + k] = x[i * count + k - 1] + x[i * count + k] / 100;
    }
  }
  expect(checked_fit(labels, x, kind) == expected, "fit's status", rows, kind);
}

// A predictor that separates the classes rules out a fit, and a single one that clearly does not
// has one.
void check_any_regression(std::size_t rows, std::size_t count, int kind) {
  std::vector<double> labels(rows), x(rows * count);
  for (std::size_t i = 0; i < rows; ++i) labels[i] = label(i, 2);
  bool finite = true, separated = false, overlaps = false;
  for (std::size_t k = 0; k < count; ++k) {
    Weights low{{HUGE_VAL, HUGE_VAL}}, high{{-HUGE_VAL, -HUGE_VAL}};
    for (std::size_t i = 0; i < rows; ++i) {
      const double value = x[i * count + k] = k && kind % 2 ? noise() : score(kind, k * rows + i);
      const auto c = Class(labels[i]);
      low.of[c] = std::min(low.of[c], value), high.of[c] = std::max(high.of[c], value);
    }
    const double range = std::ranges::max(high.of) - std::ranges::min(low.of);
    const double overlap = std::min(high.of[0] - low.of[1], high.of[1] - low.of[0]);
    finite &= std::isfinite(range), separated |= overlap <= 0;
    overlaps = count == 1 && overlap > 1e-6 * range && range > 1e-300;
  }
  const FitStatus status = checked_fit(labels, x, kind);
  expect(!finite || status != FitStatus::kNotFinite, "finite predictors", rows, kind);
  expect(!(separated && status == FitStatus::kConverged), "fit under separation", rows, kind);
  expect(!overlaps || status == FitStatus::kConverged, "fit to classes that overlap", rows, kind);
}

void check_plain_auc(std::size_t n, int kind) {
  std::vector<std::uint8_t> labels(n);
  std::vector<double> x(n);
  for (std::size_t i = 0; i < n; ++i) labels[i] = std::uint8_t(label(i, 2)), x[i] = score(kind, i);
  const Subjects subjects =
      read_subjects({}, n, {Dtype::kBool, {}}, {column_of(labels, Dtype::kBool)});
  const double expected = share_of_pairs(by_search(subjects, x).twice, subjects.counts);
  const auto auc = [&] { return rankroc_plain_auc(labels.data(), x.data(), std::int64_t(n)); };
  double theirs = 0;
  std::thread other([&] { theirs = auc(); });
  const double ours = auc();
  other.join();
  x[generator() % n] = NAN;
  expect(ours == expected && theirs == expected && std::isnan(auc()), "plain AUC", n, kind);
}

}  // namespace rankroc::tests
