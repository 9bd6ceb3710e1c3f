// Pair counts, rankings and what follows from them.
#include <numeric>

#include "kernel/batch/batch.hpp"
#include "kernel/curve/delong.hpp"
#include "kernel/curve/influence.hpp"
#include "kernel/design/unit_totals.hpp"
#include "kernel/infra/seeds.hpp"
#include "kernel/order/dense_codes.hpp"
#include "kernel/order/group_rows.hpp"
#include "kernel/resampling/bootstrap.hpp"
#include "tests/checks.hpp"

namespace rankroc::tests {

Expected by_search(const Subjects& subjects, const std::vector<double>& x) {
  std::vector<double> sorted[3];
  for (std::size_t i = 0; i < x.size(); ++i) sorted[subjects.classes[i]].push_back(x[i]);
  for (Class c : {kNegative, kPositive}) std::ranges::sort(sorted[c]);
  Expected expected{0, std::vector<double>(x.size())};
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (subjects.classes[i] == kOmitted) continue;
    const auto& others = sorted[1 - subjects.classes[i]];
    const auto [from, to] = std::ranges::equal_range(others, x[i]);
    const auto below = std::uint64_t((from - others.begin()) + (to - others.begin()));
    const double share = double(below) / double(2 * others.size());
    expected.components[i] = subjects.classes[i] ? share : 1 - share;
    expected.twice += subjects.classes[i] * below;
  }
  return expected;
}

double variance_of(const Subjects& subjects, const std::vector<double>& values, double mean) {
  double variance = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (subjects.classes[i] == kOmitted) continue;
    const double size = subjects.counts.of[subjects.classes[i]];
    variance += (values[i] - mean) * (values[i] - mean) / (size * (size - 1));
  }
  return variance;
}

// Labels are 0, 1 or NaN, with two or more of each class.
static void check_scores(const std::vector<double>& labels, const std::vector<double>& a,
                         int kind) {
  const std::size_t n = a.size();
  std::vector<double> b(n), ones(n, 1.0);
  for (std::size_t i = 0; i < n; ++i) b[i] = noise();
  const Column label_column = column_of(labels, Dtype::kFloat64);
  const LabelRule rule(Dtype::kFloat64, {});
  const Scores scores[2] = {{column_of(a, Dtype::kFloat64)}, {column_of(b, Dtype::kFloat64)}};
  const Subjects subjects = read_subjects({}, n, rule, {label_column, {}, {}, {}});
  const Expected expected = by_search(subjects, a), other = by_search(subjects, b);
  const double auc = share_of_pairs(expected.twice, subjects.counts);
  std::vector<double> gaps(n), first_replicates;
  std::ranges::transform(expected.components, other.components, gaps.begin(), std::minus{});
  std::vector<Row> own_units(n);
  std::iota(own_units.begin(), own_units.end(), 0);

  for (const Routines* supported : supported_routines()) {
    cap_instruction_set(supported->name);
    Team team(1 + generator() % 4);
    const Worker worker = team.leader();
    expect(twice_concordant(worker, marker_of(subjects, scores[0])) == expected.twice, "count", n,
           kind);

    const AucVariance single =
        delong(worker, subjects, make_tie_table(worker, subjects, scores[0], false));
    expect(single.auc == auc && near(single.variance.of[0] + single.variance.of[1],
                                     variance_of(subjects, expected.components, auc)),
           "variance", n, kind);
    const PairedAucs pair = paired_delong(worker, subjects, scores);
    expect(pair.auc[0] == auc && near(pair.variance.of[0] + pair.variance.of[1],
                                      variance_of(subjects, gaps, pair.difference)),
           "paired", n, kind);
    // With a unit for each row, the influences give the same variance.
    const UnitSquares sums = unit_squares(worker, {&subjects, own_units.data()}, {n},
                                          auc_influences(worker, subjects, scores).of_row.data());
    const auto agrees = [&](Class c) {
      const double size = subjects.counts.of[c];
      return sums.class_units.of[c] == size &&
             near(sums.class_squares.of[c] * size / (size - 1), pair.variance.of[c]);
    };
    expect(agrees(kNegative) && agrees(kPositive), "influences", n, kind);

    const SortedMarker marker = sort_marker(worker, {}, subjects, scores[0], true);
    std::vector<double> components(n), replicates(5);
    structural_components(worker, subjects, marker.table, components.data());
    expect(std::ranges::equal(components, expected.components,
                              [](double x, double y) { return std::isnan(x) || near(x, y); }),
           "components", n, kind);
    const DrawnCohort cohort{{&subjects}};
    const RowDraws draws(worker, {&cohort, 1}, {replicates.size(), n % 2 == 0, 7});
    bootstrap(worker, {&marker, 1}, {}, draws, 0.1, false, replicates);
    if (first_replicates.empty()) first_replicates = replicates;
    expect(replicates == first_replicates, "bootstrap", n, kind);

    const Subjects weighted =
        read_subjects(worker, n, rule, {label_column, column_of(ones, Dtype::kFloat64)});
    const SortedMarker weighted_marker = sort_marker(worker, {}, weighted, scores[0], false);
    for (const Statistic& statistic : {Statistic{}, Statistic{PartialAuc{kNegative, 0, 1, false}},
                                       Statistic{PartialAuc{kPositive, 0, 1, false}}}) {
      expect(near(evaluate(worker, statistic, weighted_marker), auc), "area", n, kind);
    }
  }
}

