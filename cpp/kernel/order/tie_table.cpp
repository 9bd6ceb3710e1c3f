#include "kernel/order/tie_table.hpp"

#include <cmath>
#include <stdexcept>

#include "kernel/input/class_sums.hpp"
#include "kernel/order/hash_tally.hpp"
#include "kernel/order/probe.hpp"
#include "kernel/order/ranking.hpp"
#include "kernel/simd/dispatch.hpp"

namespace rankroc {
namespace {

// Where the walk along a ranking stands. `seen` is a Counts, packed so that one addition steps it.
struct Cursor {
  std::size_t group = 0;
  std::uint64_t seen = 0;
};

Cursor measure(const std::uint8_t* marks, std::size_t n) {
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  std::uint32_t positives = 0, ends = 0;
  std::size_t i = 0;
  for (std::uint64_t eight; i + 8 <= n; i += 8) {
    std::memcpy(&eight, marks + i, sizeof eight);
    positives += (eight & kOnes) * kOnes >> 56;
    ends += (eight / kTieGroupEnd & kOnes) * kOnes >> 56;
  }
  for (; i < n; ++i) {
    positives += marks[i] & kPositive;
    ends += marks[i] / kTieGroupEnd;
  }
  return {ends, (std::uint64_t{positives} << 32) + (n - positives)};
}

// Returns the group after the last one that ended.
template <bool KeepRows>
std::size_t walk(const Ranking& ranking, std::size_t first, std::size_t n, Cursor at,
                 TieTable& table) {
  static constexpr std::uint64_t kStep[] = {1, 1ull << 32, 1, 1ull << 32};
  const std::uint8_t* __restrict marks = ranking.marks.data() + first;
  const Row* __restrict order = ranking.order.data() + first;
  Row* __restrict tie_group_of_row = table.tie_group_of_row.data();
  Counts* __restrict ends = table.points.data() + 1;
  // A group that runs on past these rows gets its point from the piece in which it ends.
  std::size_t closed = n;
  while (closed > 0 && marks[closed - 1] < kTieGroupEnd) --closed;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < closed; ++i) {
    const std::size_t mark = marks[i];
    at.seen += kStep[mark];
    std::memcpy(ends + at.group, &at.seen, sizeof at.seen);
    if constexpr (KeepRows) tie_group_of_row[order[i]] = Row(at.group);
    at.group += mark / kTieGroupEnd;
  }
  for (std::size_t i = closed; KeepRows && i < n; ++i) tie_group_of_row[order[i]] = Row(at.group);
  return at.group;
}

void fill_by_ranking(const Worker& worker, const Ranking& ranking, TieTable& table) {
  const auto walk_rows = table.tie_group_of_row.data() ? walk<true> : walk<false>;
  const std::size_t n = ranking.order.size();
  if (n <= kMaxLeaf) {
    table.points = Buffer<Counts>(n + 1);
    table.tie_groups = walk_rows(ranking, 0, n, {}, table);
  } else {
    constexpr std::size_t kPiece = 1 << 15;
    std::vector<Cursor> starts((n + kPiece - 1) / kPiece + 1);
    worker.each_range(n, kPiece, [&](std::size_t first, std::size_t count, const Worker&) {
      starts[first / kPiece + 1] = measure(ranking.marks.data() + first, count);
    });
    for (std::size_t i = 1; i < starts.size(); ++i) {
      starts[i] = {starts[i - 1].group + starts[i].group, starts[i - 1].seen + starts[i].seen};
    }
    table.tie_groups = starts.back().group;
    table.points = Buffer<Counts>(table.tie_groups + 1);
    worker.each_range(n, kPiece, [&](std::size_t first, std::size_t count, const Worker&) {
      walk_rows(ranking, first, count, starts[first / kPiece], table);
    });
  }
  table.points[0] = {};
}

// The scores are tie groups already, so nothing needs sorting.
void fill_by_counting(const Worker& worker, const Subjects& subjects, const Scores& scores,
                      TieTable& table) {
  table.tie_groups = scores.tie_groups;
  table.points = Buffer<Counts>(table.tie_groups + 1);
  const Class* classes = subjects.classes.data();
  Row* tie_group_of_row = table.tie_group_of_row.data();
  const auto fill = [&]<class Raw>(Raw, Counts* amounts) {
    worker.in_order(subjects.size(), [=](std::size_t row) {
      if (classes[row] == kOmitted) return;
      Raw group;
      std::memcpy(&group, scores.column.at(row), sizeof group);
      if (group >= scores.tie_groups) throw std::invalid_argument("a tie group is out of range");
      ++amounts[group].of[classes[row]];
      if (tie_group_of_row) tie_group_of_row[row] = Row(group);
    });
  };
  tabulate(worker, table.points.data(), table.tie_groups, [&](Counts* amounts) {
    with_raw_type(scores.column.type, [&](auto raw) { fill(raw, amounts); });
  });
}

// Sums the weights by tie group, and within one in the order of the rows, so that the result does
// not depend on how a sort placed ties. This one deals the weights to their groups.
void weigh_by_rows(const Worker& worker, const Subjects& subjects, TieTable& table) {
  const Buffer<Row> next(table.tie_groups);
  const Buffer<double> sorted(subjects.used());  // Negated for a negative.
  worker.in_order(table.tie_groups, [&](std::size_t g) { next[g] = Row(total(table.points[g])); });
  worker.in_order(subjects.size(), [&](std::size_t row) {
    const Class own = subjects.classes[row];
    if (own == kOmitted) return;
    // Scores edited meanwhile may give a group more rows than it was counted to have.
    const std::size_t place =
        std::min<std::size_t>(next[table.tie_group_of_row[row]]++, sorted.size() - 1);
    sorted[place] = (2 * own - 1) * subjects.weights[row];
  });
  table.weighted_points = Buffer<Weights>(table.tie_groups + 1);
  table.weighted_points[0] = {};
  const Counts* points = table.points.data();
  Weights* sums = table.weighted_points.data();
  worker.limited_to(1).each_range(
      table.tie_groups, kPassRows, [&](std::size_t first, std::size_t n, const Worker&) {
        Weights sum = sums[first];
        for (std::size_t g = first, place = total(points[g]); g < first + n; ++g) {
          for (const std::size_t stop = total(points[g + 1]); place < stop; ++place) {
            // Halving a sum or a gap selects without a branch.
            const double weight = sorted[place], size = std::abs(weight);
            sum.of[kNegative] += (size - weight) / 2;
            sum.of[kPositive] += (size + weight) / 2;
          }
          sums[g + 1] = sum;
        }
      });
}

// The same sums, from weights fetched along a ranking. It is faster if there are few ties.
void weigh_by_ranking(const Worker& worker, const Subjects& subjects, const Ranking& ranking,
                      TieTable& table) {
  const std::size_t size = ranking.order.size();
  if (table.tie_groups < size) put_ties_in_row_order(worker, subjects.classes, ranking);
  const Buffer<double> sorted(size);
  worker.each_range(size, kPassRows / 4, [&](std::size_t first, std::size_t n, const Worker&) {
    const Row* __restrict order = ranking.order.data() + first;
    const double* __restrict weights = subjects.weights.data();
    double* __restrict out = sorted.data() + first;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < n; ++i) out[i] = weights[order[i]];
  });
  table.weighted_points = Buffer<Weights>(table.tie_groups + 1);
  table.weighted_points[0] = {};
  Weights* next_point = table.weighted_points.data() + 1;
  ClassPair so_far{};
  worker.limited_to(1).each_range(size, kPassRows,
                                  [&](std::size_t first, std::size_t n, const Worker&) {
                                    const std::uint8_t* marks = ranking.marks.data() + first;
                                    const double* weights = sorted.data() + first;
                                    Weights* point = next_point;
                                    ClassPair sum = so_far;
#pragma GCC unroll 4
                                    for (std::size_t i = 0; i < n; ++i) {
                                      const std::size_t mark = marks[i];
                                      sum += weights[i] * kOwnClass[mark & kPositive];
                                      std::memcpy(point, &sum, sizeof sum);
                                      point += mark / kTieGroupEnd;
                                    }
                                    next_point = point, so_far = sum;
                                  });
}

