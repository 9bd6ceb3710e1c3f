#include "kernel/order/text_codes.hpp"

#include <bit>
#include <cstring>
#include <stdexcept>

namespace rankroc {
namespace {

constexpr std::size_t kTextsPerBlock = 256;
constexpr std::size_t kDigestBytes = 16;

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

class TextTable {
 public:
  TextTable() : slots_(64) {}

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

  void prefetch(std::uint64_t hash) const {
    __builtin_prefetch(&slots_[hash & (slots_.size() - 1)]);
  }

  // Codes count up as texts first appear.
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
          (text.size() <= kDigestBytes || texts[slot.code] == text)) {
        return slot.code;
      }
    }
  }

  // Keeps the table at most half full, even after so many more texts.
  void make_room(const Worker& worker, std::size_t more) {
    if (2 * (texts.size() + more) <= slots_.size()) return;
    std::vector<Slot> old(std::bit_ceil(2 * (texts.size() + more)));
    old.swap(slots_);
    worker.in_order(old.size(), [&](std::size_t i) {
      if (old[i].code < 0) return;
      std::size_t at = hash_of(old[i].digest, old[i].length);
      while (slots_[at & (slots_.size() - 1)].code >= 0) ++at;
      slots_[at & (slots_.size() - 1)] = old[i];
    });
  }

  std::vector<std::string_view> texts;

 private:
  static constexpr std::uint64_t kOdd = 0x9e3779b97f4a7c15;
  struct Slot {
    Digest digest;
    std::uint32_t length;
    std::int32_t code = -1;
  };

  std::vector<Slot> slots_;
  // No fixed input collides every time. The codes are sorted, so no result depends on it.
  const std::uint64_t seed_ =
      mixed(std::uint64_t(std::chrono::steady_clock::now().time_since_epoch().count()), kOdd);
};

// Sorts the texts, and returns the place to which each has moved.
std::vector<std::int32_t> sort_texts(const Worker& worker, std::vector<std::string_view>& texts) {
  struct Entry {
    std::uint64_t lead;  // Eight bytes, after those with which all texts begin.
    std::int32_t code;
  };
  std::size_t shared = texts.empty() ? 0 : texts[0].size();
  worker.in_order(texts.size(), [&](std::size_t k) {
    const std::string_view prefix = texts[0].substr(0, shared);
    shared = std::size_t(std::ranges::mismatch(prefix, texts[k]).in1 - prefix.begin());
  });
  std::vector<Entry> entries(texts.size());
  worker.in_order(texts.size(), [&](std::size_t k) {
    std::uint64_t lead = 0;
    for (std::size_t i = shared; i < shared + 8; ++i)
      lead = lead << 8 | (i < texts[k].size() ? std::uint8_t(texts[k][i]) : 0);
    entries[k] = {lead, std::int32_t(k)};
  });
  std::size_t comparisons = 0;
  std::ranges::sort(entries, [&](const Entry& a, const Entry& b) {
    if (++comparisons % kPassRows == 0) worker.check();
    return a.lead != b.lead ? a.lead < b.lead : texts[a.code] < texts[b.code];
  });
  std::vector<std::int32_t> places(texts.size());
  std::vector<std::string_view> sorted(texts.size());
  worker.in_order(texts.size(), [&](std::size_t k) {
    places[entries[k].code] = std::int32_t(k);
    sorted[k] = texts[entries[k].code];
  });
  texts = std::move(sorted);
  return places;
}

}  // namespace

TextCodes text_codes(const Worker& worker, std::size_t rows, const ReadTexts& read) {
  TextTable table;
  Buffer<std::int32_t> codes(rows);
  std::string_view texts[kTextsPerBlock];
  Digest digests[kTextsPerBlock];
  std::uint64_t hashes[kTextsPerBlock];
  for (std::size_t first = 0; first < rows; first += kTextsPerBlock) {
    if (first && first % kPassRows == 0) worker.check();
    const std::size_t n = std::min(kTextsPerBlock, rows - first);
    read(first, n, texts);
    table.make_room(worker, n);
    for (std::size_t i = 0; i < n; ++i) {
      digests[i] = table.digest_of(texts[i]);
      table.prefetch(hashes[i] = table.hash_of(digests[i], std::uint32_t(texts[i].size())));
    }
    for (std::size_t i = 0; i < n; ++i)
      codes[first + i] = texts[i].data() ? table.code_of(texts[i], digests[i], hashes[i]) : -1;
  }
  const std::vector<std::int32_t> places = sort_texts(worker, table.texts);
  worker.in_order(rows, [code = codes.data(), place = places.data()](std::size_t row) {
    if (code[row] >= 0) code[row] = place[code[row]];
  });
  return {std::move(codes), std::move(table.texts)};
}

}  // namespace rankroc
