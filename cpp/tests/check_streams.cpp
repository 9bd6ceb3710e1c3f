// Tallies and the inbox, against a map and a plain copy.
#include <bit>
#include <map>

#include "kernel/input/inbox.hpp"
#include "kernel/order/tally.hpp"
#include "tests/checks.hpp"

namespace rankroc::tests {
namespace {

void check_tally(const std::vector<double>& labels, const std::vector<double>& x,
                 const std::vector<double>& weights, int kind) {
  const std::size_t n = x.size();
  Team team(3);
  const Worker worker = team.leader();
  const Column scores = column_of(x, Dtype::kFloat64);
  const Subjects subjects = subjects_of(labels, weights);
  std::map<std::pair<double, double>, double> expected;
  std::vector<double> used;
  for (std::size_t row = 0; row < n; ++row) {
    if (subjects.classes[row] == kOmitted) continue;
    expected[{x[row], labels[row]}] += weights.empty() ? 1 : weights[row];
    used.push_back(x[row]);
  }
  const Tally tally = make_tally(worker, subjects, {scores, false});
  bool right = tally.entries == expected.size();
  std::size_t k = 0;
  for (const auto& [entry, amount] : expected) {
    if (!right) break;
    const Row row = tally.examples[k];
    right = entry == std::pair(x[row], double(tally.classes[k])) && amount == tally.amounts[k];
    ++k;
  }
  expect(right, "tally", n, kind);
  std::vector<double> copied(used.size());
  copy_used(worker, subjects, scores, reinterpret_cast<char*>(copied.data()));
  expect(copied == used, "copy of the rows in use", n, kind);
}

// Batches of every other bfloat16, of which some end in a NaN or in a third label.
void check_inbox(std::size_t longest, int kind) {
  Inbox inbox;
  std::vector<Class> classes;
  std::vector<float> scores;
  bool right = true;
  for (int batch = 0; batch < 60; ++batch) {
    const std::size_t n = 1 + generator() % longest;
    const std::ptrdiff_t step = 1 + batch % 2;
    std::vector<std::int16_t> labels(2 * n);
    std::vector<std::uint16_t> halves(2 * n);
    for (auto& label : labels) label = std::int16_t(generator() % 2);
    for (auto& half : halves) half = std::uint16_t(generator() % 0x7f81 | generator() % 2 << 15);
    const auto fault = generator() % 8;
    if (fault == 0) labels[(n - 1) * step] = -1;
    if (fault == 1) halves[(n - 1) * step] = 0x7fc0;
    const bool taken = inbox.add({column_of(labels, Dtype::kInt16, step)},
                                 {column_of(halves, Dtype::kUInt16, step), true}, n);
    right &= taken == (fault > 1 && classes.size() + n <= Inbox::kMostRows);
    for (std::size_t i = 0; taken && i < n; ++i) {
      classes.push_back(Class(labels[i * step]));
      scores.push_back(std::bit_cast<float>(std::uint32_t{halves[i * step]} << 16));
    }
  }
  const Inbox::Content content = inbox.content();
  std::vector<Class> own_classes(content.rows);
  std::vector<float> own_scores(content.rows);
  inbox.copy(content, own_classes.data(), reinterpret_cast<char*>(own_scores.data()));
  right &= content.positives == std::size_t(std::ranges::count(classes, kPositive));
  expect(right && own_classes == classes && own_scores == scores, "inbox", content.rows, kind);
}

}  // namespace

void check_streams(std::size_t n, int kind) {
  std::vector<double> labels(n), x(n), weights(n);
  for (std::size_t row = 0; row < n; ++row) {
    labels[row] = is_missing(row, kind % 2 * 9) ? NAN : kind % 5 ? double(class_below(row, 2)) : 1;
    x[row] = score(kind, row);
    weights[row] =
        weight_or(row, generator() % 7 ? std::ldexp(1.1, int(generator() % 200) - 100) : 0);
  }
  check_tally(labels, x, {}, kind);
  check_tally(labels, x, weights, kind);
  for (std::size_t row = 0; row < n; ++row) weights[row] = std::isnan(labels[row]) ? 1e200 : 2;
  check_tally(labels, x, weights, kind);
  check_inbox(std::min<std::size_t>(n, 4000), kind);
}

}  // namespace rankroc::tests
