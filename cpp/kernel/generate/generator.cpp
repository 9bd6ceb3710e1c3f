#include "kernel/generate/generator.hpp"

#include <cmath>
#include <cstring>

#include "kernel/generate/sequence.hpp"
#include "kernel/infra/buffer.hpp"

namespace rankroc {
namespace {

// A thread takes about this many scores at a time.
constexpr std::size_t kTaskScores = 64 * kSegment;
// One segment of thousands of correlated markers takes seconds.
constexpr std::size_t kMarkersPerCheck = 64;
// weighted_sum() goes past the end of a segment.
constexpr std::size_t kNoiseStride = kSegment + kSumsPerStep;

// What a random sequence is for.
enum class Purpose { kClasses, kRows, kClusters };

// Some places of one segment.
struct Places {
  std::uint64_t first;
  std::size_t count;
};

// One thread's scratch space, and the steps from random numbers to scores.
class SegmentWriter {
 public:
  SegmentWriter(const Generator& generator, const StudyLayout& layout, std::uint64_t seed)
      : generator_(generator),
        layout_(layout),
        seed_(seed),
        markers_(generator.markers.size()),
        correlated_(!generator.markers[0].loadings.empty()),
        clustered_(generator.cluster_share > 0),
        normals_per_score_(generator.family == Family::kNormal ? 1
                           : generator.family == Family::kExponential && (correlated_ || clustered_)
                               ? 2
                               : 0),
        noise_(kNoiseStride * (correlated_ ? markers_ * normals_per_score_ + 2 : 2)),
        by_cluster_(layout.clusters ? 2 * kSegment : 0),
        clusters_(layout.clusters ? kSegment : 0),
        classes_(2 * kSegment) {
    if (layout.classes && layout.rows < kSegment) repeat_classes(0, layout.rows + kSegment);
  }

  // Marker k's scores go to scores + k * stride.
  void write(const Worker& worker, Places places, double* scores, std::size_t stride,
             Class* drawn_classes) {
    if (layout_.clusters) number_clusters(places);
    const Class* classes = layout_.classes ? fixed_classes(places) : draw_classes(places);
    if (!layout_.classes) std::memcpy(drawn_classes, classes, places.count);
    if (generator_.family == Family::kPilot) {
      copy_from_pilot(places, classes, scores, stride);
    } else {
      for (std::size_t k = 0; k < markers_; ++k) {
        if (k % kMarkersPerCheck == kMarkersPerCheck - 1) worker.check();
        const MarkerModel& marker = generator_.markers[k];
        routines().move_positives(noise(places, k), classes, marker.shift, marker.scale,
                                  places.count, scores + k * stride);
      }
    }
    for (std::size_t k = 0; k < markers_; ++k) {
      const std::vector<double>& cuts = generator_.markers[k].cuts;
      if (cuts.empty()) continue;
      if (k % kMarkersPerCheck == kMarkersPerCheck - 1) worker.check();
      routines().rate(cuts.data(), cuts.size(), places.count, scores + k * stride);
    }
  }

 private:
  Sequence sequence(Variate kind, Purpose purpose, std::size_t index = 0) const {
    return {kind, child_seed(child_seed(seed_, std::uint64_t(purpose)), index)};
  }

  double* noise_slot(std::size_t slot) const { return noise_.data() + slot * kNoiseStride; }

  // Calls body(done, row, count) for the part of each study among n places that start at `row`.
  template <class Body>
  void each_study(std::size_t row, std::size_t n, Body body) const {
    for (std::size_t done = 0, count; done < n; done += count, row = 0) {
      count = std::min(n - done, layout_.rows - row);
      body(done, row, count);
    }
  }

  const Class* repeat_classes(std::size_t first_row, std::size_t n) {
    each_study(first_row, n, [&](std::size_t done, std::size_t row, std::size_t count) {
      std::memcpy(classes_.data() + done, layout_.classes + row, count);
    });
    return classes_.data();
  }

  const Class* fixed_classes(Places places) {
    const std::size_t row = places.first % layout_.rows;
    return layout_.rows < kSegment ? classes_.data() + row : repeat_classes(row, places.count);
  }

  const Class* draw_classes(Places places) {
    const Sequence uniforms = sequence(Variate::kUniform, Purpose::kClasses);
    const double prevalence = layout_.prevalence;
    Class* classes = classes_.data();
    if (layout_.class_by_cluster) {
      const double* drawn = read_by_cluster(uniforms, places);
      const Row* clusters = clusters_.data();
      for (std::size_t i = 0; i < places.count; ++i) classes[i] = drawn[clusters[i]] < prevalence;
    } else {
      const double* drawn = uniforms.read(places.first, places.count, noise_slot(0));
      for (std::size_t i = 0; i < places.count; ++i) classes[i] = drawn[i] < prevalence;
    }
    return classes;
  }

