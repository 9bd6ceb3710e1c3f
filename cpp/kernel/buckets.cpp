#include "kernel/buckets.hpp"

#include <bit>
#include <cstring>
#include <random>

#include "kernel/dispatch.hpp"

namespace rankroc {
namespace {

constexpr std::size_t kBucketRows = 2600;  // The mean size is between half of this and this.
constexpr int kMaxDepth = 8;
constexpr std::size_t kSamplesPerBucket = 12;
constexpr std::size_t kBlockRows = 1024;

int depth_for(std::size_t rows) {
  const int needed = std::max<int>(2, std::bit_width(rows / kBucketRows));
  // One pass into somewhat larger leaves is faster than two passes.
  return needed <= kMaxDepth + 2 ? std::min(needed, kMaxDepth + 1) : kMaxDepth;
}

// Up to `wanted` keys of rows in use, and at least one.
std::size_t sample_keys(const Marker& marker, std::size_t wanted, Key* keys) {
  std::minstd_rand random(unsigned(std::chrono::steady_clock::now().time_since_epoch().count()));
  const std::size_t step = marker.size / wanted, item = size_of(marker.scores.type);
  const Buffer<char> raw(wanted * item);
  std::size_t found = 0;
  for (std::size_t i = 0; i < wanted; ++i) {
    std::size_t row = i * step + (std::uint64_t{random()} * step >> 31);
    const std::size_t stop = i + 1 == wanted ? marker.size : (i + 1) * step;
    if (marker.used < marker.size && marker.classes[row] == kOmitted) {
      for (row = i * step; row < stop && marker.classes[row] == kOmitted;) ++row;
      if (row == stop) continue;
    }
    with_raw_type(marker.scores.type, [&](auto value) {
      std::memcpy(raw.data() + found++ * item, marker.scores.at(row), sizeof value);
    });
  }
  const Column sampled{raw.data(), std::ptrdiff_t(item), marker.scores.type, marker.scores.swapped};
  read_keys(sampled, 0, found, marker.flip, keys);
  return found;
}

}  // namespace

Buckets::Buckets(const Worker& worker, const Marker& marker, bool keep_rows)
    : depth_(depth_for(marker.used)) {
  choose_splitters(marker);
  const std::size_t buckets = std::size_t{1} << depth_;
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
  const std::size_t buckets = std::size_t{1} << depth_, wanted = buckets * kSamplesPerBucket;
  const Buffer<Key> keys(wanted);
  const Buffer<Class> classes(2 * wanted);
  const Buffer<Row> order(wanted);
  const Buffer<std::int32_t> scratch(leaf_scratch(wanted));
  const std::size_t n = sample_keys(marker, wanted, keys.data());
  const KeyRange range = routines().make_keys(keys.data(), Dtype::kInt64, n, false, keys.data());
  if (has_nan(marker.scores.type, range)) throw BadInput(BadInput::kMissing);
  std::fill_n(classes.data(), n, kNegative);
  routines().rank_leaf(
      {keys.data(), classes.data(), n, range, is_floating(marker.scores.type), scratch.data()},
      nullptr, order.data(), classes.data() + wanted);

  splitters_.resize(buckets - 1);
  for (std::size_t i = 0; i + 1 < buckets; ++i) {
    const Key key = keys[order[(i + 1) * n / buckets]];
    // A key that is chosen twice is followed by its successor, which leaves it alone in a bucket.
    const bool repeated = i > 0 && key <= splitters_[i - 1];
    splitters_[i] = repeated && key < INT64_MAX ? key + 1 : key;
  }
  tree_.resize(buckets);
  for (std::size_t node = 1; node < buckets; ++node) {
    const int levels_below = depth_ - int(std::bit_width(node));
    tree_[node] = splitters_[((2 * node + 1) << levels_below) - buckets - 1];
  }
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
    lane.cursor.resize(std::size_t{2} << depth_);
    lane.full_pages.resize(lane.cursor.size());
    for (std::size_t& cursor : lane.cursor) cursor = new_page(lane) << page_bits_;
  }
  LeafReader reader(kBlockRows);
  for (const std::size_t stop = first + n; first < stop; first += kBlockRows) {
    const Leaf block = reader.read(marker, first, std::min(kBlockRows, stop - first));
    if (rows_.data()) {
      deal_block<true>(block, reader.rows(), first, lane);
    } else {
      deal_block<false>(block, nullptr, first, lane);
    }
  }
}

template <bool KeepRows>
void Buckets::deal_block(const Leaf& block, const Row* rows, std::size_t first, Lane& lane) {
  alignas(64) std::uint16_t buckets[kBlockRows];
  routines().find_buckets(block.keys, block.size, tree_.data(), depth_, buckets);
  const Key* __restrict keys = block.keys;
  const Class* __restrict classes = block.classes;
  Key* __restrict keys_out = keys_.data();
  Row* __restrict rows_out = rows_.data();
  std::size_t* __restrict cursors = lane.cursor.data();
  const std::size_t size = block.size, page_mask = page_size() - 1;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < size; ++i) {
    const std::size_t slot = 2 * std::size_t{buckets[i]} + classes[i];
    std::size_t cursor = cursors[slot];
    keys_out[cursor] = keys[i];
    if constexpr (KeepRows) rows_out[cursor] = rows ? rows[i] : Row(first + i);
    if ((++cursor & page_mask) == 0) [[unlikely]] {
      const std::size_t page = new_page(lane);
      previous_page_[page] = std::uint32_t((cursor - 1) >> page_bits_);
      ++lane.full_pages[slot];
      cursor = page << page_bits_;
    }
    cursors[slot] = cursor;
  }
}

Counts Buckets::counts(std::size_t bucket) const {
  const Counts from = before_[bucket], to = before_[bucket + 1];
  return {{to.of[kNegative] - from.of[kNegative], to.of[kPositive] - from.of[kPositive]}};
}

bool Buckets::is_tie(std::size_t bucket) const {
  const Key low = bucket == 0 ? INT64_MIN : splitters_[bucket - 1];
  return low == INT64_MAX || (bucket < splitters_.size() && splitters_[bucket] == low + 1);
}

void Buckets::gather(const Worker& worker, std::size_t bucket, Key* keys, Class* classes,
                     Row* rows) const {
  std::size_t done = 0;
  for (Class c : {kNegative, kPositive}) {
    for (const Lane& lane : lanes_) {
      const std::size_t slot = 2 * bucket + c;
      std::size_t page = lane.cursor[slot] >> page_bits_, n = lane.cursor[slot] & (page_size() - 1);
      for (std::size_t left = lane.full_pages[slot];; --left) {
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
