#include "kernel/order/sample_sort.hpp"

#include <bit>

#include "kernel/simd/dispatch.hpp"

namespace rankroc {
namespace {

constexpr std::size_t kBucketRows = 2600;  // The mean size is between half of this and this.
constexpr int kMaxDepth = 8;
constexpr std::size_t kSamplesPerBucket = 12;

int depth_for(std::size_t rows) {
  const int needed = std::max<int>(2, std::bit_width(rows / kBucketRows));
  // One pass into somewhat larger leaves is faster than two passes.
  return needed <= kMaxDepth + 2 ? std::min(needed, kMaxDepth + 1) : kMaxDepth;
}

}  // namespace

Buckets::Buckets(const Worker& worker, const Marker& marker, bool keep_rows)
    : depth_(depth_for(marker.used)) {
  choose_splitters(marker);
  const std::size_t buckets = n_splitters_ + 1;
  // Unfinished pages, one per slot and thread, waste at most half of what the rows take.
  const Worker dealers = worker.limited_to(marker.used / (64 * buckets));
  const std::size_t open_pages = 2 * buckets * dealers.width();
  page_bits_ = std::clamp(int(std::bit_width(marker.used / open_pages)) - 2, 4, 9);
  pages_per_claim_ = 1 + (marker.used >> page_bits_) / (16 * dealers.width());
  const std::size_t pages =
      (marker.used >> page_bits_) + open_pages + dealers.width() * pages_per_claim_;
  keys_ = Buffer<Key>(pages << page_bits_);
  if (keep_rows) rows_ = Buffer<Row>(pages << page_bits_);
  previous_page_ = Buffer<std::uint32_t>(pages);
  lanes_.resize(dealers.width());

  const std::size_t grain = std::clamp(marker.size / 64, 4 * kBlockRows, kPassRows);
  dealers.each_range(marker.size, grain, [&](std::size_t first, std::size_t n, const Worker& task) {
    deal(marker, first, n, lanes_[dealers.lane_of(task)]);
  });

  std::erase_if(lanes_, [](const Lane& lane) { return lane.cursor.empty(); });
  before_.resize(buckets + 1);
  for (std::size_t slot = 0; slot < 2 * buckets; ++slot) {
    std::size_t total = before_[slot / 2].of[slot % 2];
    for (const Lane& lane : lanes_) {
      total += lane.full_pages[slot] * page_size() + (lane.cursor[slot] & (page_size() - 1));
    }
    before_[slot / 2 + 1].of[slot % 2] = Row(total);
  }
}

void Buckets::choose_splitters(const Marker& marker) {
  const std::size_t buckets = std::size_t{1} << depth_;
  const Buffer<Key> keys(buckets * kSamplesPerBucket);
  const std::size_t n = sample_keys(marker, keys.size(), keys.data());
  const Buffer<Row> order = order_of_keys(keys.data(), n, is_floating(marker.scores.type));
  splitters_ = Buffer<Key>(2 * buckets);
  std::size_t count = 0;
  bool any_tie = false;
  for (std::size_t i = 1; i < buckets; ++i) {
    const Key key = keys[order[i * n / buckets]];
    if (count == 0 || key > splitters_[count - 1]) {
      splitters_[count++] = key;
    } else if (any_tie = true; key == splitters_[count - 1] && key < INT64_MAX) {
      splitters_[count++] = key + 1;  // A key that is chosen twice is left alone in its bucket.
    }
  }
  n_splitters_ = count;
  std::fill(&splitters_[count], &splitters_[0] + splitters_.size(), INT64_MAX);

  // Infinity's successor is no float, so such a grid is laid on the bits.
  const bool floating = is_floating(marker.scores.type) && splitters_[count - 1] <= kInfinityKey;
  grid_ = {splitters_.data(), count, floating, depth_ + 4};
  const Buffer<std::uint32_t> cells(count);
  routines().find_cells(grid_, splitters_.data(), count, cells.data());
  first_bucket_ = Buffer<std::uint16_t>(std::size_t{1} << grid_.bits);
  std::size_t crowd = 0;
  for (std::size_t cell = 0, next = 0; cell < first_bucket_.size(); ++cell) {
    first_bucket_[cell] = std::uint16_t(next);
    while (next < count && cells[next] == cell) ++next;
    crowd = std::max(crowd, next - first_bucket_[cell]);
  }
  // Where the grid alone gives even buckets, its cell borders stand in for the splitters.
  search_steps_ = !any_tie && crowd <= 2 ? 0 : int(std::bit_width(crowd));
}

std::size_t Buckets::new_page(Lane& lane) {
  if (lane.next_page == lane.last_page) {
    lane.next_page = claimed_pages_.fetch_add(pages_per_claim_);
    lane.last_page = lane.next_page + pages_per_claim_;
  }
  return lane.next_page++;
}

void Buckets::deal(const Marker& marker, std::size_t first, std::size_t n, Lane& lane) {
  if (lane.cursor.empty()) {
    lane.cursor.resize(2 * (n_splitters_ + 1));
    lane.full_pages.resize(lane.cursor.size());
    for (std::size_t& cursor : lane.cursor) cursor = new_page(lane) << page_bits_;
  }
  LeafReader reader(kBlockRows);
  for (const std::size_t stop = first + n; first < stop; first += kBlockRows) {
    const Leaf block = reader.read(marker, first, std::min(kBlockRows, stop - first));
    alignas(64) std::uint32_t cells[kBlockRows];
    routines().find_cells(grid_, block.keys, block.size, cells);
    const std::uint16_t* first_bucket = first_bucket_.data();
    const auto deal_by = [&](auto bucket_of) {
      const char* upcoming = marker.upcoming(first + kBlockRows);
      if (!rows_.data()) return deal_block(block, upcoming, lane, bucket_of, nullptr);
      if (const Row* rows = reader.rows()) {
        return deal_block(block, upcoming, lane, bucket_of, [=](std::size_t i) { return rows[i]; });
      }
      deal_block(block, upcoming, lane, bucket_of, [=](std::size_t i) { return Row(first + i); });
    };
    if (search_steps_ == 0) {
      deal_by([&cells, first_bucket](std::size_t i) { return first_bucket[cells[i]]; });
    } else {
      search_splitters(block, cells);
      deal_by([&cells](std::size_t i) { return cells[i]; });
    }
  }
}

// Turns cells into buckets. The grid leaves few splitters to choose among.
void Buckets::search_splitters(const Leaf& block, std::uint32_t* __restrict buckets) const {
  const Key* __restrict keys = block.keys;
  const std::size_t size = block.size;
  for (std::size_t i = 0; i < size; ++i) buckets[i] = first_bucket_[buckets[i]];
  for (int level = search_steps_ - 1; level >= 0; --level) {
    const Key* __restrict splitters = splitters_.data() + (1 << level) - 1;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < size; ++i) {
      buckets[i] += -std::uint32_t(keys[i] >= splitters[buckets[i]]) & (1u << level);
    }
  }
  if (block.range.high == INT64_MAX) {  // It is not below the padding.
    for (std::size_t i = 0; i < size; ++i) buckets[i] = std::min(buckets[i], Row(n_splitters_));
  }
}

