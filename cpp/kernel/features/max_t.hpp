// Westfall and Young's step-down max-T correction of Mann and Whitney's z.
//
// A feature's count is the number of permutations in which some feature that is no more extreme in
// the data reaches its z. So under one permutation, a feature with the observed z `low` and the
// permuted z `high` counts against every feature whose z lies in [low, high]. Only the union of
// these spans is kept, which is mostly one span, and the features may come in any order and in any
// number of blocks.
#pragma once

#include <span>

#include "kernel/features/sorted_feature.hpp"

namespace rankroc {

// A feature's doubled midranks, centred on 0. Its largest tie group is not listed.
struct CentredRanks {
  CentredRanks() = default;
  CentredRanks(const Worker& worker, const SampleClasses& classes, const SortedFeature& feature);

  std::vector<RankedMember> listed;   // Each with its rank less `base`.
  std::vector<RankedMember> missing;  // Each with a rank of 1.
  double base = 0;                    // The rank of the largest tie group.
  double squares = 0;                 // The sum of the squared ranks, or NaN if there is no test.
};

class MaxT {
 public:
  // Less than this, so that the gap between two doubled ranks fits in 32 bits.
  static constexpr std::size_t kSampleLimit = 1 << 29;

  // Each of `n_classes` classes from `first_class` on is a family of tests of its own.
  MaxT(std::size_t first_class, std::size_t n_classes, Side side, std::size_t permutations,
       std::uint64_t seed);

  // Takes the next features, and reports tasks() units done. Every block must have the same
  // classes.
  void add(const Worker& worker, const SampleClasses& classes, std::span<const CentredRanks> block);
  std::size_t tasks() const { return families_.size() * sets(); }
  std::size_t first_class() const { return first_class_; }
  std::size_t n_classes() const { return families_.size(); }
  std::size_t n_features() const { return n_features_; }
  // Writes a row of features for each class: (1 + count) / (1 + permutations), made monotone.
  void pvalues(const Worker& worker, double* pvalues) const;

 private:
  struct Span {
    double low, high;
  };
  struct Family {
    std::vector<double> observed;
    std::vector<std::vector<Span>> covered;  // For each permutation, disjoint and ascending.
  };

  std::size_t sets() const { return (permutations_ + kPermutationLanes - 1) / kPermutationLanes; }
  void observe(const Worker& worker, const SampleClasses& classes,
               std::span<const CentredRanks> block);
  void permute(const Worker& worker, Family& family, std::size_t set, Row size, Row members,
               const Choices* chosen, std::span<const CentredRanks> block) const;
  Buffer<Choices> choices_of_samples(const Worker& worker, const SampleClasses& classes,
                                     std::size_t k, std::size_t set) const;
  static Span cover(std::vector<Span>& spans, Span added);

  std::size_t first_class_, permutations_, n_features_ = 0;
  Side side_;
  std::uint64_t seed_;
  std::vector<Family> families_;
};

// For each permutation of a set, `size` of the members, at random.
Buffer<Choices> draw_choices(const Worker& worker, Row size, Row members, std::uint64_t seed,
                             std::size_t set);

}  // namespace rankroc
