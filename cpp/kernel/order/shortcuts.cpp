#include "kernel/order/shortcuts.hpp"

#include <bit>
#include <memory>

#include "kernel/infra/seeds.hpp"
#include "kernel/order/ranking.hpp"
#include "kernel/simd/dispatch.hpp"

namespace rankroc {
namespace {

// Open addressing, never more than half full. A free slot holds a key that hashes elsewhere, so
// one comparison finds a key that is in its own slot.
class KeyCounts {
 public:
  struct Slot {
    Key key;
    Counts counts;
  };

  KeyCounts(int bits, std::uint64_t multiplier)
      : shift_(64 - bits), multiplier_(multiplier), slots_(std::size_t{1} << bits) {
    std::memset(slots_.data(), 0, slots_.size() * sizeof(Slot));
    slots_[0].key = INT64_MIN;  // Any odd multiplier sends it to the middle slot.
  }

  // Returns null if the key is new and the table is full.
  [[gnu::noinline]] Slot* find_or_add(Key key) {
    for (std::size_t at = home(key);; at = (at + 1) & (slots_.size() - 1)) {
      if (!taken(at)) {
        if (2 * used_.size() >= slots_.size()) return nullptr;
        used_.push_back(&slots_[at]);
        slots_[at].key = key;
        mark_[at / 64] |= 1ull << at % 64;
      }
      if (slots_[at].key == key) return &slots_[at];
    }
  }

  // Calls use(i, slot) for each key, and `absent` for the slot of one that is not at home.
  template <class Absent, class Use>
  bool each_slot(const Leaf& block, const char* upcoming, Absent absent, Use use) const {
    Slot* const slots = slots_.data();
    const Key* const keys = block.keys;
    const std::uint64_t multiplier = multiplier_;
    const int shift = shift_;
#pragma GCC unroll 8
    for (std::size_t i = 0, n = block.size; i < n; ++i) {
      __builtin_prefetch(upcoming + 8 * i);
      Slot* slot = slots + (std::uint64_t(keys[i]) * multiplier >> shift);
      if (slot->key != keys[i]) [[unlikely]] {
        if (!(slot = absent(keys[i]))) return false;
      }
      use(i, *slot);
    }
    return true;
  }

  Slot* find(Key key) const {
    std::size_t at = home(key);
    while (taken(at) && slots_[at].key != key) at = (at + 1) & (slots_.size() - 1);
    return taken(at) ? &slots_[at] : nullptr;
  }

  std::vector<Slot*>& used() { return used_; }

  static constexpr int kMostBits = 14;

 private:
  std::size_t home(Key key) const { return std::uint64_t(key) * multiplier_ >> shift_; }
  bool taken(std::size_t at) const { return mark_[at / 64] >> at % 64 & 1; }

