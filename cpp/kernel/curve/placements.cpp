#include "kernel/curve/placements.hpp"

#include "kernel/order/pair_count.hpp"
#include "kernel/order/ranking.hpp"
#include "kernel/simd/dispatch.hpp"
#include "kernel/simd/leaf_probe.hpp"

namespace rankroc {
namespace {

// A walk along a ranking, which stops only between groups.
struct Walk {
  std::size_t place = 0;
  std::int64_t positives = 0;
  std::uint64_t twice_concordant = 0;

  void advance(const Ranking& ranking, std::size_t stop, std::int64_t* __restrict placements) {
    const Row* __restrict order = ranking.order.data();
    const std::uint8_t* __restrict marks = ranking.marks.data();
    std::size_t i = place;
    std::int64_t ahead[2] = {2 * positives, 2 * (std::int64_t(i) - positives)};
    std::uint64_t twice = twice_concordant;
    while (i < stop) {
      constexpr std::uint64_t kEightEnds = 0x0101010101010101 * kTieGroupEnd;
      std::uint64_t eight;
      std::memcpy(&eight, marks + i, sizeof eight);
      if (i + 8 <= stop && (eight & kEightEnds) == kEightEnds) {
#pragma GCC unroll 8
        for (int k = 0; k < 8; ++k, ++i) {
          const std::int64_t step = (marks[i] & kPositive) * 2, own = -(step >> 1);
          placements[order[i]] = (ahead[kPositive] & own) | (ahead[kNegative] & ~own);
          twice += ahead[kNegative] & ~own;
          ahead[kNegative] += step;
          ahead[kPositive] += 2 - step;
        }
        continue;
      }
      std::size_t end = i;
      std::int64_t tied_positives = 0;
      for (constexpr std::uint64_t kOnes = 0x0101010101010101;
           end + 8 <= stop && !(eight & kEightEnds); end += 8) {
        tied_positives += std::int64_t(eight * kOnes >> 56);
        std::memcpy(&eight, marks + end + 8, sizeof eight);
      }
      do tied_positives += marks[end] & kPositive;
      while (marks[end++] < kTieGroupEnd);
      const std::int64_t tied_negatives = std::int64_t(end - i) - tied_positives;
      const std::int64_t shared[2] = {ahead[kNegative] + tied_positives,
                                      ahead[kPositive] + tied_negatives};
      for (; i < end; ++i) placements[order[i]] = shared[marks[i] & kPositive];
      twice += tied_negatives * shared[kNegative];
      ahead[kNegative] += 2 * tied_positives;
      ahead[kPositive] += 2 * tied_negatives;
    }
    *this = {i, ahead[kNegative] / 2, twice};
  }
};

// Writes each row's placement, and returns twice the number of concordant pairs. After a sort they
// come straight from the ranking, which halves the random accesses that a table would take.
std::uint64_t place_marker(const Worker& worker, const Subjects& subjects, const Scores& scores,
                           std::int64_t* placements) {
  if (const auto table = table_without_sorting(worker, subjects, scores, true)) {
    each_placement(worker, subjects, table->tie_group_of_row.data(), table->counts(),
                   [=](std::size_t row, std::size_t, std::int64_t own) { placements[row] = own; });
    return twice_concordant(worker, table->counts());
  }
  Ranking ranking;
  if (subjects.size() <= kMaxLeaf) {
    LeafReader reader(subjects.size());
    const Leaf leaf = reader.read(marker_of(subjects, scores), 0, subjects.size());
    if (!is_long_and_repetitive(leaf))
      return routines().place_leaf(leaf, reader.rows(), placements);
    ranking = {Buffer<Row>(leaf.size), Buffer<std::uint8_t>(leaf.size)};
    routines().rank_leaf(leaf, reader.rows(), ranking.order.data(), ranking.marks.data());
  } else {
    ranking = rank(worker, marker_of(subjects, scores));
  }
  Walk walk;
  while (walk.place < subjects.used()) {
    if (walk.place) worker.check();
    walk.advance(ranking, std::min(subjects.used(), walk.place + kPassRows), placements);
  }
  return walk.twice_concordant;
}

}  // namespace

Weights mean_placements(std::int64_t twice_concordant, std::int64_t twice_discordant,
                        Counts counts) {
  const auto mean = [](std::int64_t sum, std::uint32_t count) {
    return double(sum / count) + double(sum % count) / count;
  };
  return {
      {mean(twice_concordant, counts.of[kNegative]), mean(twice_discordant, counts.of[kPositive])}};
}

Placements place_rows(const Worker& worker, const Subjects& subjects,
                      std::span<const Scores> scores) {
  Placements placed;
  for (std::size_t k = 0; k < scores.size(); ++k)
    placed.of_row[k] = Buffer<std::int64_t>(subjects.size());
  std::int64_t* twice = placed.twice_concordant;
  const auto place = [&](std::size_t k, const Worker& task) {
    twice[k] = std::int64_t(place_marker(task, subjects, scores[k], placed.of_row[k].data()));
  };
  // A marker each spares two threads from writing to the same cache lines.
  if (scores.size() == 2 && worker.width() == 2) {
    worker.each(2, place);
  } else {
    for (std::size_t k = 0; k < scores.size(); ++k) place(k, worker);
  }
  const Counts counts = subjects.counts;
  const std::int64_t concordant = twice[0] - twice[1];
  const std::int64_t all =
      scores.size() == 2 ? 0 : 2 * std::int64_t{counts.of[kNegative]} * counts.of[kPositive];
  placed.mean = mean_placements(concordant, all - concordant, counts);
  return placed;
}

}  // namespace rankroc
