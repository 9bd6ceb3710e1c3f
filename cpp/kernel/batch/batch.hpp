// Runs one analysis on every vector of a batch, with missing values and degenerate vectors handled.
#pragma once

#include "kernel/input/batch_argument.hpp"
#include "kernel/input/score_reader.hpp"

namespace rankroc {

struct Batch {
  std::size_t vectors = 1;
  std::size_t rows = 0;
  BatchArgument subjects[4];  // Indexed by SubjectColumn.
  Column positive_label;
  std::size_t markers = 1;  // Two markers are paired: a row missing in one is left out of both.
  BatchArgument scores[2];
  bool higher[2] = {true, true};
  std::size_t tie_groups[2] = {0, 0};  // See Scores.
  NanPolicy nan_policy = NanPolicy::kRaise;
  bool frequencies = false;
  // If set, the arguments are single columns and these are the vectors. `rows` is then their mean.
  const Segments* segments = nullptr;
};

struct Vector {
  std::size_t index;
  const Subjects& subjects;
  const Scores (&scores)[2];
  bool usable;  // It has both classes, and no missing value to propagate.
};

using UseSums = std::function<void(std::size_t index, Counts, const PlacementSums&)>;

struct Analysis {
  std::function<void(const Worker&, const Vector&)> run;
  // The work per vector, in passes over its rows, and whether `run` reports its own progress.
  std::size_t passes = 1;
  bool reports_progress = false;
  // If `run` only writes a bare AUC at each vector's index here, short vectors may go one to a
  // lane.
  double* aucs = nullptr;
  // If set, it may stand in for `run` on vectors that have both classes, no weights and no missing
  // value. Short vectors are then sorted one to a lane.
  UseSums use_sums = {};
  // Sums lose no digits however light the weights, nor does a bare AUC, which scales them first.
  bool takes_light_weights = false;
};

// One vector of a batch that has no segments, as a batch of its own.
Batch single_vector(const Batch& batch, std::size_t index);

// Roughly the nanoseconds that a batch takes on one thread.
double estimated_cost(const Batch& batch, std::size_t passes);

// Returns the number of vectors that lack a class. Throws BadInput.
std::size_t run_batch(const Worker& worker, const Batch& batch, const Analysis& analysis);

}  // namespace rankroc
