// Screens against a reference class, the sums of classes, and the max-T correction.
#include <map>

#include "kernel/features/expression.hpp"
#include "kernel/features/screening.hpp"
#include "tests/checks.hpp"

namespace rankroc::tests {
namespace {

// A matrix with a row for each feature, as dense and as sparse features.
struct Table {
  Table(std::size_t rows, std::size_t count, int kind) : x(count, std::vector<double>(rows)) {
    const Row kinds = Row(2 + generator() % 3);
    SampleClasses& classes = dense.classes;
    classes.sizes.resize(kinds);
    for (std::size_t i = 0; i < rows; ++i) {
      const Row own = i < 2 * kinds ? i % kinds : class_below(i, kinds);
      const bool labelled = i < 2 * kinds || kind % 4 != 3 || generator() % 8;
      classes.of_sample.push_back(labelled ? own : SampleClasses::kUnlabelled);
      classes.sizes[own] += labelled, classes.complete &= labelled;
      labels.push_back(labelled ? double(i % 2) : NAN);
    }
    SparseMatrix by_column{{0}, {}, {}, {}};
    for (std::size_t j = 0; j < count; ++j) {
      for (std::size_t i = 0; i < rows; ++i) {
        if (key_below(j * rows + i, count) > j) continue;
        const bool absent = i >= 2 * kinds && is_missing(j * rows + i, j % 3 == 1 ? 10 : 0);
        stored.push_back(x[j][i] = absent ? NAN : score(kind, j * rows + i));
        indices.push_back(std::int32_t(i));
      }
      by_column.starts.push_back(stored.size());
      flat.insert(flat.end(), x[j].begin(), x[j].end());
    }
    by_column.indices = column_of(indices, Dtype::kInt32);
    by_column.values = column_of(stored, Dtype::kFloat64);
    dense.batch.rows = rows;
    dense.batch.vectors = count;
    dense.batch.nan_policy = NanPolicy::kOmit;
    dense.batch.subjects[kLabels].first = column_of(labels, Dtype::kFloat64);
    dense.batch.scores[0] = {
        column_of(flat, Dtype::kFloat64), {{count, std::ptrdiff_t(8 * rows)}}, {}};
    sparse = {classes, dense.batch, std::move(by_column)};
  }

