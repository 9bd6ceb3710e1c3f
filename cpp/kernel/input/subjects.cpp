#include "kernel/input/subjects.hpp"

#include <cmath>
#include <cstring>

#include "kernel/input/class_sums.hpp"
#include "kernel/simd/dispatch.hpp"

namespace rankroc {
namespace {

// Calls body(first, count, keys, range) on a column's keys, a block at a time.
template <class Body>
void each_block(const Worker& worker, const Column& column, std::size_t n, Body body) {
  alignas(64) Key keys[kBlockRows];
  for (std::size_t first = 0; first < n; first += kBlockRows) {
    if (first && first % kPassRows == 0) worker.check();
    const std::size_t count = std::min(kBlockRows, n - first);
    body(first, count, keys, read_keys(column, first, count, false, keys));
  }
}

template <class T>
Buffer<T> copy_of(const Worker& worker, const Buffer<T>& original) {
  if (!original.data()) return {};
  Buffer<T> copy(original.size());
  worker.each_range(original.size(), kPassRows,
                    [&](std::size_t first, std::size_t n, const Worker&) {
                      std::copy_n(original.data() + first, n, copy.data() + first);
                    });
  return copy;
}

// Returns whether the row was in use.
bool omit(Subjects& subjects, std::size_t row) {
  Class& own = subjects.classes[row];
  if (own == kOmitted) return false;
  --subjects.counts.of[own];
  own = kOmitted;
  return true;
}

// Masked labels may hold anything, so they are passed over in runs.
Counts classify_unmasked(const LabelRule& rule, const Column& labels, const Column& mask,
                         std::size_t first, std::size_t stop, Class* classes) {
  Counts total{};
  while (first < stop) {
    std::size_t end = mask ? first : stop;
    while (end < stop && !*mask.at(end)) ++end;
    const Counts counts = rule.classify(labels, first, end - first, classes + first);
    for (Class c : {kNegative, kPositive}) total.of[c] += counts.of[c];
    if (end < stop) classes[end] = kOmitted;
    first = end + 1;
  }
  return total;
}

void read_weights(const Worker& worker, const Column& column, Subjects& subjects) {
  subjects.weights = Buffer<double>(subjects.size());
  double* weights = subjects.weights.data();
  const Key zero = key_of_unit(column.type, 0);
  const bool floating = is_floating(column.type);
  std::atomic<bool> all_positive = true;  // And finite.
  const auto convert = [&](const Key* keys, KeyRange range, std::size_t n, double* numbers) {
    if (floating && range.low >= zero) {
      std::memcpy(numbers, keys, n * sizeof(Key));  // Such a float is its own key.
    } else {
      keys_to_numbers(column.type, keys, n, numbers);
    }
    if (range.low <= zero || (floating && range.high >= kInfinityKey)) all_positive = false;
  };
  const auto read_piece = [&](std::size_t start, std::size_t size, const Worker& task) {
    const Column piece{column.at(start), column.stride, column.type, column.swapped};
    each_block(task, piece, size,
               [&](std::size_t first, std::size_t n, const Key* keys, KeyRange range) {
                 convert(keys, range, n, weights + start + first);
               });
  };
  worker.each_range(subjects.size(), kPassRows, read_piece);
  if (all_positive) return;
  worker.in_order(subjects.size(), [&](std::size_t row) {
    const double weight = weights[row];
    if (weight > 0 && weight < HUGE_VAL) return;
    weights[row] = 0;
    const bool labelled = omit(subjects, row);
    // A row of weight 0 is absent, so nothing of it counts as missing.
    if (!labelled && weight == 0) --subjects.missing;
    if (!labelled || weight == 0) return;
    if (weight == weight) throw BadInput(BadInput::kWeights);
    ++subjects.missing;
  });
}

void add_up_weights(const Worker& worker, Subjects& subjects) {
  const Class* classes = subjects.classes.data();
  const double* weights = subjects.weights.data();
  subjects.total_weights =
      sum_by_class(worker, subjects.size(), classes, [=](std::size_t row) { return weights[row]; });
  const auto [negatives, positives] = subjects.total_weights.of;
  bool whole = true;
  worker.in_order(subjects.frequencies ? subjects.size() : 0, [&](std::size_t row) {
    whole &= subjects.weights[row] == std::floor(subjects.weights[row]);
  });
  if (!whole || !(negatives + positives <= (subjects.frequencies ? 0x1p53 : 1e290))) {
    throw BadInput(BadInput::kWeights);
  }
}

}  // namespace

LabelRule::LabelRule(Dtype type, const Column& positive)
    : type_(type), named_(bool(positive)), positive_(key_of_unit(type, 1)) {
  if (named_) read_keys(positive, 0, 1, false, &positive_);
  negative_.store(positive_, std::memory_order_relaxed);
}

Counts LabelRule::classify(const Column& labels, std::size_t first, std::size_t n,
                           Class* classes) const {
  if (type_ == Dtype::kBool && labels.stride == 1 && positive_ == 1) {
    const std::size_t positives = routines().classify_bools(labels.at(first), n, classes);
    return {{Row(n - positives), Row(positives)}};
  }
  Counts total{};
  alignas(64) Key keys[kBlockRows];
  for (std::size_t done = 0; done < n; done += kBlockRows) {
    const std::size_t count = std::min(kBlockRows, n - done);
    const KeyRange range = read_keys(labels, first + done, count, false, keys);
    Key negative = negative_.load(std::memory_order_relaxed);
    if (negative == positive_) {
      Class unused;
      classify_slowly(range.low == positive_ ? &range.high : &range.low, 1, &unused);
      negative = negative_.load(std::memory_order_relaxed);
    }
    Counts counts = routines().classify_keys(keys, count, negative, positive_, classes + done);
    if (negative == positive_) counts.of[kNegative] = 0;
    if (counts.of[kNegative] + counts.of[kPositive] != count) {
      counts = classify_slowly(keys, count, classes + done);
    }
    for (Class c : {kNegative, kPositive}) total.of[c] += counts.of[c];
  }
  return total;
}

Counts LabelRule::classify_slowly(const Key* labels, std::size_t n, Class* classes) const {
  Counts counts{};
  for (std::size_t i = 0; i < n; ++i) {
    const Key label = labels[i];
    if (has_nan(type_, {label, label})) {
      classes[i] = kOmitted;
      continue;
    }
    classes[i] = label == positive_;
    ++counts.of[classes[i]];
    if (classes[i] | (label == negative_.load(std::memory_order_relaxed))) continue;
    const bool allowed =
        named_ || label == key_of_unit(type_, 0) || label == key_of_unit(type_, -1);
    Key known = positive_;
    if (!allowed || (!negative_.compare_exchange_strong(known, label) && known != label)) {
      throw BadInput(BadInput::kLabels);
    }
  }
  return counts;
}

Subjects read_subjects(const Worker& worker, std::size_t n, const LabelRule& rule,
                       const Column (&columns)[4], bool frequencies) {
  const Column &labels = columns[kLabels], &mask = columns[kLabelMask];
  Subjects subjects;
  subjects.classes = Buffer<Class>(n);
  Class* classes = subjects.classes.data();
  if (n <= kPassRows) {
    subjects.counts = classify_unmasked(rule, labels, mask, 0, n, classes);
  } else {
    std::mutex mutex;
    worker.each_range(n, kPassRows, [&](std::size_t first, std::size_t count, const Worker&) {
      const Counts counts = classify_unmasked(rule, labels, mask, first, first + count, classes);
      const std::lock_guard lock(mutex);
      for (Class c : {kNegative, kPositive}) subjects.counts.of[c] += counts.of[c];
    });
  }
  subjects.missing = n - subjects.used();
  if (columns[kWeights]) {
    subjects.frequencies = frequencies;
    read_weights(worker, columns[kWeights], subjects);
  }
  if (const Column& no_score = columns[kScoreMask]) {
    worker.in_order(n, [&](std::size_t row) {
      if (*no_score.at(row)) subjects.missing += omit(subjects, row);
    });
  }
  if (columns[kWeights]) add_up_weights(worker, subjects);
  return subjects;
}

Subjects copy_of(const Worker& worker, const Subjects& subjects) {
  return {copy_of(worker, subjects.classes),
          copy_of(worker, subjects.weights),
          subjects.counts,
          subjects.missing,
          subjects.frequencies,
          subjects.total_weights};
}

Weights effective_sizes(const Worker& worker, const Subjects& subjects) {
  if (!subjects.weights.data() || subjects.frequencies) return subjects.sizes();
  Weights squares{};
  worker.in_order(subjects.size(), [&](std::size_t row) {
    const Class c = subjects.classes[row];
    if (c == kOmitted) return;
    const double share = subjects.weights[row] / subjects.total_weights.of[c];
    squares.of[c] += share * share;
  });
  return {{1 / squares.of[kNegative], 1 / squares.of[kPositive]}};
}

std::optional<Subjects> without_nan_scores(const Worker& worker, const Subjects& subjects,
                                           const Column& scores) {
  std::optional<Subjects> rest;
  if (!is_floating(scores.type)) return rest;
  each_block(worker, scores, subjects.size(),
             [&](std::size_t first, std::size_t count, const Key* keys, KeyRange range) {
               if (!has_nan(scores.type, range)) return;
               if (!rest) rest = copy_of(worker, subjects);
               for (std::size_t i = 0; i < count; ++i) {
                 if (has_nan(scores.type, {keys[i], keys[i]}))
                   rest->missing += omit(*rest, first + i);
               }
             });
  if (rest && rest->weights.data()) add_up_weights(worker, *rest);
  return rest;
}

}  // namespace rankroc
