// Logistic regressions, and the AUC for callers in C.
#include <thread>

#include "kernel/order/pair_count.hpp"
#include "kernel/order/plain_auc.hpp"
#include "kernel/risk/regression.hpp"
#include "tests/checks.hpp"

namespace rankroc::tests {

// At the maximum the residuals, times any term, add up to nothing.
void check_regression(std::size_t rows, std::size_t count, int kind) {
  constexpr FitStatus kStatuses[] = {FitStatus::kConverged, FitStatus::kSeparated,
                                     FitStatus::kCollinear};
  const FitStatus expected = kStatuses[kind % 3];
  std::vector<double> labels(rows), x(rows * count), risks(rows), first_fit;
  for (std::size_t i = 0; i < rows; ++i) {
    labels[i] = double(i % 2);
    for (std::size_t k = 0; k < count; ++k) x[i * count + k] = score(0, i) + 0.2 * labels[i];
    if (expected == FitStatus::kSeparated) x[i * count] = i % 6 == 1;
    if (expected == FitStatus::kCollinear) x[i * count] = count > 1 ? 3 * x[i * count + 1] - 1 : 7;
  }
  std::vector<Column> predictors(count, column_of(x, Dtype::kFloat64, count));
  for (std::size_t k = 0; k < count; ++k) predictors[k].data += k * sizeof(double);
  const Subjects subjects =
      read_subjects({}, rows, {Dtype::kFloat64, {}}, {column_of(labels, Dtype::kFloat64)});
  if (kind % 2) {  // Too nearly collinear for single precision.
    for (std::size_t i = 0; i < rows; ++i) {
      for (std::size_t k = 3; k < count; k += 2)
        x[i * count + k] = x[i * count + k - 1] + x[i * count + k] / 100;
    }
  }
  for (const Routines* supported : supported_routines()) {
    cap_instruction_set(supported->name);
    Team team(3);
    std::vector<double> fit(count + 1);
    expect(regress(team.leader(), subjects, predictors, fit.data()) == expected, "fit's status",
           rows, kind);
    if (expected != FitStatus::kConverged) continue;
    if (first_fit.empty()) first_fit = fit;
    bool right = predict_risks(team.leader(), rows, predictors, fit.data(), risks.data());
    for (std::size_t k = 0; k <= count; ++k) {
      double total = 0;
      for (std::size_t i = 0; i < rows; ++i)
        total += (labels[i] - risks[i]) * (k ? x[i * count + k - 1] : 1);
      right &= std::abs(total) < 1e-9 * double(rows);
    }
    expect(right && fit == first_fit, "regression", rows, kind);
  }
}

void check_plain_auc(std::size_t n, int kind) {
  std::vector<std::uint8_t> labels(n);
  std::vector<double> x(n);
  for (std::size_t i = 0; i < n; ++i)
    labels[i] = i < 4 ? i % 2 : generator() % 2, x[i] = score(kind, i);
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
