// Gathers a stream's short, clean batches at the cost of a copy.
#pragma once

#include <mutex>
#include <vector>

#include "kernel/input/column.hpp"

namespace rankroc {

// A column that may be of bfloat16, which is then given as kUInt16.
struct Tensor {
  Column column;
  bool brain = false;
};

// It only grows, by whole batches, and any thread may use it.
class Inbox {
 public:
  static constexpr std::size_t kMostRows = 1 << 16, kLongestBatch = 1 << 14;

  struct Content {
    std::size_t rows = 0, positives = 0;
    Dtype type = Dtype::kFloat64;  // Of the scores, as they are kept.
    bool brain = false;            // They were bfloat16, and are kept as float32.
  };

  // Takes labels of 0 and 1, beside scores that have no NaN and the type of those before. Returns
  // false, having taken nothing, for any other batch, and if the inbox is full or closed.
  bool add(const Tensor& labels, const Tensor& scores, std::size_t n);
  void close();

  Content content() const;
  // Writes the classes and the scores of an earlier content.
  void copy(const Content& content, Class* classes, char* scores) const;

 private:
  mutable std::mutex mutex_;
  bool closed_ = false;
  Content content_;
  std::vector<Class> classes_;
  std::vector<char> scores_;
};

}  // namespace rankroc
