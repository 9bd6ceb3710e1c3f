#include "kernel/order/text_codes.hpp"

#include <bit>
#include <cstring>
#include <stdexcept>

#include "kernel/order/group_rows.hpp"

namespace rankroc {
namespace {

constexpr std::size_t kTextsPerBlock = 256;
constexpr std::size_t kDigestBytes = 16;
constexpr std::size_t kMostSparseSlots = 1 << 16;
constexpr std::size_t kLeastRowsPerThread = 1 << 16;

template <class Word>
std::uint64_t load(const char* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

std::uint64_t mixed(std::uint64_t a, std::uint64_t b) {
  const auto product = static_cast<unsigned __int128>(a) * b;
  return std::uint64_t(product) ^ std::uint64_t(product >> 64);
}

// With its length, this is all of a text of up to kDigestBytes. Of a longer one it is a hash.
struct Digest {
  std::uint64_t head, tail;
  bool operator==(const Digest&) const = default;
};

// For texts of eight bytes or more. At the usual lengths of keys, a call to memcmp costs more.
bool are_same_long_texts(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  if (a.data() == b.data()) return true;  // Rows that were joined or gathered share their text.
  const auto gap = [=](std::size_t i) {
    return load<std::uint64_t>(a.data() + i) ^ load<std::uint64_t>(b.data() + i);
  };
  std::uint64_t gaps = gap(a.size() - 8);
  for (std::size_t i = 0; i + 8 < a.size(); i += 8) gaps |= gap(i);
  return gaps == 0;
}

class alignas(64) TextTable {
 public:
  // Writes the codes of rows [first, first + rows). They count up as texts first appear.
  void add(const Worker& worker, const ReadTexts& read, std::size_t first, std::size_t rows,
           std::int32_t* codes) {
    std::string_view block[kTextsPerBlock];
    Digest digests[kTextsPerBlock];
    std::uint64_t hashes[kTextsPerBlock];
    for (std::size_t done = 0; done < rows; done += kTextsPerBlock) {
      if (done && done % kPassRows == 0) worker.check();
      const std::size_t n = std::min(kTextsPerBlock, rows - done);
      read(first + done, n, block);
      make_room(worker, n);
      for (std::size_t i = 0; i < n; ++i) {
        digests[i] = digest_of(block[i]);
        hashes[i] = hash_of(digests[i], std::uint32_t(block[i].size()));
        __builtin_prefetch(&slots_[hashes[i] & (slots_.size() - 1)]);
        __builtin_prefetch(&slots_[(hashes[i] + 1) & (slots_.size() - 1)].code);
      }
      for (std::size_t i = 0; i < n; ++i)
        codes[done + i] = block[i].data() ? code_of(block[i], digests[i], hashes[i]) : -1;
    }
  }

  std::vector<std::string_view> texts;

 private:
  Digest digest_of(std::string_view text) const {
    const char* bytes = text.data();
    const std::size_t n = text.size();
    if (n < 4) {
      if (n == 0) return {};
      const auto at = [=](std::size_t i) { return load<std::uint8_t>(bytes + i); };
      return {at(0) | at(n / 2) << 8, at(n - 1)};
    }
    if (n <= kDigestBytes) {  // Four words that overlap, so that no branch turns on the length.
      const std::size_t inset = n / 8 * 4;
      const auto at = [=](std::size_t i) { return load<std::uint32_t>(bytes + i); };
      return {at(0) << 32 | at(inset), at(n - 4) << 32 | at(n - 4 - inset)};
    }
    const auto at = [=](std::size_t i) { return load<std::uint64_t>(bytes + i); };
    std::uint64_t state = seed_;
    for (std::size_t i = 0; i + kDigestBytes < n; i += kDigestBytes)
      state = mixed(at(i) ^ seed_, at(i + 8) ^ state ^ kOdd);
    return {mixed(at(n - 16) ^ seed_, state ^ kOdd), at(n - 8)};
  }

  std::uint64_t hash_of(Digest digest, std::size_t length) const {
    return mixed(mixed(digest.head ^ seed_, digest.tail ^ kOdd) ^ length, kOdd);
  }

  std::int32_t code_of(std::string_view text, Digest digest, std::uint64_t hash) {
    for (std::size_t at = hash;; ++at) {
      Slot& slot = slots_[at & (slots_.size() - 1)];
      if (slot.code < 0) {
        if (texts.size() == INT32_MAX) throw std::length_error("there are too many distinct keys");
        slot = {digest, std::uint32_t(text.size()), std::int32_t(texts.size())};
        texts.push_back(text);
        return slot.code;
      }
      if (slot.digest == digest && slot.length == std::uint32_t(text.size()) &&
          (text.size() <= kDigestBytes || are_same_long_texts(texts[slot.code], text))) {
        return slot.code;
      }
    }
  }

  // Keeps the table at most half full, even after so many more texts. A small one is kept
  // sparser, since each collision is a mispredicted branch.
  void make_room(const Worker& worker, std::size_t more) {
    const std::size_t most = texts.size() + more;
    const std::size_t needed = std::max(2 * most, std::min(8 * most, kMostSparseSlots));
    if (needed <= slots_.size()) return;
    const Buffer<Slot> old = std::exchange(slots_, Buffer<Slot>(std::bit_ceil(needed)));
    worker.in_order(slots_.size(), [&](std::size_t i) { slots_[i].code = -1; });
    worker.in_order(old.size(), [&](std::size_t i) {
      if (old[i].code < 0) return;
      std::size_t at = hash_of(old[i].digest, old[i].length);
      while (slots_[at & (slots_.size() - 1)].code >= 0) ++at;
      slots_[at & (slots_.size() - 1)] = old[i];
    });
  }

  static constexpr std::uint64_t kOdd = 0x9e3779b97f4a7c15;
  struct Slot {
    Digest digest;
    std::uint32_t length;
    std::int32_t code;  // -1 in an empty slot.
  };

  Buffer<Slot> slots_;
  // No fixed input collides every time. The codes are sorted, so no result depends on it.
  const std::uint64_t seed_ =
      mixed(std::uint64_t(std::chrono::steady_clock::now().time_since_epoch().count()), kOdd);
};

// Sorts the texts, and returns the place to which each has moved.
Buffer<std::int32_t> sort_texts(const Worker& worker, std::vector<std::string_view>& texts) {
  std::size_t shared = texts.empty() ? 0 : texts[0].size();
  worker.in_order(texts.size(), [&](std::size_t k) {
    const std::string_view prefix = texts[0].substr(0, shared);
    shared = std::size_t(std::ranges::mismatch(prefix, texts[k]).in1 - prefix.begin());
  });
  const Buffer<std::uint64_t> leads(texts.size());  // Eight bytes, after those that all share.
  worker.in_order(texts.size(), [&](std::size_t k) {
    std::uint64_t lead = 0;
    for (std::size_t i = shared; i < shared + 8; ++i)
      lead = lead << 8 | (i < texts[k].size() ? std::uint8_t(texts[k][i]) : 0);
    leads[k] = lead;
  });
  const Column column{reinterpret_cast<const char*>(leads.data()), 8, Dtype::kUInt64};
  const Segments alike = segment_rows(worker, column, {}, texts.size(), false);
  Row* order = alike.order.data();
  std::size_t comparisons = 0;
  worker.in_order(alike.count, [&](std::size_t k) {
    std::sort(order + alike.starts[k], order + alike.starts[k + 1], [&](Row a, Row b) {
      if (++comparisons % kPassRows == 0) worker.check();
      return texts[a] < texts[b];
    });
  });
  Buffer<std::int32_t> places(texts.size());
  std::vector<std::string_view> sorted(texts.size());
  worker.in_order(texts.size(), [&](std::size_t k) {
    places[order[k]] = std::int32_t(k);
    sorted[k] = texts[order[k]];
  });
  texts = std::move(sorted);
  return places;
}

}  // namespace

// Each thread codes one part of the rows by a table of its own. The first table then takes in the
// texts of the others.
TextCodes text_codes(const Worker& leader, std::size_t rows, const ReadTexts& read) {
  if (rows == 0) return {Buffer<std::int32_t>(0), {}};
  const Worker worker = leader.limited_to(rows / kLeastRowsPerThread);
  const std::size_t part_rows = (rows + worker.width() - 1) / worker.width();
  std::vector<TextTable> tables(worker.width());
  Buffer<std::int32_t> codes(rows);
  worker.each_range(rows, part_rows, [&](std::size_t first, std::size_t n, const Worker& task) {
    tables[first / part_rows].add(task, read, first, n, &codes[first]);
  });

  std::vector<Buffer<std::int32_t>> places(tables.size());  // Of each table's texts among all.
  for (std::size_t part = 1; part < tables.size(); ++part) {
    const TextTable own = std::move(tables[part]);
    const auto read_own = [&](std::size_t first, std::size_t n, std::string_view* texts) {
      std::copy_n(&own.texts[first], n, texts);
    };
    places[part] = Buffer<std::int32_t>(own.texts.size());
    tables[0].add(worker, read_own, 0, own.texts.size(), places[part].data());
  }
  places[0] = sort_texts(worker, tables[0].texts);
  worker.each_range(rows, part_rows, [&](std::size_t first, std::size_t n, const Worker& task) {
    const Buffer<std::int32_t>& own = places[first / part_rows];
    if (first) task.in_order(own.size(), [&](std::size_t k) { own[k] = places[0][own[k]]; });
    task.in_order(n, [code = &codes[first], place = own.data()](std::size_t i) {
      if (code[i] >= 0) code[i] = place[code[i]];
    });
  });
  return {std::move(codes), std::move(tables[0].texts)};
}

}  // namespace rankroc
