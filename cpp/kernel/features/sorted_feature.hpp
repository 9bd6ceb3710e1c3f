// A samples-by-features matrix, dense or sparse, handed out one sorted feature at a time.
#pragma once

#include <numeric>

#include "kernel/batch/batch.hpp"
#include "kernel/input/sparse.hpp"
#include "kernel/order/ranking.hpp"
#include "kernel/order/tie_table.hpp"

namespace rankroc {

// Which way a feature must point. Under kEither it is turned round if its AUC is below one half.
enum class Side { kEither, kHigher, kLower };

struct SampleClasses {
  static constexpr Row kUnlabelled = UINT32_MAX;
  std::vector<Row> of_sample;
  std::vector<Row> sizes;
  bool complete = true;  // Every sample has one.

  std::size_t labelled() const { return std::reduce(sizes.begin(), sizes.end(), std::size_t{0}); }
};

// A feature's samples from its highest value down. A sparse feature's zeros are only counted.
struct SortedFeature {
  Ranking ranking;
  std::size_t listed = 0;
  std::size_t above_zeros = 0;  // How many of those listed come before the zeros.
  std::vector<Row> zeros;       // For each class. Empty for a dense feature.
  std::vector<Row> missing;     // For a sparse feature, the labelled samples that hold NaN.
  bool usable = true;           // It has no missing value to propagate.
};

struct Features {
  using Visit = std::function<void(const Worker&, std::size_t, const SortedFeature&)>;

  SampleClasses classes;
  // A dense matrix is this batch, whose labels only say which samples are in use. A sparse one
  // takes just its sizes and its policy from it.
  Batch batch;
  std::optional<SparseMatrix> sparse;  // With a line for each feature.

  // Roughly the nanoseconds that one pass over all features takes on one thread.
  double cost() const;
  // Visits the features in any order. `passes` is the work in each visit.
  void each(const Worker& worker, std::size_t passes, const Visit& visit) const;
  // The same for a sparse matrix, with no sort.
  void each_index(const Worker& worker, std::size_t passes,
                  const std::function<void(const Worker&, std::size_t)>& visit) const;
};

// The curve of each class against the rest. Stretches without the class are one group, so all
// curves together have about twice as many points as the feature has listed samples.
class ClassCurves {
 public:
  ClassCurves(const Worker& worker, const SampleClasses& classes, const SortedFeature& feature);

  // Points 2g + 1 and 2g + 2 enclose the g-th group that may hold the class.
  Curve<std::uint32_t> of(std::size_t k) const { return {cursors_[k].first, cursors_[k].next}; }
  // As CurveSums::kRankSpread, over the feature's true tie groups.
  double rank_spread() const { return rank_spread_; }

 private:
  struct Cursor {
    Counts *first, *next;
    std::uint64_t behind;  // The class's samples so far, as extend() packs them.
    std::size_t stop;      // Of the last tie group that held one.
  };

  void walk(const Worker& worker, const SampleClasses& classes, const Ranking& ranking,
            std::size_t from, std::size_t n, std::size_t unlisted);
  static void extend(Cursor& cursor, std::size_t start, std::size_t stop, std::size_t count);

  Buffer<Counts> points_;
  Buffer<Cursor> cursors_;
  double rank_spread_ = 0;
};

}  // namespace rankroc
