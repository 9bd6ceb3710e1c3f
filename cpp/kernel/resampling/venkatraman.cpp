#include "kernel/resampling/venkatraman.hpp"

#include "kernel/curve/curve_gaps.hpp"
#include "kernel/design/draws.hpp"
#include "kernel/infra/seeds.hpp"

namespace rankroc {
namespace {

// Both markers' rows in one order, by the middle of their tie group on a scale that they share.
struct Pool {
  struct Entry {
    Row row;
    Class label;
    std::uint8_t marker;
  };
  Buffer<Entry> entries;
  std::vector<std::size_t>
      ends;  // Of each level: a tie group, or one from each marker at one place.
};

Pool pool_markers(const Worker& worker, std::span<const SortedMarker> markers,
                  const Weights (&per_row)[2]) {
  Pool pool{Buffer<Pool::Entry>(markers[0].subjects->used() + markers[1].subjects->used()), {}};
  const auto middle = [&](int k, std::size_t g) {
    if (g == markers[k].table.tie_groups) return HUGE_VAL;
    const Counts from = markers[k].table.points[g], to = markers[k].table.points[g + 1];
    return (double(from.of[0]) + to.of[0]) * per_row[k].of[0] +
           (double(from.of[1]) + to.of[1]) * per_row[k].of[1];
  };
  const Buffer<std::size_t> next[2] = {Buffer<std::size_t>(markers[0].table.tie_groups),
                                       Buffer<std::size_t>(markers[1].table.tie_groups)};
  pool.ends.reserve(next[0].size() + next[1].size());
  for (std::size_t g[2] = {0, 0}, place = 0; place < pool.entries.size();) {
    const double middles[2] = {middle(0, g[0]), middle(1, g[1])};
    const std::size_t start = place;
    for (int k : {0, 1}) {
      if (middles[k] > middles[1 - k] * (1 + 1e-14)) continue;
      next[k][g[k]] = place;
      place += total(markers[k].table.points[g[k] + 1]) - total(markers[k].table.points[g[k]]);
      ++g[k];
    }
    if (place > start) pool.ends.push_back(place);
    if ((g[0] + g[1]) % kPassRows < 2) worker.check();
  }
  for (std::uint8_t k : {0, 1}) {
    worker.in_order(markers[k].subjects->size(), [&](std::size_t row) {
      const Class label = markers[k].subjects->classes[row];
      if (label != kOmitted)
        pool.entries[next[k][markers[k].table.tie_group_of_row[row]]++] = {Row(row), label, k};
    });
  }
  return pool;
}

// `make_permuter()` gives a function from a worker and a stream to one permuted statistic.
template <class MakePermuter>
Permuted permute(const Worker& worker, double observed, std::size_t rows, std::size_t permutations,
                 std::uint64_t seed, MakePermuter make_permuter) {
  std::atomic<std::size_t> as_extreme = 0;
  worker.each_range(permutations, 1 + kPassRows / 4 / (rows + 64),
                    [&](std::size_t first, std::size_t n, const Worker& task) {
                      auto permuter = make_permuter();
                      std::size_t count = 0;
                      for (std::size_t r = first; r < first + n; ++r) {
                        Stream stream;
                        routines().seed_stream(child_seed(seed, r), stream);
                        count += permuter(task, stream) >= observed * (1 - 1e-10) - 1e-13;
                      }
                      as_extreme += count;
                      task.report_done(n);
                    });
  return {observed, double(as_extreme + 1) / double(permutations + 1)};
}

// 16 random bits for each element.
void draw_bits(const Worker& worker, Stream& stream, const Buffer<std::uint32_t>& words) {
  std::uint32_t* next = words.data();
  each_draws(worker, stream, 1u << 16, words.size(),
             [&](const Row* draws, std::size_t n) { next = std::copy_n(draws, n, next); });
}

// A random order of the rows.
Buffer<Row> shuffled_rows(const Worker& worker, std::size_t rows, std::uint64_t seed) {
  Buffer<Row> order(rows);
  worker.in_order(rows, [&](std::size_t i) {
    order[i] = Row(i);
    std::swap(order[i], order[child_seed(seed, i) % (i + 1)]);
  });
  return order;
}

// The first marker's subject of each rank, and beside it the second's. Both break their ties by one
// random order, so that the data and their permutations are alike free of ties.
Buffer<Pool::Entry> rank_both(const Worker& worker, std::span<const SortedMarker> markers,
                              std::uint64_t seed) {
  const Subjects& subjects = *markers[0].subjects;
  const Buffer<Row> order = shuffled_rows(worker, subjects.size(), seed);
  Buffer<Pool::Entry> entries(2 * subjects.used());
  for (std::uint8_t k : {0, 1}) {
    const TieTable& table = markers[k].table;
    const Buffer<std::size_t> next_rank(table.tie_groups);
    worker.in_order(table.tie_groups,
                    [&](std::size_t g) { next_rank[g] = total(table.points[g]); });
    worker.in_order(order.size(), [&](std::size_t i) {
      const Row row = order[i];
      const Class label = subjects.classes[row];
      if (label != kOmitted)
        entries[2 * next_rank[table.tie_group_of_row[row]]++ + k] = {row, label, k};
    });
  }
  return entries;
}

// Twice the sum, over all cuts, of the gap between the two columns' positives above the cut.
// `swapped(row)` says whose ranks change columns, and `coin(rank)` breaks a tie that this creates.
template <class Swapped, class Coin>
double paired_statistic(const Worker& worker, const Buffer<Pool::Entry>& ranked, Swapped swapped,
                        Coin coin, std::uint32_t* labels) {
  const std::size_t n = ranked.size() / 2;
  const Pool::Entry* entries = ranked.data();
  std::size_t place = 0, in_second = 0;
  const auto append = [&](const Pool::Entry& entry) {
    const std::size_t column = entry.marker ^ swapped(entry.row);
    labels[place - in_second + (-column & (n + 2 * in_second - place))] = entry.label;
    in_second += column;
    ++place;
  };
  worker.in_order(n, [&](std::size_t rank) {
    const std::size_t first = coin(rank);
    append(entries[2 * rank + first]);
    append(entries[2 * rank + 1 - first]);
  });
  std::int64_t gap = 0;
  std::uint64_t sum = 0;
  worker.in_order(n, [&](std::size_t cut) {
    sum += std::abs(gap += std::int64_t{labels[cut]} - labels[n + cut]);
  });
  return 2 * double(sum);
}

// The integral of the gap between the two error rates, where a share `prevalence` is positive.
double unpaired_statistic(const Worker& worker, Curve<std::uint32_t> a, Curve<std::uint32_t> b,
                          double prevalence) {
  double twice = 0, last_x = 0, last_gap = 0;
  each_gap(worker, a, b, {{1 - prevalence, prevalence}}, [&](double x, double gap) {
    twice += (x - last_x) * (std::abs(gap) + std::abs(last_gap));
    last_x = x;
    last_gap = gap;
  });
  return twice < kRoundingError ? 0 : prevalence * twice;
}

}  // namespace

Permuted venkatraman_paired(const Worker& worker, std::span<const SortedMarker> markers,
                            std::size_t permutations, std::uint64_t seed) {
  // No permutation has the last index.
  const auto ranked = rank_both(worker, markers, child_seed(seed, UINT64_MAX));
  const std::size_t rows = markers[0].subjects->size(), size = ranked.size();
  const auto never = [](std::size_t) { return std::size_t{0}; };
  const double observed =
      paired_statistic(worker, ranked, never, never, Buffer<std::uint32_t>(size).data());
  return permute(worker, observed, 2 * size, permutations, seed, [&] {
    return [&, labels = Buffer<std::uint32_t>(size),
            bits = Buffer<std::uint32_t>((rows + size / 2) / 16 + 1)](const Worker& task,
                                                                      Stream& stream) {
      draw_bits(task, stream, bits);
      const auto bit = [words = bits.data()](std::size_t i) {
        return std::size_t{words[i / 16] >> i % 16 & 1};
      };
      return paired_statistic(
          task, ranked, bit, [=](std::size_t rank) { return bit(rows + rank); }, labels.data());
    };
  });
}

Permuted venkatraman_unpaired(const Worker& worker, std::span<const SortedMarker> markers,
                              std::size_t permutations, std::uint64_t seed) {
  const Counts sizes[2] = {markers[0].subjects->counts, markers[1].subjects->counts};
  const std::size_t size = total(sizes[0]) + total(sizes[1]);
  const double prevalence =
      (double(sizes[0].of[kPositive]) + sizes[1].of[kPositive]) / double(size);
  // Plain ranks would differ between samples of different prevalence, even on one curve.
  const auto per_row = [&](Counts counts) {
    return Weights{{(1 - prevalence) / counts.of[kNegative], prevalence / counts.of[kPositive]}};
  };
  const Pool pool = pool_markers(worker, markers, {per_row(sizes[0]), per_row(sizes[1])});
  const double observed =
      unpaired_statistic(worker, markers[0].table.counts(), markers[1].table.counts(), prevalence);
  const std::size_t most = pool.ends.size() + 2;
  return permute(worker, observed, 4 * size, permutations, seed, [&] {
    return [&, points = Buffer<Counts>(2 * most), draws = Buffer<Row>(size)](const Worker& task,
                                                                             Stream& stream) {
      Row* next = draws.data();
      each_draws(task, stream, 1u << 31, size,
                 [&](const Row* some, std::size_t n) { next = std::copy_n(some, n, next); });
      // Both classes are packed in one word, as in Counts.
      std::uint64_t wanted[2], left[2], seen[2] = {0, 0}, before[2] = {0, 0};
      for (Class c : {kNegative, kPositive})
        left[c] = (wanted[c] = sizes[0].of[c]) + sizes[1].of[c];
      std::size_t place = 0, used[2] = {1, 1};
      points[0] = points[most] = {};
      task.in_order(pool.ends.size(), [&](std::size_t level) {
        for (; place < pool.ends[level]; ++place) {
          const Class c = pool.entries[place].label;
          const std::uint64_t to_first = (draws[place] * left[c]-- >> 31) < wanted[c];
          wanted[c] -= to_first;
          seen[0] += to_first << 32 * c;
          seen[1] += (1 - to_first) << 32 * c;
        }
        for (int k : {0, 1}) {
          std::memcpy(&points[k * most + used[k]], &seen[k], sizeof(Counts));
          used[k] += std::exchange(before[k], seen[k]) != seen[k];
        }
      });
      return unpaired_statistic(task, {&points[0], used[0]}, {&points[most], used[1]}, prevalence);
    };
  });
}

}  // namespace rankroc