  // The clusters of all studies are laid end to end too. Notes the first that these places touch,
  // and counts the others from it.
  void number_clusters(Places places) {
    const Row* given = layout_.clusters;
    const std::size_t first_row = places.first % layout_.rows;
    const Row per_study = given[layout_.rows - 1] + 1;
    first_cluster_ = places.first / layout_.rows * per_study + given[first_row];
    Row offset = -given[first_row];
    each_study(first_row, places.count, [&](std::size_t done, std::size_t row, std::size_t count) {
      std::transform(given + row, given + row + count, clusters_.data() + done,
                     [offset](Row cluster) { return cluster + offset; });
      offset += per_study;
    });
  }

  const double* read_by_cluster(const Sequence& values, Places places) const {
    return values.read(first_cluster_, clusters_[places.count - 1] + 1, by_cluster_.data());
  }

  // Standard normal values, correlated within clusters but independent for each `index`.
  double* normals(Places places, std::size_t index, double* scratch) const {
    double* values =
        sequence(Variate::kNormal, Purpose::kRows, index).read(places.first, places.count, scratch);
    if (!clustered_) return values;
    const double* effects =
        read_by_cluster(sequence(Variate::kNormal, Purpose::kClusters, index), places);
    const double common = std::sqrt(generator_.cluster_share),
                 own = std::sqrt(1 - generator_.cluster_share);
    const Row* clusters = clusters_.data();
    for (std::size_t i = 0; i < places.count; ++i)
      values[i] = own * values[i] + common * effects[clusters[i]];
    return values;
  }

  // The first or second `set` of normal values for marker k. The markers come in order, and slots
  // from 2 on keep the independent values of those so far.
  double* correlated_normals(Places places, std::size_t k, std::size_t set) const {
    if (!correlated_) return normals(places, 2 * k + set, noise_slot(set));
    const std::size_t first_slot = 2 + set * markers_;
    normals(places, 2 * k + set, noise_slot(first_slot + k));
    routines().weighted_sum(noise_slot(first_slot) + places.first % kSegment, kNoiseStride,
                            generator_.markers[k].loadings.data(), k + 1, places.count,
                            noise_slot(set));
    return noise_slot(set);
  }

  // What marker k's scores would be if all rows were negative.
  const double* noise(Places places, std::size_t k) const {
    if (normals_per_score_ == 0) {
      return sequence(Variate::kExponential, Purpose::kRows, 2 * k)
          .read(places.first, places.count, noise_slot(0));
    }
    double* x = correlated_normals(places, k, 0);
    if (normals_per_score_ == 1) return x;
    // Half the sum of two squared normals is exponential, with the square of their correlation.
    const double* y = correlated_normals(places, k, 1);
    for (std::size_t i = 0; i < places.count; ++i) x[i] = (x[i] * x[i] + y[i] * y[i]) / 2;
    return x;
  }

  void copy_from_pilot(Places places, const Class* classes, double* scores, std::size_t stride) {
    const double* uniforms =
        sequence(Variate::kUniform, Purpose::kRows).read(places.first, places.count, noise_slot(0));
    Row rows[kSegment];
    for (std::size_t i = 0; i < places.count; ++i)
      rows[i] = generator_.pilot.of[classes[i]].pick(uniforms[i]);
    for (std::size_t k = 0; k < markers_; ++k) {
      const double* given = generator_.markers[k].pilot_scores.data();
      for (std::size_t i = 0; i < places.count; ++i) scores[k * stride + i] = given[rows[i]];
    }
  }

  const Generator& generator_;
  const StudyLayout& layout_;
  std::uint64_t seed_;
  std::size_t markers_;
  bool correlated_, clustered_;
  std::size_t normals_per_score_;
  Buffer<double> noise_, by_cluster_;
  Buffer<Row> clusters_;
  Buffer<Class> classes_;
  std::uint64_t first_cluster_ = 0;
};

}  // namespace

void generate(const Worker& worker, const Generator& generator, const StudyLayout& layout,
              StudyRange studies, double* scores, Class* classes) {
  const std::size_t places = studies.count * layout.rows;
  if (places == 0) return;
  const std::uint64_t first = studies.first * layout.rows, stop = first + places;
  const std::size_t segments = (stop - 1) / kSegment - first / kSegment + 1;
  const std::size_t per_task =
      std::max<std::size_t>(1, kTaskScores / kSegment / generator.markers.size());
  worker.each_range(
      segments, per_task, [&](std::size_t skipped, std::size_t count, const Worker& task) {
        SegmentWriter writer(generator, layout, studies.seed);
        for (std::size_t k = 0; k < count; ++k) {
          const std::uint64_t segment_start = (first / kSegment + skipped + k) * kSegment;
          const std::uint64_t start = std::max(first, segment_start);
          const std::size_t done = start - first;
          writer.write(task, {start, std::size_t(std::min(stop, segment_start + kSegment) - start)},
                       scores + done, places, classes ? classes + done : nullptr);
        }
      });
}

}  // namespace rankroc
