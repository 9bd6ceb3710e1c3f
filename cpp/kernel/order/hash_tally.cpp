#include "kernel/order/hash_tally.hpp"

#include <bit>
#include <memory>

#include "kernel/infra/seeds.hpp"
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

}  // namespace

bool fill_by_hashing(const Worker& worker, const Marker& marker, TieTable& table) {
  const int bits = std::clamp(int(std::bit_width(marker.used)) - 4, 10, KeyCounts::kMostBits);
  // A fresh multiplier, so that no set of scores always collides.
  const std::uint64_t multiplier = fresh_random() | 1;
  std::vector<std::unique_ptr<KeyCounts>> lanes(worker.width());
  const auto tally = [&](const Leaf& block, const Row*, std::size_t first, const Worker& task) {
    auto& lane = lanes[worker.lane_of(task)];
    if (!lane) lane = std::make_unique<KeyCounts>(bits, multiplier);
    if (const auto& known = lane->used(); known.size() == 2) {  // Comparing is then faster.
      const Counts matches[] = {routines().count_key(block, known[0]->key),
                                routines().count_key(block, known[1]->key)};
      if (total(matches[0]) + total(matches[1]) == block.size) {
        for (int k : {0, 1}) {
          for (Class c : {kNegative, kPositive}) known[k]->counts.of[c] += matches[k].of[c];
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
  table.tie_groups = slots.size();
  const Buffer<Key> keys(table.tie_groups);
  for (std::size_t i = 0; i < table.tie_groups; ++i) keys[i] = slots[i]->key;
  const Buffer<Row> order =
      order_of_keys(keys.data(), table.tie_groups, is_floating(marker.scores.type));
  table.points = Buffer<Counts>(table.tie_groups + 1);
  tabulate(worker, table.points.data(), table.tie_groups, [&](Counts* amounts) {
    // From here on a slot holds its group in place of its counts.
    for (Row g = 0; g < table.tie_groups; ++g)
      amounts[g] = std::exchange(slots[order[g]]->counts, {{g, g}});
  });

  Row* tie_group_of_row = table.tie_group_of_row.data();
  const auto assign = [&](const Leaf& block, const Row* rows, std::size_t first, const Worker&) {
    return merged.each_slot(
        block, marker.upcoming(first + kBlockRows), [&](Key key) { return merged.find(key); },
        [=](std::size_t i, const KeyCounts::Slot& slot) {
          tie_group_of_row[rows ? rows[i] : first + i] = slot.counts.of[0];
        });
  };
  return !tie_group_of_row || each_block(worker, marker, assign);
}

}  // namespace rankroc