static std::vector<double> random_labels(std::size_t n, bool with_missing) {
  std::vector<double> labels(n);
  for (std::size_t i = 0; i < n; ++i)
    labels[i] = i >= 4 && is_missing(i, with_missing * 4) ? NAN : label(i, 3);
  return labels;
}

void check_vector(std::size_t n, int kind) {
  std::vector<double> a(n);
  for (std::size_t i = 0; i < n; ++i) a[i] = score(kind, i);
  check_scores(random_labels(n, generator() % 3 == 0), a, kind);
}

// Every row that a sample could pick misleads: it is far from all others, or one common value, or
// in order. Splitters, the hash table and the path for sorted rows then all meet their worst case.
void check_defeated_sampling(std::size_t n, int kind) {
  foreseen_random = generator() | 1;
  std::vector<std::int64_t> rows(n);
  std::iota(rows.begin(), rows.end(), 0);
  const std::vector<Class> classes(n + kSlackBytes);
  const Marker marker{column_of(rows, Dtype::kInt64), false, classes.data(), n, n};
  std::vector<double> a(n);
  for (std::size_t i = 0; i < n; ++i) a[i] = score(kind, i);
  const int trick = int(generator() % 3);
  const std::size_t glanced = std::min<std::size_t>(256, n / 256);
  for (const std::size_t size :
       std::initializer_list<std::size_t>{glanced, 48, 96, 192, 384, 768}) {
    const Buffer<Key> picked(size);
    sample_keys(marker, size, picked.data());
    for (std::size_t i = 0; i < size; ++i)
      a[picked[i]] = trick == 0 ? 1e200 * noise() : trick == 1 ? -7 : 1e9 + double(picked[i]);
  }
  check_scores(random_labels(n, false), a, kind);
  foreseen_random = 0;
}

