// Simulated studies.
//
// The studies are laid end to end, and row r of study s takes place s * rows + r of each random
// sequence. So a short study wastes no draws, and its values do not depend on which other studies
// are drawn with it, or on the threads.
#pragma once

#include "kernel/generate/pilot.hpp"
#include "kernel/infra/parallel.hpp"

namespace rankroc {

enum class Family : std::uint8_t { kNormal, kExponential, kPilot };

struct MarkerModel {
  // Its row of the Cholesky factor of the correlations, up to the diagonal. Empty if the markers
  // are independent.
  std::vector<double> loadings;
  // A positive's score is shift + scale * noise, and a negative's is the noise.
  double shift = 0, scale = 1;
  std::vector<double> pilot_scores;  // Of the negatives, and then the positives.
  // If there are any, a score becomes 1 + the number of cuts at or below it.
  std::vector<double> cuts;
};

struct Generator {
  Family family = Family::kNormal;
  std::vector<MarkerModel> markers;
  // The share of the normal noise's variance that the rows of a cluster have in common.
  double cluster_share = 0;
  ByClass<PilotClass> pilot;
};

// What all the studies have in common.
struct StudyLayout {
  std::size_t rows = 0;
  // Null if each row is drawn a positive with the chance `prevalence`.
  const Class* classes = nullptr;
  double prevalence = 0;
  // Null, or each row's cluster: from 0, and rising by at most 1 from row to row.
  const Row* clusters = nullptr;
  bool class_by_cluster = false;  // A class is drawn for each cluster, not for each row.
};

struct StudyRange {
  std::uint64_t seed, first;
  std::size_t count;
};

// Fills `scores`, by marker, study and row. If the classes are drawn, it fills `classes` too.
void generate(const Worker& worker, const Generator& generator, const StudyLayout& layout,
              StudyRange studies, double* scores, Class* classes);

}  // namespace rankroc
