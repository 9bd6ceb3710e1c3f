// Text keys, and the variances that are summed over groups.
#include <cfloat>
#include <map>
#include <set>
#include <string>

#include "kernel/curve/delong.hpp"
#include "kernel/design/corrected_variance.hpp"
#include "kernel/order/text_codes.hpp"
#include "tests/checks.hpp"

namespace rankroc::tests {

void check_text_codes(std::size_t n) {
  // Texts of every length, which often differ in one byte or only in their length.
  const std::string prefix(generator() % 3 * 5, 'p');
  std::vector<std::optional<std::string>> texts(n);
  std::set<std::string> distinct;
  for (std::size_t row = 0; row < n; ++row) {
    if (is_missing(row, 20)) continue;
    const std::size_t key = key_below(row, 50 * 2 * 4 * 50);
    std::string own(key % 50, "\0a"[key / 50 % 2]);
    if (!own.empty()) own[key / 400 % own.size()] = "\0ab\xff"[key / 100 % 4];
    distinct.insert(*(texts[row] = prefix + own));
  }
  Team team(2 + generator() % 2);
  const TextCodes codes = text_codes(
      team.leader(), n, [&](std::size_t first, std::size_t count, std::string_view* out) {
        for (std::size_t i = 0; i < count; ++i)
          out[i] = texts[first + i] ? std::string_view(*texts[first + i]) : std::string_view();
      });
  bool right = std::ranges::equal(codes.distinct, distinct);
  for (std::size_t row = 0; right && row < n; ++row) {
    const std::int32_t code = codes.of_row[row];
    right = texts[row] ? code >= 0 && codes.distinct[code] == *texts[row] : code == -1;
  }
  expect(right, "text codes", n, 0);
}

void check_corrected_variances(std::size_t n, int kind) {
  std::vector<double> labels(n), x(n), weights(n), influences(n);
  std::vector<Row> units(n);
  for (std::size_t row = 0; row < n; ++row) {
    labels[row] = label(row, 2);
    units[row] = Row(row < 4 ? row : key_below(row, 5));
    x[row] = score(kind, row);
    weights[row] = std::max(weight_or(row, double(1 + generator() % 9)), DBL_TRUE_MIN);
    influences[row] = noise();
  }
  const Worker worker;
  const LabelRule rule(Dtype::kFloat64, {});
  const Column classes = column_of(labels, Dtype::kFloat64);

  // The square of the AUC, less the mean product of two pairs that share no subject.
  const Subjects plain = read_subjects(worker, n, rule, {classes});
  const TieTable table =
      make_tie_table(worker, plain, {column_of(x, Dtype::kFloat64), true}, false);
  const AucVariance one = delong(worker, plain, table);
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  for (std::size_t k = 0; k < n * n; ++k) {
    if (labels[k / n] > labels[k % n]) pairs.emplace_back(k / n, k % n);
  }
  const auto win = [&](std::size_t i, std::size_t j) {
    return (x[i] > x[j]) + 0.5 * (x[i] == x[j]);
  };
  double products = 0, count = 0;
  for (const auto& [i, j] : pairs) {
    for (const auto& [k, l] : pairs) {
      if (i != k && j != l) products += win(i, j) * win(k, l), ++count;
    }
  }
  const double unbiased =
      unbiased_variance(one.auc, one.variance, plain.sizes(), tie_sums(worker, table)[0]);
  expect(near(1 + unbiased, 1 + one.auc * one.auc - products / count), "unbiased", n, kind);

  const Subjects weighted =
      read_subjects(worker, n, rule, {classes, column_of(weights, Dtype::kFloat64)});
  for (const bool clustered : {false, true}) {
    std::map<Row, double> corrected;
    double least = 1;
    for (const Class c : {kNegative, kPositive}) {
      std::map<Row, double> shares, totals;
      for (std::size_t row = 0; row < n; ++row) {
        if (weighted.classes[row] != c) continue;
        const Row unit = clustered ? units[row] : Row(row);
        shares[unit] += weights[row] / weighted.total_weights.of[c];
        totals[unit] += influences[row];
      }
      for (const auto& [unit, total] : totals) {
        double remainder = 0;  // The variance of one value less the weighted mean of all.
        for (const auto& [other, share] : shares) remainder += std::pow((other == unit) - share, 2);
        least = std::min(least, remainder);
        if (shares[unit] == 0) continue;  // Its weight is lost in rounding.
        corrected[unit] += total / std::sqrt(remainder);
      }
    }
    double expected = 0;
    for (const auto& [unit, total] : corrected) expected += total * total;
    const double found = leverage_corrected_variance(worker, {&weighted, units.data()},
                                                     clustered ? 5 : 0, influences.data());
    // Rounding grows as one unit comes to hold a whole class, until the kernel gives NaN.
    if (std::isnan(found) && least < 2e-12) continue;
    expect_near(found, expected, 1e-13 / least * (1 + expected), "leverage", n, kind);
  }
}

}  // namespace rankroc::tests