  std::vector<std::vector<double>> x;
  std::vector<double> flat, stored, labels;
  std::vector<std::int32_t> indices;
  Features dense, sparse;
};

struct RankTest {
  double auc, null_variance;
  double z() const { return (auc - 0.5) / std::sqrt(null_variance); }
};

// From a table of the distinct values. class_of(i) may be kOmitted.
template <class ClassOf>
RankTest rank_test(const std::vector<double>& x, ClassOf class_of) {
  std::map<double, Weights> groups;
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (const Class own = class_of(i); own != kOmitted && !std::isnan(x[i])) ++groups[x[i]].of[own];
  }
  double m = 0, n = 0, pairs = 0, cubes = 0;
  for (const auto& [value, tied] : groups) {
    const double size = tied.of[kNegative] + tied.of[kPositive];
    pairs += tied.of[kPositive] * (n + tied.of[kNegative] / 2);
    m += tied.of[kPositive], n += tied.of[kNegative], cubes += size * size * size;
  }
  const double all = m + n;
  return {pairs / (m * n), (all * all * all - cubes) / (all * (all - 1)) / (12 * m * n)};
}

void check_reference(const Worker& worker, const Table& table, const Features& features, int kind) {
  const std::size_t count = table.x.size(), tested = features.classes.sizes.size() - 1;
  std::vector<Screened> screened(tested * count);
  screen_features(worker, features, {{}, Side::kEither, 1, true}, screened.data());
  const std::size_t k = 1 + generator() % tested, j = generator() % count;
  const RankTest expected = rank_test(table.x[j], [&](std::size_t i) {
    const Row own = features.classes.of_sample[i];
    return own == k ? kPositive : own == 0 ? kNegative : kOmitted;
  });
  const Screened& found = screened[(k - 1) * count + j];
  expect(near(found.auc, expected.auc) && near(found.null_variance, expected.null_variance),
         "reference class", features.batch.rows, kind);
}

void check_sums(const Worker& worker, const Table& table, const Features& features, int kind) {
  const std::size_t count = table.x.size(), kinds = features.classes.sizes.size();
  const Logarithm logarithm{0.7, generator() % 2 == 0};
  std::vector<ClassSums> sums(count * kinds);
  std::vector<ValueRange> ranges(count);
  std::vector<double> weights(features.batch.rows, 1);
  for (std::size_t i = 0; kind % 2 && i < weights.size(); ++i)
    weights[i] = frequency_or(i, 1 + i % 3);
  sum_classes(worker, features, kind % 2 ? weights.data() : nullptr, logarithm, sums.data(),
              ranges.data());
  const std::size_t k = generator() % kinds, j = generator() % count;
  ClassSums expected{};
  double sizes = 0;
  for (std::size_t i = 0; i < features.batch.rows; ++i) {
    const double value = table.x[j][i], power = std::clamp(0.7 * value, -700.0, 700.0);
    if (features.classes.of_sample[i] != k || std::isnan(value) || !weights[i]) continue;
    const double w = weights[i],
                 amount = w * (logarithm.of_one_more ? std::expm1(power) : std::exp(power));
    expected = {expected.samples + w, expected.nonzero + w * (value != 0),
                expected.values + w * value, expected.amounts + amount};
    sizes += std::abs(amount);
  }
  const ClassSums& found = sums[j * kinds + k];
  expect(found.samples == expected.samples && found.nonzero == expected.nonzero &&
             (found.values == expected.values || std::isnan(expected.values)) &&
             !(std::abs(found.amounts - expected.amounts) > 1e-11 * sizes),
         "class sums", features.batch.rows, kind);
}

// The published steps for the last class, on the kernel's own permutations.
std::vector<double> step_down(const Table& table, Side side, std::size_t permutations) {
  const SampleClasses& classes = table.dense.classes;
  const auto z_values = [&](auto class_of) {
    std::vector<double> values;
    std::vector<Class> own;
    std::size_t member = 0;
    for (const Row k : classes.of_sample)
      own.push_back(k == SampleClasses::kUnlabelled ? kOmitted : class_of(member++, k));
    for (const std::vector<double>& feature : table.x) {
      const double z = rank_test(feature, [&](std::size_t i) { return own[i]; }).z();
      values.push_back(std::isnan(z)           ? -HUGE_VAL
                       : side == Side::kEither ? std::abs(z)
                       : side == Side::kLower  ? -z
                                               : z);
    }
    return values;
  };
  const auto observed =
      z_values([&](std::size_t, Row k) { return Class(k + 1 == classes.sizes.size()); });
  std::vector<std::size_t> order(observed.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t j) { return observed[j]; });
  std::vector<double> p(order.size(), 1);
  for (std::size_t b = 0; b < permutations; ++b) {
    const Buffer<Choices> chosen =
        draw_choices({}, classes.sizes.back(), Row(classes.labelled()), 5, b / kPermutationLanes);
    const auto z = z_values([&](std::size_t member, Row) {
      return Class(chosen[member].bits[b % kPermutationLanes / 8] >> b % 8 & 1);
    });
    double most = -HUGE_VAL;
    for (const std::size_t j : order) p[j] += (most = std::max(most, z[j])) >= observed[j] - 1e-10;
  }
  double highest = 0;
  for (std::size_t i = order.size(); i-- > 0;)
    p[order[i]] = highest = std::max(highest, p[order[i]] / double(1 + permutations));
  return p;
}

}  // namespace

void check_markers(std::size_t rows, std::size_t count, int kind) {
  const Table table(rows, count, kind);
  const auto side = Side(generator() % 3);
  const std::size_t permutations = rows > 1000 ? 3 : 1 + generator() % 150,
                    kinds = table.dense.classes.sizes.size();
  const std::vector<double> expected = step_down(table, side, permutations);
  for (const Routines* supported : supported_routines()) {
    cap_instruction_set(supported->name);
    for (const Features* features : {&table.dense, &table.sparse}) {
      Team team(3);
      const Worker worker = team.leader();
      check_reference(worker, table, *features, kind);
      check_sums(worker, table, *features, kind);
      std::vector<Screened> screened(kinds * count);
      std::vector<CentredRanks> ranks(count);
      screen_features(worker, *features, {{}, side, 0}, screened.data(), ranks.data());
      MaxT max_t(0, kinds, side, permutations, 5);
      const std::size_t cut = generator() % count;
      max_t.add(worker, features->classes, std::span(ranks).first(cut));
      max_t.add(worker, features->classes, std::span(ranks).subspan(cut));
      std::vector<double> found(kinds * count);
      max_t.pvalues(worker, found.data());
      expect(std::ranges::equal(std::span(found).last(count), expected), "max-T", rows, kind);
    }
  }
}

}  // namespace rankroc::tests
