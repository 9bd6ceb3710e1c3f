// Everything about a vector's rows except their scores: class, weight, and whether they count.
#pragma once

#include <optional>

#include "kernel/infra/buffer.hpp"
#include "kernel/infra/parallel.hpp"
#include "kernel/input/column.hpp"

namespace rankroc {

enum class NanPolicy { kRaise, kOmit, kPropagate };
enum class WeightType { kUntyped, kFrequency, kSampling };

// Which labels are positive. All others in one call must be a single value: 0 or -1, unless the
// positive label was named.
class LabelRule {
 public:
  // `positive` points to one value of the labels' type, or to nothing.
  LabelRule(Dtype type, const Column& positive);

  // Classes of a few labels. Missing ones are kOmitted, and are not counted.
  Counts classify(const Column& labels, std::size_t first, std::size_t n, Class* classes) const;

 private:
  Counts classify_slowly(const Key* labels, std::size_t n, Class* classes) const;

  Dtype type_;
  bool named_;
  Key positive_;
  mutable std::atomic<Key> negative_;  // Equal to positive_ until one is seen.
};

struct Subjects {
  Buffer<Class> classes;
  Buffer<double> weights;  // Empty if there are none. A row of weight zero is kOmitted.
  Counts counts{};
  std::size_t missing = 0;
  bool frequencies = false;  // Each weight is a number of subjects.
  Weights total_weights{};

  std::size_t size() const { return classes.size(); }
  // How many subjects each class has.
  Weights sizes() const {
    return frequencies ? total_weights : Weights{{double(counts.of[0]), double(counts.of[1])}};
  }
  std::size_t used() const { return total(counts); }
  bool has_class_of_one() const { return std::ranges::min(sizes().of) == 1; }
  bool has_both_classes() const { return counts.of[kNegative] && counts.of[kPositive]; }
};

// All but the labels may be empty. The masks are true where a value is missing.
enum SubjectColumn { kLabels, kWeights, kLabelMask, kScoreMask };

Subjects read_subjects(const Worker& worker, std::size_t n, const LabelRule& rule,
                       const Column (&columns)[4], bool frequencies = false);

Subjects copy_of(const Worker& worker, const Subjects& subjects);

// Kish's effective size of each class, (sum of w)^2 / (sum of w^2). Frequencies give their sum.
Weights effective_sizes(const Worker& worker, const Subjects& subjects);

// The subjects without those whose score is NaN, or nothing if there is no such score.
std::optional<Subjects> without_nan_scores(const Worker& worker, const Subjects& subjects,
                                           const Column& scores);

}  // namespace rankroc
