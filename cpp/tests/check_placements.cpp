// DeLong's moments from lanes and from a leaf must have the bits of those from a tie table.
#include <cstring>

#include "kernel/batch/batch.hpp"
#include "kernel/curve/delong.hpp"
#include "tests/checks.hpp"

namespace rankroc::tests {

void check_placement_sums(std::size_t rows, int kind) {
  const std::size_t vectors = 2 * kVectorsInGroup + generator() % 20;
  const bool own_labels = generator() % 2, by_columns = generator() % 2, whole = kind % 3 == 2;
  std::vector<double> x(rows * vectors);
  std::vector<std::uint8_t> y(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) {
    x[i] = whole ? std::round(score(kind, i)) : score(kind, i);
    y[i] = i % rows < 4 ? i % rows % 2 : class_below(i, 3) == 0;
  }
  Batch batch;
  batch.rows = rows;
  batch.vectors = vectors;
  batch.higher[0] = generator() % 2;
  batch.subjects[kLabels].first = column_of(y, Dtype::kBool);
  if (own_labels) batch.subjects[kLabels].axes = {{vectors, std::ptrdiff_t(rows)}};
  batch.scores[0] = {column_of(x, Dtype::kFloat64, by_columns ? vectors : 1),
                     {{vectors, std::ptrdiff_t(by_columns ? 8 : 8 * rows)}},
                     {}};
  for (const Routines* supported : supported_routines()) {
    cap_instruction_set(supported->name);
    Team team(2);
    std::vector<AucVariance> from_table(vectors), from_sums(vectors);
    run_batch(team.leader(), batch, {[&](const Worker& worker, const Vector& vector) {
                const TieTable table =
                    make_tie_table(worker, vector.subjects, vector.scores[0], false);
                from_table[vector.index] = delong(worker, vector.subjects, table);
              }});
    Analysis analysis{[&](const Worker& worker, const Vector& vector) {
      from_sums[vector.index] = delong(worker, vector.subjects, vector.scores[0]);
    }};
    for (const char* route : {"leaf sums", "lane sums"}) {
      std::ranges::fill(from_sums, AucVariance{});
      run_batch(team.leader(), batch, analysis);
      expect(std::memcmp(from_sums.data(), from_table.data(), vectors * sizeof(AucVariance)) == 0,
             route, rows, kind);
      analysis.use_sums = [&](std::size_t index, Counts counts, const PlacementSums& sums) {
        from_sums[index] = delong(counts, sums);
      };
    }

    // The second marker is the first, read backwards.
    Batch pairs = batch;
    pairs.markers = 2;
    pairs.scores[1] = {
        column_of(x, Dtype::kFloat64, -1), {{vectors, -std::ptrdiff_t(8 * rows)}}, {}};
    pairs.scores[1].first.data += 8 * (x.size() - 1);
    std::vector<PairedAucs> paired(vectors);
    Analysis of_pairs{[&](const Worker& worker, const Vector& vector) {
      paired[vector.index] = paired_delong(worker, vector.subjects, vector.scores);
    }};
    run_batch(team.leader(), pairs, of_pairs);
    const auto alone = std::exchange(paired, std::vector<PairedAucs>(vectors));
    of_pairs.use_sums = [&](std::size_t index, Counts counts, const PlacementSums& sums) {
      paired[index] = paired_delong(counts, sums);
    };
    run_batch(team.leader(), pairs, of_pairs);
    expect(std::memcmp(paired.data(), alone.data(), vectors * sizeof(PairedAucs)) == 0,
           "paired lanes", rows, kind);
  }
}

}  // namespace rankroc::tests
