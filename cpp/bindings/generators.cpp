// Simulated studies.
#include "bindings/bindings.hpp"
#include "kernel/generate/generator.hpp"
#include "kernel/simd/dispatch.hpp"

namespace rankroc::bindings {
namespace {

using Table = std::vector<std::vector<double>>;
using Labels = py::array_t<bool, py::array::c_style>;

// What a score costs, in nanoseconds.
constexpr double kScoreCost = 0.5;

void require(bool condition, const char* message) {
  if (!condition) throw py::value_error(message);
}

// `loadings` is empty, or has a row for each marker.
Generator parametric(Family family, const std::vector<double>& shifts,
                     const std::vector<double>& scales, const Table& loadings) {
  require(!shifts.empty() && scales.size() == shifts.size(), "bad markers");
  require(loadings.empty() || loadings.size() == shifts.size(), "bad loadings");
  Generator generator;
  generator.family = family;
  for (std::size_t k = 0; k < shifts.size(); ++k) {
    MarkerModel& marker = generator.markers.emplace_back();
    marker.shift = shifts[k];
    marker.scale = scales[k];
    if (loadings.empty()) continue;
    require(loadings[k].size() == k + 1, "bad loadings");
    marker.loadings = loadings[k];
  }
  return generator;
}

Generator normal(const std::vector<double>& means, const std::vector<double>& deviations,
                 const Table& loadings) {
  return parametric(Family::kNormal, means, deviations, loadings);
}

Generator exponential(const std::vector<double>& means, const Table& loadings) {
  return parametric(Family::kExponential, std::vector<double>(means.size()), means, loadings);
}

// The scores are by marker and row, with the negatives first.
Generator pilot(const Doubles& scores, const Doubles& weights, std::size_t n_negatives) {
  const std::size_t rows = weights.size();
  require(scores.ndim() == 2 && scores.shape(0) > 0 && std::size_t(scores.shape(1)) == rows &&
              0 < n_negatives && n_negatives < rows && rows <= kMaxRows,
          "bad pilot");
  Generator generator;
  generator.family = Family::kPilot;
  for (py::ssize_t k = 0; k < scores.shape(0); ++k)
    generator.markers.emplace_back().pilot_scores.assign(scores.data(k), scores.data(k) + rows);
  const std::span<const double> all(weights.data(), rows);
  generator.pilot.of[kNegative] = {0, all.first(n_negatives)};
  generator.pilot.of[kPositive] = {Row(n_negatives), all.subspan(n_negatives)};
  return generator;
}

Generator rated(Generator generator, const Table& cuts) {
  require(cuts.size() == generator.markers.size(), "bad cuts");
  for (std::size_t k = 0; k < cuts.size(); ++k) generator.markers[k].cuts = cuts[k];
  return generator;
}

Generator clustered(Generator generator, double correlation) {
  require(is_rate(correlation) && generator.family != Family::kPilot, "bad clusters");
  generator.cluster_share =
      generator.family == Family::kExponential ? std::sqrt(correlation) : correlation;
  return generator;
}

Buffer<Row> checked_clusters(const Rows& given, std::size_t rows) {
  require(std::size_t(given.size()) == rows, "bad clusters");
  Buffer<Row> clusters = checked_codes(given, rows);
  bool consecutive = clusters[0] == 0;
  for (std::size_t i = 1; i < rows; ++i) consecutive &= clusters[i] - clusters[i - 1] <= 1;
  require(consecutive, "bad clusters");
  return clusters;
}

// Returns the labels, which are drawn if none are given, and the scores.
py::tuple draw(const Generator& generator, const Execution& execution, std::size_t rows,
               const std::optional<Labels>& labels, double prevalence,
               const std::optional<Rows>& clusters, bool class_by_cluster, std::uint64_t seed,
               std::uint64_t first, std::size_t count) {
  const std::size_t markers = generator.markers.size();
  require(0 < rows && rows <= kMaxRows && (double(first) + double(count)) * double(rows) < 0x1p63,
          "bad sizes");
  require(clusters || !(class_by_cluster || generator.cluster_share > 0), "bad clusters");
  require(!labels || std::size_t(labels->size()) == rows, "bad labels");
  const double size = double(markers) * double(count) * double(rows);
  if (size > 0x1p59) throw std::bad_alloc();

  Buffer<Class> given_classes(labels ? rows : 0), classes(labels ? 0 : count * rows);
  if (labels) routines().classify_bools(labels->data(), rows, given_classes.data());
  const Buffer<Row> codes = clusters ? checked_clusters(*clusters, rows) : Buffer<Row>();
  const StudyLayout layout{rows, labels ? given_classes.data() : nullptr, prevalence, codes.data(),
                           class_by_cluster};
  Buffer<double> scores(markers * count * rows);
  const auto work = [&](const Worker& worker) {
    generate(worker, generator, layout, {seed, first, count}, scores.data(),
             labels ? nullptr : classes.data());
  };
  execute(execution, kScoreCost * size, 1, std::ref(work));
  const auto studies = py::ssize_t(count), length = py::ssize_t(rows);
  return py::make_tuple(
      labels ? py::array(*labels) : adopt<bool>(std::move(classes), {studies, length}),
      adopt<double>(std::move(scores), {py::ssize_t(markers), studies, length}));
}

}  // namespace

void bind_generators(py::module_& module) {
  using py::arg;
  py::class_<Generator>(module, "Generator", plain_metaclass())
      .def_static("normal", &normal, arg("means"), arg("deviations"), arg("loadings"))
      .def_static("exponential", &exponential, arg("means"), arg("loadings"))
      .def_static("pilot", &pilot, arg("scores"), arg("weights"), arg("n_negatives"))
      .def("rated", &rated, arg("cuts"))
      .def("clustered", &clustered, arg("correlation"))
      .def("draw", &draw);
}

}  // namespace rankroc::bindings