// The columns of a C-ordered matrix, with labels of their own.
void check_batch(std::size_t rows, std::size_t vectors) {
  std::vector<std::int16_t> x(rows * vectors);
  std::vector<std::uint8_t> y(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) {
    x[i] = std::int16_t(key_or(i, generator() % 50));
    y[i] = i < 2 * vectors ? i / vectors : class_below(i / vectors + i % vectors, 2);
  }
  Batch batch;
  batch.rows = rows;
  batch.vectors = vectors;
  batch.subjects[kLabels] = {column_of(y, Dtype::kBool, vectors), {{vectors, 1}}, {}};
  batch.scores[0] = {column_of(x, Dtype::kInt16, vectors), {{vectors, 2}}, {}};
  std::vector<std::uint64_t> counted(vectors), expected(vectors);
  Team team(3);
  run_batch(team.leader(), batch, {[&](const Worker& worker, const Vector& vector) {
              counted[vector.index] =
                  twice_concordant(worker, marker_of(vector.subjects, vector.scores[0]));
            }});
  for (std::size_t i = 0; i < x.size(); ++i) {
    for (std::size_t j = i % vectors; y[i] && j < x.size(); j += vectors) {
      expected[i % vectors] += y[j] ? 0 : (x[i] > x[j]) + (x[i] >= x[j]);
    }
  }
  expect(counted == expected, "batch", rows, 0);

  // With the first column's labels for all, and also read as rows, short vectors go one to a lane.
  batch.subjects[kLabels].axes.clear();
  for (const BatchArgument& scores :
       {batch.scores[0],
        BatchArgument{column_of(x, Dtype::kInt16), {{vectors, std::ptrdiff_t(2 * rows)}}, {}}}) {
    batch.scores[0] = scores;
    std::vector<double> in_lanes(vectors), alone(vectors);
    for (std::vector<double>* aucs : {&in_lanes, &alone}) {
      const auto run = [&](const Worker& worker, const Vector& vector) {
        (*aucs)[vector.index] = evaluate(worker, {}, vector.subjects, vector.scores[0]);
      };
      run_batch(team.leader(), batch,
                {run, 1, false, aucs == &in_lanes ? in_lanes.data() : nullptr});
    }
    expect(in_lanes == alone, "in_lanes", rows, 0);
  }
}

void check_segments(std::size_t n) {
  std::vector<std::int64_t> keys(n);
  for (std::size_t i = 0; i < n; ++i)
    keys[i] = key_or(i, std::int64_t(generator() % (1 + n / 3)) - 9);
  std::vector<Row> expected(n);
  std::iota(expected.begin(), expected.end(), 0);
  std::ranges::stable_sort(expected, {}, [&](Row row) { return keys[row]; });
  Team team(2);
  const Segments segments =
      segment_rows(team.leader(), column_of(keys, Dtype::kInt64), {}, n, true);
  expect(std::ranges::equal(expected, std::span(segments.order.data(), n)) &&
             segments.starts[segments.count] == n,
         "segments", n, 0);
  std::vector<std::uint8_t> mask(n);
  for (std::size_t i = 0; i < n; ++i) mask[i] = is_missing(i, 4);
  std::vector<Row> kept = expected, starts;
  std::erase_if(kept, [&](Row row) { return mask[row]; });
  for (std::size_t i = 0; i <= kept.size(); ++i) {
    if (i == 0 || i == kept.size() || keys[kept[i]] != keys[kept[i - 1]]) starts.push_back(Row(i));
  }
  // Keys in a small range, and then too far apart for one.
  for (const int factor : {1, 50}) {
    if (factor > 1 && std::max(keys[expected.back()], ~keys[expected[0]]) >= INT64_MAX / 64) break;
    for (auto& key : keys) key *= factor;
    const Segments masked = segment_rows(team.leader(), column_of(keys, Dtype::kInt64),
                                         column_of(mask, Dtype::kBool), n, true);
    expect(std::ranges::equal(kept, std::span(masked.order.data(), masked.order.size())) &&
               std::ranges::equal(starts, std::span(masked.starts.data(), masked.count + 1)),
           "masked segments", n, factor);
    const DenseCodes codes = dense_codes(team.leader(), column_of(keys, Dtype::kInt64), n);
    const auto has_its_segment = [&](Row row) {
      return keys[segments.order[segments.starts[codes.of_row[row]]]] == keys[row];
    };
    expect(codes.count == segments.count && std::ranges::all_of(expected, has_its_segment),
           "dense codes", n, factor);
  }
}

}  // namespace rankroc::tests
