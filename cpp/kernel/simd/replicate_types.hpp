// Bootstrap replicates side by side, one to a lane, whatever the vector width.
#pragma once

#include "kernel/infra/types.hpp"

namespace rankroc {

// How many replicates make a set.
inline constexpr std::size_t kReplicateLanes = 32;

template <class T>
struct alignas(kReplicateLanes) Lanes {
  T of[kReplicateLanes];
};

// How often each replicate draws one subject or unit. The mean is about 1, so a count passes 255
// with a chance below 10^-500.
using DrawCounts = Lanes<std::uint8_t>;

// A point of each replicate's curve.
template <class Amount>
using LanePoint = ByClass<Lanes<Amount>>;

// A count is how many of these lie below 16 random bits, read as a signed number.
inline constexpr int kCountCuts = 7;
struct CountCuts {
  std::int16_t of[kCountCuts];
};

// A stretch of a marker's rows in score order.
struct Steps {
  static constexpr std::size_t kReadAhead = 48;  // This many members follow the last.

  const Row* members;         // Whose counts each row takes.
  const std::uint8_t* marks;  // Its class, plus kTieGroupEnd where a point of the curve follows.
  const double* weights;      // Null if every draw counts one.
  std::size_t size;
};

// Twice the area under each curve of counts. Lane r is at of[r % 2][r / 2].
struct LanePairs {
  std::uint64_t of[2][kReplicateLanes / 2];
};

// Two sums for each replicate, whose ratio or share is a statistic.
struct LaneSums {
  Lanes<double> first, second;
};

// Where the amount of one class passes a limit in each replicate.
struct LaneCrossing {
  Class along;
  Lanes<double> limit;
  LanePoint<double> from, to;  // The last point up to the limit, and the next.
  Lanes<double> twice_area;    // Up to `from`, with `along` as the horizontal axis.
};

// The readers take the curves from points[0] to points[n], and add to what earlier stretches gave.
template <class Amount>
struct LaneRoutines {
  // points[0] is the last point so far, and points[1] holds the amounts after all earlier steps.
  // Returns the number n of new points, and leaves the same two at points[n] and points[n + 1].
  std::size_t (*walk)(const DrawCounts* counts, const Steps& steps, LanePoint<Amount>* points);
  // The sums of gain * precision and of gain, where a gain is a rise in the positives.
  void (*add_precisions)(const LanePoint<Amount>* points, std::size_t n, LaneSums& sums);
  // Returns whether every replicate has passed its limit.
  bool (*find_crossing)(const LanePoint<Amount>* points, std::size_t n, LaneCrossing& crossing);
};

struct Stream;

struct ReplicateRoutines {
  // Independent counts for `n` members, rounded up to an even number.
  void (*draw_counts)(Stream& stream, const CountCuts& cuts, std::size_t n, DrawCounts* counts);
  void (*add_counts)(const DrawCounts* counts, std::size_t n, Lanes<std::uint32_t>& totals);

  LaneRoutines<std::uint32_t> counted;  // Amounts must be below 2^31.
  LaneRoutines<double> weighted;
  void (*add_pairs)(const LanePoint<std::uint32_t>* points, std::size_t n, LanePairs& twice);
  // Twice the areas below and above the curves.
  void (*add_areas)(const LanePoint<double>* points, std::size_t n, LaneSums& sums);
};

}  // namespace rankroc
