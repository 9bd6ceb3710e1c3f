// One pass of a sample sort: deals a marker's rows into ranges of keys, each class apart.
//
// Splitters come from a fresh random sample, so no input is slow more than by chance, and no result
// depends on them. The scores are read once, so a caller who edits them cannot break an invariant.
#pragma once

#include <vector>

#include "kernel/input/score_reader.hpp"

namespace rankroc {

class Buckets {
 public:
  Buckets(const Worker& worker, const Marker& marker, bool keep_rows);

  std::size_t size() const { return before_.size() - 1; }
  // The rows in all earlier buckets; size() is a valid argument.
  Counts before(std::size_t bucket) const { return before_[bucket]; }
  Counts counts(std::size_t bucket) const;
  // Whether the bucket's range is a single key. A common key gets such a bucket.
  bool is_tie(std::size_t bucket) const;

  // Writes out a bucket, negatives first. `keys` or `rows` may be null.
  void gather(const Worker& worker, std::size_t bucket, Key* keys, Class* classes, Row* rows) const;

 private:
  // What one thread dealt to each slot, which is 2 * bucket + class. A slot is a chain of pages.
  struct alignas(64) Lane {
    std::vector<std::size_t> cursor;
    std::vector<std::uint32_t> full_pages;
    std::size_t next_page = 0;
    std::size_t last_page = 0;
  };

  void choose_splitters(const Marker& marker);
  void deal(const Marker& marker, std::size_t first, std::size_t n, Lane& lane);
  void search_splitters(const Leaf& block, std::uint32_t* buckets) const;
  template <class BucketOf, class RowOf>
  void deal_block(const Leaf& block, const char* upcoming, Lane& lane, BucketOf bucket_of,
                  RowOf row_of);
  std::size_t turn_page(Lane& lane, std::size_t slot, std::size_t cursor);
  std::size_t new_page(Lane& lane);
  std::size_t page_size() const { return std::size_t{1} << page_bits_; }

  int depth_;
  int page_bits_;
  std::size_t pages_per_claim_;
  Buffer<Key> splitters_;  // Bucket b is [splitters_[b - 1], splitters_[b]). Padded for searching.
  std::size_t n_splitters_;
  Grid grid_;
  Buffer<std::uint16_t> first_bucket_;  // For each cell of the grid.
  int search_steps_;
  std::vector<Lane> lanes_;
  std::vector<Counts> before_;
  Buffer<Key> keys_;
  Buffer<Row> rows_;
  Buffer<std::uint32_t> previous_page_;
  std::atomic<std::size_t> claimed_pages_ = 0;
};

// A bucket, copied out to be a marker of its own.
class BucketCopy {
 public:
  BucketCopy(const Worker& worker, const Marker& whole, const Buckets& buckets, std::size_t bucket,
             bool keep_rows)
      : size_(total(buckets.counts(bucket))),
        type_(whole.scores.type),
        keys_(size_),
        classes_(size_),
        rows_(keep_rows ? Buffer<Row>(size_) : Buffer<Row>()) {
    buckets.gather(worker, bucket, keys_.data(), classes_.data(), rows_.data());
  }

  Marker marker() const {
    return marker_of_keys(keys_.data(), classes_.data(), size_, type_, rows_.data());
  }

 private:
  std::size_t size_;
  Dtype type_;
  Buffer<Key> keys_;
  Buffer<Class> classes_;
  Buffer<Row> rows_;
};

}  // namespace rankroc