template <class BucketOf, class RowOf>
[[gnu::noinline]] void Buckets::deal_block(const Leaf& block, const char* upcoming, Lane& lane,
                                           BucketOf bucket_of, RowOf row_of) {
  const Key* __restrict keys = block.keys;
  const Class* __restrict classes = block.classes;
  Key* __restrict keys_out = keys_.data();
  Row* __restrict rows_out = rows_.data();
  std::size_t* __restrict cursors = lane.cursor.data();
  const std::size_t size = block.size, page_mask = page_size() - 1;
  const auto deal_row = [&](std::size_t i) __attribute__((always_inline)) {
    const std::size_t slot = 2 * std::size_t{bucket_of(i)} + classes[i];
    std::size_t cursor = cursors[slot];
    keys_out[cursor] = keys[i];
    if constexpr (!std::is_null_pointer_v<RowOf>) {
      rows_out[cursor] = row_of(i);
      // With twice as many open lines, the stores would wait for each new one.
      __builtin_prefetch(keys_out + cursor + 8, 1, 2);
      __builtin_prefetch(rows_out + cursor + 16, 1, 2);
    }
    if ((++cursor & page_mask) == 0) [[unlikely]]
      cursor = turn_page(lane, slot, cursor);
    cursors[slot] = cursor;
  };
  std::size_t i = 0;
  for (; i + 8 <= size; i += 8) {
    __builtin_prefetch(upcoming + 8 * i);
#pragma GCC unroll 8
    for (int k = 0; k < 8; ++k) deal_row(i + k);
  }
  for (; i < size; ++i) deal_row(i);
}

[[gnu::noinline]] std::size_t Buckets::turn_page(Lane& lane, std::size_t slot, std::size_t cursor) {
  const std::size_t page = new_page(lane);
  previous_page_[page] = std::uint32_t((cursor - 1) >> page_bits_);
  ++lane.full_pages[slot];
  return page << page_bits_;
}

Counts Buckets::counts(std::size_t bucket) const {
  const Counts from = before_[bucket], to = before_[bucket + 1];
  return {{to.of[kNegative] - from.of[kNegative], to.of[kPositive] - from.of[kPositive]}};
}

bool Buckets::is_tie(std::size_t bucket) const {
  if (search_steps_ == 0) return false;
  const Key low = bucket == 0 ? INT64_MIN : splitters_[bucket - 1];
  return low == INT64_MAX || (bucket < n_splitters_ && splitters_[bucket] == low + 1);
}

void Buckets::gather(const Worker& worker, std::size_t bucket, Key* keys, Class* classes,
                     Row* rows) const {
  std::size_t done = 0;
  for (Class c : {kNegative, kPositive}) {
    for (const Lane& lane : lanes_) {
      const std::size_t slot = 2 * bucket + c;
      std::size_t page = lane.cursor[slot] >> page_bits_, n = lane.cursor[slot] & (page_size() - 1);
      for (std::size_t left = lane.full_pages[slot];; --left) {
        if (keys && left) {
          const Key* next = keys_.data() + (std::size_t{previous_page_[page]} << page_bits_);
          for (std::size_t i = 0; i < page_size(); i += 8) __builtin_prefetch(next + i);
        }
        if (keys) std::copy_n(keys_.data() + (page << page_bits_), n, keys + done);
        if (rows) std::copy_n(rows_.data() + (page << page_bits_), n, rows + done);
        std::fill_n(classes + done, n, c);
        done += n;
        if (left == 0) break;
        if (left % 1024 == 0) worker.check();
        page = previous_page_[page];
        n = page_size();
      }
    }
  }
}

}  // namespace rankroc
