// The variances of many estimates under any design, with no influence stored.
//
// An estimate has a lane. Its influences are written for a tile of rows at a time, get the term for
// G, and are summed by unit over both classes. What is left to the caller is the factor
// K / (K - 1), unless there are strata.
#pragma once

#include "kernel/design/units.hpp"
#include "kernel/simd/pooled_routines.hpp"

namespace rankroc {

inline constexpr std::size_t kMostTileRows = 128;
inline constexpr std::size_t kMostLanes = 80;

// A censored outcome at one horizon. See survival/time_order.hpp.
struct TimeOrder {
  const Row* order = nullptr;       // The row at each place. Null if nothing is censored.
  const double* counted = nullptr;  // Each row's weight in G, or null for all 1.
  Buffer<CensoringStep> steps;      // Of the places by the horizon, for weights that sum to 1.
};

// One vector. The arrays are indexed by row.
struct PooledInput {
  std::size_t size;
  const bool* positive;
  const double* weights;  // W under censoring. Null for all 1, and 0 for a row that is not in use.
  bool frequencies;       // Whether the caller's own weights are such.
  const Row* cluster_of_row;  // Null if each row is a unit.
  Units units;
};

// How many are in use. Without clusters, a row counts as often as its frequency.
struct UnitCounts {
  double all = 0;
  Weights by_class{};  // Those that hold a row with a known outcome.
  double strata = 0;
};

class Influences {
 public:
  // For the places from `first` on. They take W as known, and each lane must sum to 0 over all
  // rows.
  virtual void write(std::size_t first, Tile tile) const = 0;
  // Adds what goes by the caller's own weights, and so has no term for G.
  virtual void add_without_outcomes(std::size_t /*first*/, Tile) const {}

 protected:
  ~Influences() = default;
};

// All rows, in the order of time if there is one, or else of many clusters. The arrays are indexed
// by place in that order.
class PooledRows {
 public:
  // `values` is a risk or a tie group of each row. The input's units must outlive this.
  template <class Value>
  PooledRows(const Worker& worker, const PooledInput& input, const Value* values, TimeOrder times);

  std::size_t size() const { return values_.size(); }
  bool has_outcomes() const { return counts_.by_class.of[0] + counts_.by_class.of[1] > 0; }
  const UnitCounts& counts() const { return counts_; }
  const double* values() const { return values_.data(); }  // 0.5 for a row that is not in use.
  const Class* classes() const { return classes_.data(); }
  // The weights, and the caller's own, which differ only under censoring. Each sum to 1.
  const double* shares() const { return shares_.data(); }
  const double* own_shares() const { return censored() ? own_shares_.data() : shares(); }

  // How wide a tile may be, and how many walks may run at once, for the tables to stay small.
  std::size_t most_lanes() const;
  std::size_t most_walks(std::size_t width) const;

  // Passes `take` tiles of the units' totals, whose squares add up to the variances.
  void walk(const Worker& worker, std::size_t width, const Influences& influences,
            const std::function<void(Tile)>& take) const;

 private:
  using Visit = std::function<void(std::size_t first, Tile)>;

  bool censored() const { return times_.order; }
  bool clustered() const { return clusters_.data(); }
  bool has_table() const { return clustered() && !by_cluster_; }
  std::size_t lanes_that_fit() const;
  void read_design(const Worker& worker, const PooledInput& input, const Row* order);
  void each_tile(const Worker& worker, std::size_t width, const Influences& influences,
                 const Visit& visit) const;
  // As each_tile, for the clusters' totals.
  void each_run(const Worker& worker, std::size_t width, const Influences& influences,
                const Visit& visit) const;
  Buffer<double> cluster_table(const Worker& worker, std::size_t width,
                               const Influences& influences) const;

  TimeOrder times_;
  Units units_;
  bool by_cluster_;
  UnitCounts counts_;
  Buffer<double> values_, shares_, own_shares_;
  Buffer<Class> classes_;
  Buffer<Row> clusters_;
  Buffer<Row> strata_;             // If each row is a unit.
  Buffer<double> inverse_roots_;   // Of the frequencies, if each subject is a unit.
  std::vector<double> per_unit_;   // 1 / K for a stratum of K.
  std::vector<double> corrected_;  // The root of K / (K - 1).
};

}  // namespace rankroc
