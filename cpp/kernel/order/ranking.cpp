#include "kernel/order/ranking.hpp"

#include <cstring>

#include "kernel/order/sample_sort.hpp"
#include "kernel/simd/dispatch.hpp"

namespace rankroc {
namespace {

void rank_into(const Worker& worker, const Marker& marker, Row* order, std::uint8_t* marks) {
  if (marker.used == 0) return;
  if (marker.size <= kMaxLeaf) {
    LeafReader reader(marker.size);
    const Leaf leaf = reader.read(marker, 0, marker.size);
    return routines().rank_leaf(leaf, reader.rows(), order, marks);
  }
  const Buckets buckets(worker, marker, true);
  worker.each(buckets.size(), [&](std::size_t bucket, const Worker& task) {
    const std::size_t start = total(buckets.before(bucket)), size = total(buckets.counts(bucket));
    if (size == 0) return;
    if (buckets.is_tie(bucket)) {
      buckets.gather(task, bucket, nullptr, marks + start, order + start);
      marks[start + size - 1] |= kTieGroupEnd;
    } else {
      const BucketCopy part(task, marker, buckets, bucket, true);
      rank_into(task, part.marker(), order + start, marks + start);
    }
  });
}

// Puts the rows of some tie groups in order by one pass over all rows, however large the groups.
class Dealer {
 public:
  Dealer(const Worker& worker, const Buffer<Class>& classes, const Ranking& ranking)
      : worker_(worker), classes_(classes), ranking_(ranking) {}

  void add_group(std::size_t start, std::size_t stop) {
    if (next_place_.empty()) {
      group_of_row_ = Buffer<Row>(classes_.size());
      worker_.each_range(classes_.size(), kPassRows,
                         [&](std::size_t first, std::size_t n, const Worker&) {
                           std::fill_n(&group_of_row_[first], n, kNone);
                         });
    }
    worker_.in_order(stop - start,
                     [rows = &ranking_.order[start], groups = group_of_row_.data(),
                      group = Row(next_place_.size())](std::size_t i) { groups[rows[i]] = group; });
    next_place_.push_back(Row(start));
  }

  void deal() {
    worker_.in_order(
        group_of_row_.size(),
        [groups = group_of_row_.data(), next = next_place_.data(), classes = classes_.data(),
         order = ranking_.order.data(), marks = ranking_.marks.data()](std::size_t row) {
          if (groups[row] == kNone) return;
          const Row place = next[groups[row]]++;
          order[place] = Row(row);
          marks[place] = (marks[place] & kTieGroupEnd) | classes[row];
        });
  }

 private:
  static constexpr Row kNone = ~Row{0};

  const Worker& worker_;
  const Buffer<Class>& classes_;
  const Ranking& ranking_;
  Buffer<Row> group_of_row_;
  std::vector<Row> next_place_;
};

}  // namespace

Ranking rank(const Worker& worker, const Marker& marker) {
  Ranking ranking{Buffer<Row>(marker.used), Buffer<std::uint8_t>(marker.used)};
  rank_into(worker, marker, ranking.order.data(), ranking.marks.data());
  return ranking;
}

void put_ties_in_row_order(const Worker& worker, const Buffer<Class>& classes,
                           const Ranking& ranking) {
  Row* order = ranking.order.data();
  std::uint8_t* marks = ranking.marks.data();
  const std::size_t size = ranking.order.size();
  // Sorting costs more for each tied row, and dealing costs something for every row.
  std::size_t left_to_sort = std::min(size / 16, kPassRows);
  Dealer dealer(worker, classes, ranking);
  for (std::size_t start = 0, next_check = kPassRows; start < size;) {
    if (start >= next_check) worker.check(), next_check = start + kPassRows;
    std::size_t stop = start + 8;
    constexpr std::uint64_t kEightEnds = 0x0101010101010101 * kTieGroupEnd;
    std::uint64_t eight;
    std::memcpy(&eight, marks + start, sizeof eight);
    if (stop > size || (eight & kEightEnds) != kEightEnds) {
      for (stop = start + 1; marks[stop - 1] < kTieGroupEnd;) ++stop;
      if (const std::size_t others = stop - start - 1; others > left_to_sort) {
        dealer.add_group(start, stop);
      } else if (others) {
        left_to_sort -= others;
        std::sort(order + start, order + stop);
        for (std::size_t i = start; i < stop; ++i) marks[i] = classes[order[i]];
        marks[stop - 1] |= kTieGroupEnd;
      }
    }
    start = stop;
  }
  dealer.deal();
}

}  // namespace rankroc