enum class Parts { kWeightsOnly, kCounts, kCountsAndRows };

TieTable table_with(const Worker& worker, const Subjects& subjects, const Scores& scores,
                    Parts parts) {
  const bool weighted = subjects.weights.data(), keep_rows = parts == Parts::kCountsAndRows;
  if (auto table = table_without_sorting(worker, subjects, scores, keep_rows || weighted)) {
    if (weighted) weigh_by_rows(worker, subjects, *table);
    return std::move(*table);
  }
  TieTable table;
  const Ranking ranking = rank(worker, marker_of(subjects, scores));
  const std::size_t size = subjects.used();
  if (weighted) {
    worker.limited_to(1).each_range(
        size, kPassRows, [&](std::size_t first, std::size_t n, const Worker&) {
          table.tie_groups += measure(ranking.marks.data() + first, n).group;
        });
  }
  const bool by_rows = weighted && size - table.tie_groups > std::min(size / 16, 8 * kPassRows);
  if (keep_rows || by_rows) table.tie_group_of_row = Buffer<Row>(subjects.size());
  if (parts != Parts::kWeightsOnly || by_rows) fill_by_ranking(worker, ranking, table);
  if (by_rows) {
    weigh_by_rows(worker, subjects, table);
  } else if (weighted) {
    weigh_by_ranking(worker, subjects, ranking, table);
  }
  return table;
}

}  // namespace

