// Concordance with an ordered outcome. A sample's positives are the events by the horizon, and the
// number that each function returns beside its result is that of the vectors with no pair.
#include "bindings/concordance.hpp"

#include <cmath>

#include "kernel/design/unit_totals.hpp"
#include "kernel/survival/pair_sizes.hpp"

namespace rankroc::bindings {
namespace {

const FieldNames kMoments =
    sizes_and({"effective_positives", "effective_negatives", "n_units", "n_strata", "estimate_a",
               "squares_a", "estimate_b", "squares_b", "squares_of_gaps"});
constexpr std::size_t kCautiousFields = 7;
constexpr std::size_t kCountingPasses = 3;  // Work that takes more has influences.

// One vector that can be counted.
struct Pairs {
  const Worker& worker;
  const Vector& vector;
  const PairPlan& plan;
  const PairWeights& weights;

  PlacedRanks ranks(std::size_t marker) const {
    return rank_places(worker, plan.timeline, vector.subjects, vector.scores[marker]);
  }
  PairInfluences influences(std::size_t marker) const {
    return pair_influences(worker, plan, weights, ranks(marker));
  }
  const double* frequencies() const {
    return vector.subjects.frequencies ? vector.subjects.weights.data() : nullptr;
  }
  Weights sizes(const PairInfluences& influences) const {
    return role_sizes(worker, plan.timeline, influences.shares, frequencies());
  }
};

// Calls count(pairs), which says whether there were any, or else skip(vector).
template <class Count, class Skip>
std::size_t each_vector(const Execution& execution, const Batch& batch, const Timeline& timeline,
                        bool uno, std::size_t passes, Count count, Skip skip) {
  if (timeline.size() != batch.rows) throw py::value_error("expected a time for each row");
  std::atomic<std::size_t> without_pairs = 0;
  const bool shared = std::ranges::all_of(batch.subjects, &BatchArgument::shared);
  const auto work = [&](const Worker& leader) {
    const PairPlan plan(leader, timeline, uno);
    std::mutex mutex;
    std::optional<PairWeights> of_complete;  // For all vectors that lack nothing.
    const auto run = [&](const Worker& worker, const Vector& vector) {
      const Subjects& subjects = vector.subjects;
      if (subjects.missing && batch.nan_policy == NanPolicy::kPropagate) return skip(vector);
      std::optional<PairWeights> own;
      auto& weights = shared && !subjects.missing ? of_complete : own;
      {
        std::unique_lock lock(mutex, std::defer_lock);
        if (&weights != &own) lock.lock();
        if (!weights) {
          weights.emplace(worker, plan, subjects.classes.data(), subjects.weights.data(), uno,
                          passes > kCountingPasses);
        }
      }
      if (subjects.used() && count(Pairs{worker, vector, plan, *weights})) return;
      ++without_pairs;
      skip(vector);
    };
    run_batch(leader, batch, {std::ref(run), passes});
  };
  execute(execution, estimated_cost(batch, passes), double(batch.vectors), std::ref(work));
  return without_pairs;
}

py::tuple estimates(const py::tuple& sample, const Execution& execution, const Timeline& timeline,
                    bool uno) {
  const Input input = read_sample(sample);
  const Fields fields(input, 1);
  const auto count = [&](const Pairs& pairs) {
    const double value =
        concordance(pairs.worker, pairs.plan, pairs.weights, pairs.ranks(0)).estimate;
    fields.set(pairs.vector.index, 0, value);
    return !std::isnan(value);
  };
  const auto skip = [&](const Vector& vector) { fields.set(vector.index, 0, NAN); };
  return fields.result(
      each_vector(execution, input.batch, timeline, uno, kCountingPasses, count, skip));
}

// The result is (the sizes, the estimate and the three sums, those sums as exact counts).
py::tuple sums(const py::tuple& sample, const Execution& execution, const Timeline& timeline,
               bool uno) {
  const Input input = read_sample(sample);
  const Fields fields(input, 7);
  std::vector<py::ssize_t> shape = input.shape;
  shape.push_back(3);
  py::array_t<std::int64_t> counts(shape);
  std::int64_t* out = counts.mutable_data();
  std::fill_n(out, counts.size(), 0);
  const auto count = [&](const Pairs& pairs) {
    const auto [estimate, weights, exact] =
        concordance(pairs.worker, pairs.plan, pairs.weights, pairs.ranks(0));
    fields.set(pairs.vector, {estimate, weights.concordant, weights.discordant, weights.tied});
    std::int64_t* own = out + 3 * pairs.vector.index;
    for (auto sum : {exact.concordant, exact.discordant, exact.tied}) *own++ = std::int64_t(sum);
    return !std::isnan(estimate);
  };
  const auto skip = [&](const Vector& vector) { fields.set(vector, {NAN, 0, 0, 0}); };
  const std::size_t none =
      each_vector(execution, input.batch, timeline, uno, kCountingPasses, count, skip);
  return py::make_tuple(py::make_tuple(fields.values(), counts), none);
}

Buffer<Row> units_of_rows(const std::optional<Rows>& of_row, std::size_t count, std::size_t rows) {
  if (!of_row) return {};
  if (std::size_t(of_row->size()) != rows) throw py::value_error("expected a unit for each row");
  return checked_codes(*of_row, count);
}

// The squares are those of the rows' influences, or of the units' as in UnitSquares.
py::tuple moments(const py::tuple& sample, const Execution& execution, const Timeline& timeline,
                  bool uno, const std::optional<Rows>& of_row, std::size_t n_units,
                  const std::optional<Rows>& strata) {
  const Input input = read_sample(sample);
  const CheckedUnits checked(n_units, strata);
  const Buffer<Row> unit_of_row = units_of_rows(of_row, n_units, input.batch.rows);
  const Fields fields(input, kMoments.size());
  const auto count = [&](const Pairs& pairs) {
    const Subjects& subjects = pairs.vector.subjects;
    const auto squares_of = [&](const double* values) -> UnitSquares {
      if (unit_of_row.data()) {
        return unit_squares(pairs.worker, {&subjects, unit_of_row.data()}, checked.units, values);
      }
      const auto square = [=](std::size_t row) { return values[row] * values[row]; };
      const double* times = pairs.frequencies();
      if (!times) return {sum_terms(pairs.worker, subjects.size(), square)};
      return {sum_terms(pairs.worker, subjects.size(), [=](std::size_t row) {
        return times[row] > 0 ? square(row) / times[row] : 0;
      })};
    };
    PairInfluences a = pairs.influences(0);
    if (std::isnan(a.concordance.estimate)) return false;
    const Weights sizes = pairs.sizes(a);
    a.shares = {};
    const UnitSquares of_a = squares_of(a.of_row.data());
    double estimate_b = NAN, squares_b = NAN, squares_of_gaps = NAN;
    if (input.batch.markers == 2) {
      const PairInfluences b = pairs.influences(1);
      estimate_b = b.concordance.estimate, squares_b = squares_of(b.of_row.data()).squares;
      pairs.worker.in_order(subjects.size(),
                            [&](std::size_t row) { a.of_row[row] -= b.of_row[row]; });
      squares_of_gaps = squares_of(a.of_row.data()).squares;
    }
    fields.set(pairs.vector,
               {sizes.of[kPositive], sizes.of[kNegative], double(of_a.units), double(of_a.strata),
                a.concordance.estimate, of_a.squares, estimate_b, squares_b, squares_of_gaps});
    return true;
  };
  const auto skip = [&](const Vector& vector) { fields.set(vector, {}); };
  return fields.result(each_vector(execution, input.batch, timeline, uno, 8, count, skip));
}

// The result is (the fields of kMoments, without squares, and the influences of some rows).
py::tuple influences(const py::tuple& sample, const Execution& execution, const Timeline& timeline,
                     bool uno, const Rows& wanted) {
  const Input input = read_sample(sample);
  const Buffer<Row> rows = checked_codes(wanted, input.batch.rows);
  std::vector<py::ssize_t> shape = input.shape;
  shape.push_back(py::ssize_t(rows.size()));
  Doubles matrix(shape);
  double* out = matrix.mutable_data();
  const Fields fields(input, kMoments.size());
  const auto count = [&](const Pairs& pairs) {
    const PairInfluences own = pairs.influences(0);
    if (std::isnan(own.concordance.estimate)) return false;
    const Weights sizes = pairs.sizes(own);
    fields.set(pairs.vector,
               {sizes.of[kPositive], sizes.of[kNegative], 0, 0, own.concordance.estimate});
    double* values = out + pairs.vector.index * rows.size();
    pairs.worker.in_order(rows.size(), [&](std::size_t j) { values[j] = own.of_row[rows[j]]; });
    return true;
  };
  const auto skip = [&](const Vector& vector) {
    std::fill_n(out + vector.index * rows.size(), rows.size(), NAN);
    fields.set(vector, {});
  };
  const std::size_t none = each_vector(execution, input.batch, timeline, uno, 8, count, skip);
  return py::make_tuple(py::make_tuple(fields.values(), matrix), none);
}

// The fields of CautiousFields, with the two roles for the classes.
py::tuple cautious(const py::tuple& sample, const Execution& execution, const Timeline& timeline,
                   bool uno, const std::optional<Rows>& of_row, std::size_t n_units) {
  const Input input = read_sample(sample);
  const Buffer<Row> unit_of_row = units_of_rows(of_row, n_units, input.batch.rows);
  const Fields fields(input, kCautiousFields);
  const auto count = [&](const Pairs& pairs) {
    const Cohort cohort{&pairs.vector.subjects, unit_of_row.data()};
    const auto roles =
        cautious_roles(pairs.worker, pairs.plan, pairs.weights, cohort, of_row ? n_units : 0);
    if (!roles) return false;
    const auto [heavy, kish] = roles->sizes;
    fields.set(pairs.vector,
               {heavy.of[kPositive], heavy.of[kNegative], kish.of[kPositive], kish.of[kNegative]});
    fields.set(pairs.vector.index, 0, roles->unweighted.of[kPositive]);
    fields.set(pairs.vector.index, 1, roles->unweighted.of[kNegative]);
    return true;
  };
  const auto skip = [&](const Vector& vector) { fields.set(vector, {}); };
  return fields.result(each_vector(execution, input.batch, timeline, uno, 6, count, skip));
}

Timeline in_groups(const Execution& execution, const Timeline& timeline, const Rows& groups) {
  if (std::size_t(groups.size()) != timeline.size())
    throw py::value_error("expected a group for each row");
  const Buffer<Row> group_of_row = checked_codes(groups, kMaxRows);
  Timeline grouped;
  execute(execution, 15.0 * double(timeline.size()), 1, [&](const Worker& worker) {
    grouped = by_group(worker.limited_to(timeline.size() / (kPassRows / 4)), timeline,
                       group_of_row.data());
  });
  return grouped;
}

}  // namespace

void bind_concordance(py::module_& module) {
  module.def("concordance", &estimates);
  module.def("pair_sums", &sums);
  module.def("concordance_moments", &moments);
  module.def("concordance_influences", &influences);
  module.def("cautious_roles", &cautious);
  module.def("timeline_by_group", &in_groups);
  export_fields(module, "ConcordanceFields", kMoments);
}

}  // namespace rankroc::bindings