  int shift_;
  std::uint64_t multiplier_;
  Buffer<Slot> slots_;
  std::vector<Slot*> used_;
  std::uint64_t mark_[(1 << kMostBits) / 64] = {};
};

// Calls body(block, rows or null, first, task) on each block until one returns false.
template <class Body>
bool each_block(const Worker& worker, const Marker& marker, Body body) {
  std::atomic<bool> going = true;
  const std::size_t grain =
      std::clamp<std::size_t>(marker.size / (32 * kBlockRows), 4, 128) * kBlockRows;
  worker.each_range(marker.size, grain, [&](std::size_t first, std::size_t n, const Worker& task) {
    LeafReader reader(kBlockRows);
    for (const std::size_t stop = first + n; first < stop && going; first += kBlockRows) {
      const Leaf block = reader.read(marker, first, std::min(kBlockRows, stop - first));
      if (block.size && !body(block, reader.rows(), first, task)) going = false;
    }
  });
  return going;
}

// What counting a presorted marker needs to know of one block.
struct Run {
  KeyRange range;
  Counts all, at_low, at_high;
  std::uint64_t twice;
};

}  // namespace

Glance glance_at(const Marker& marker) {
  constexpr std::size_t kRows = 256;
  alignas(64) Key keys[kRows] = {};
  const std::size_t n = sample_keys(marker, std::min(kRows, marker.size / 256), keys);
  // With d equally common scores, about n^2 / 2d keys repeat an earlier one.
  Key seen[4 * kRows] = {};
  std::size_t repeats = 0;
  for (std::size_t i = 0; i < n; ++i) {
    Key& slot = seen[std::uint64_t(keys[i]) * 0x9e3779b97f4a7c15 >> 54];
    repeats += std::exchange(slot, keys[i]) == keys[i];
  }
  const Key key = keys[0] == keys[n / 2] ? keys[0] : keys[n / 4];
  const bool common = n > 0 && 10 * std::size_t(std::count(keys, keys + n, key)) >= 9 * n;
  return {repeats >= 4, std::is_sorted(keys, keys + n),
          std::is_sorted(keys, keys + n, std::greater{}),
          common ? std::optional(key) : std::nullopt};
}

bool fill_by_hashing(const Worker& worker, const Marker& marker, TieTable& table) {
  const int bits = std::clamp(int(std::bit_width(marker.used)) - 4, 10, KeyCounts::kMostBits);
  // A fresh multiplier, so that no set of scores always collides.
  const std::uint64_t multiplier = fresh_random() | 1;
  std::vector<std::unique_ptr<KeyCounts>> lanes(worker.width());
  const auto tally = [&](const Leaf& block, const Row*, std::size_t first, const Worker& task) {
    auto& lane = lanes[worker.lane_of(task)];
    if (!lane) lane = std::make_unique<KeyCounts>(bits, multiplier);
    if (const auto& known = lane->used(); known.size() == 2) {  // Comparing is then faster.
      const Counts found[] = {routines().count_key(block, known[0]->key),
                              routines().count_key(block, known[1]->key)};
      if (total(found[0]) + total(found[1]) == block.size) {
        for (int k : {0, 1}) {
          for (Class c : {kNegative, kPositive}) known[k]->counts.of[c] += found[k].of[c];
        }
        return true;
      }
    }
    return lane->each_slot(
        block, marker.upcoming(first + kBlockRows), [&](Key key) { return lane->find_or_add(key); },
        [classes = block.classes](std::size_t i, KeyCounts::Slot& slot) {
          ++slot.counts.of[classes[i]];
        });
  };
  if (!each_block(worker, marker, tally)) return false;

  std::erase(lanes, nullptr);
  KeyCounts& merged = *lanes.front();
  for (std::size_t k = 1; k < lanes.size(); ++k) {
    for (const KeyCounts::Slot* part : lanes[k]->used()) {
      KeyCounts::Slot* slot = merged.find_or_add(part->key);
      if (!slot) return false;
      for (Class c : {kNegative, kPositive}) slot->counts.of[c] += part->counts.of[c];
    }
  }
  const std::vector<KeyCounts::Slot*>& slots = merged.used();
  table.groups = slots.size();
  const Buffer<Key> keys(table.groups);
  for (std::size_t i = 0; i < table.groups; ++i) keys[i] = slots[i]->key;
  const Buffer<Row> order =
      order_of_keys(keys.data(), table.groups, is_floating(marker.scores.type));
  table.points = Buffer<Counts>(table.groups + 1);
  tabulate(worker, table.points.data(), table.groups, [&](Counts* amounts) {
    // From here on a slot holds its group in place of its counts.
    for (Row g = 0; g < table.groups; ++g)
      amounts[g] = std::exchange(slots[order[g]]->counts, {{g, g}});
  });

  Row* group_of_row = table.group_of_row.data();
  const auto assign = [&](const Leaf& block, const Row* rows, std::size_t first, const Worker&) {
    return merged.each_slot(
        block, marker.upcoming(first + kBlockRows), [&](Key key) { return merged.find(key); },
        [=](std::size_t i, const KeyCounts::Slot& slot) {
          group_of_row[rows ? rows[i] : first + i] = slot.counts.of[0];
        });
  };
  return !group_of_row || each_block(worker, marker, assign);
}

std::optional<std::uint64_t> count_around(const Worker& worker, const Marker& marker, Key common) {
  const Buffer<Key> keys(marker.used / 2);
  const Buffer<Class> classes(keys.size());
  struct alignas(64) Lane {
    std::uint64_t tied[2], outer[2];  // The negatives after the key, and the positives before it.
  };
  std::vector<Lane> lanes(worker.width());
  std::atomic<std::size_t> kept = 0;
  const auto peel = [&](const Leaf& block, const Row*, std::size_t, const Worker& task) {
    Key own_keys[kBlockRows];
    Class own_classes[kBlockRows];
    const Counts tied = routines().peel(block, common, own_keys, own_classes);
    const std::size_t n = block.size - total(tied), start = kept.fetch_add(n);
    if (start + n > keys.size()) return false;
    std::size_t before = 0, after = 0;
    for (std::size_t i = 0; i < n; ++i) {
      before += (own_keys[i] < common) & own_classes[i];
      after += (own_keys[i] > common) & ~own_classes[i];
    }
    std::copy_n(own_keys, n, keys.data() + start);
    std::copy_n(own_classes, n, classes.data() + start);
    Lane& lane = lanes[worker.lane_of(task)];
    for (Class c : {kNegative, kPositive}) lane.tied[c] += tied.of[c];
    lane.outer[kNegative] += after, lane.outer[kPositive] += before;
    return true;
  };
  if (!each_block(worker, marker, peel)) return {};
  Lane all{};
  for (const Lane& lane : lanes) {
    for (Class c : {kNegative, kPositive})
      all.tied[c] += lane.tied[c], all.outer[c] += lane.outer[c];
  }
  return twice_concordant(worker,
                          marker_of_keys(keys.data(), classes.data(), kept, marker.scores.type)) +
         all.tied[kNegative] * (all.tied[kPositive] + 2 * all.outer[kPositive]) +
         2 * all.tied[kPositive] * all.outer[kNegative];
}

std::optional<std::uint64_t> count_presorted(const Worker& worker, const Marker& marker,
                                             bool ascending) {
  std::vector<Run> runs((marker.size + kBlockRows - 1) / kBlockRows);
  const auto count = [&](const Leaf& block, const Row*, std::size_t first, const Worker&) {
    const Key from = block.keys[0], to = block.keys[block.size - 1];
    const auto [low, high] = block.range;
    if ((ascending ? from : to) != low || (ascending ? to : from) != high) return false;
    std::uint16_t positives = 0;
    for (std::size_t i = 0; i < block.size; ++i) positives += block.classes[i];
    runs[first / kBlockRows] = {block.range,
                                {{Row(block.size - positives), positives}},
                                routines().count_key(block, low),
                                routines().count_key(block, high),
                                routines().count_leaf(block)};
    return true;
  };
  if (!each_block(worker, marker, count)) return {};
  std::erase_if(runs, [](const Run& run) { return total(run.all) == 0; });
  if (!ascending) std::ranges::reverse(runs);

  std::uint64_t twice = 0, positives = 0;
  Key edge = INT64_MIN;
  std::uint64_t at_edge[2] = {};  // The rows so far that have the highest key so far.
  for (const Run& run : runs) {
    if (run.range.low < edge) return {};
    twice += run.twice + 2 * positives * run.all.of[kNegative];
    positives += run.all.of[kPositive];
    if (run.range.low == edge) {
      twice += at_edge[kNegative] * run.at_low.of[kPositive] -
               at_edge[kPositive] * run.at_low.of[kNegative];
    }
    for (Class c : {kNegative, kPositive}) {
      at_edge[c] = (run.range.high == edge ? at_edge[c] : 0) + run.at_high.of[c];
    }
    edge = run.range.high;
  }
  return twice;
}

}  // namespace rankroc