void accumulate(const Worker& worker, Counts* points, std::size_t groups) {
  worker.limited_to(1).each_range(groups, kPassRows,
                                  [&](std::size_t first, std::size_t n, const Worker&) {
                                    routines().accumulate(points + first, n);
                                  });
}

void accumulate(const Worker& worker, Weights* points, std::size_t groups) {
  Weights sum = points[0];
  worker.in_order(groups, [&](std::size_t group) {
    for (Class c : {kNegative, kPositive}) sum.of[c] += points[group + 1].of[c];
    points[group + 1] = sum;
  });
}

std::optional<TieTable> table_without_sorting(const Worker& worker, const Subjects& subjects,
                                              const Scores& scores, bool keep_rows) {
  const Marker marker = marker_of(subjects, scores);
  if (!scores.tie_groups && (marker.used <= kMaxLeaf || !probe_marker(marker).repetitive))
    return {};
  TieTable table;
  if (keep_rows) table.tie_group_of_row = Buffer<Row>(subjects.size());
  if (scores.tie_groups) {
    fill_by_counting(worker, subjects, scores, table);
  } else if (!fill_by_hashing(worker, marker, table)) {
    return {};
  }
  return table;
}

Buffer<Row> example_rows(const Worker& worker, const Subjects& subjects, const TieTable& table) {
  Buffer<Row> examples(table.tie_groups);
  // A caller who edits the scores meanwhile may leave a group without rows.
  worker.in_order(table.tie_groups, [&](std::size_t g) { examples[g] = 0; });
  worker.in_order(subjects.size(), [&](std::size_t row) {
    if (subjects.classes[row] != kOmitted) examples[table.tie_group_of_row[row]] = Row(row);
  });
  return examples;
}

TieTable make_tie_table(const Worker& worker, const Subjects& subjects, const Scores& scores,
                        bool keep_rows) {
  return table_with(worker, subjects, scores, keep_rows ? Parts::kCountsAndRows : Parts::kCounts);
}

TieTable make_weighted_table(const Worker& worker, const Subjects& subjects, const Scores& scores) {
  return table_with(worker, subjects, scores, Parts::kWeightsOnly);
}

}  // namespace rankroc
