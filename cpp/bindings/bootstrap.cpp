// Resampling and permutation.
#include "bindings/bindings.hpp"
#include "kernel/curve/sectors.hpp"
#include "kernel/resampling/bands.hpp"
#include "kernel/resampling/replicate_summary.hpp"
#include "kernel/resampling/venkatraman.hpp"

namespace rankroc::bindings {
namespace {

using Doubles = py::array_t<double, py::array::c_style>;
using Rows = py::array_t<Row, py::array::c_style>;

// The plan that run_plan() lays out, for a sample and perhaps a second on other rows.
class Study {
 public:
  Study(const py::tuple& sample, const py::tuple& form)
      : input(read_sample(sample)),
        plan_{form[0].cast<std::size_t>(), form[1].cast<bool>(), form[2].cast<std::uint64_t>()} {
    if (plan_.replicates < 2) throw py::value_error("too few resamples");
    if (!form[3].is_none()) streams_ = checked_column(form[3], input.batch.vectors);
    if (!form[4].is_none()) other_ = read_one_vector(form[4]);
    if (form[5].is_none()) return;
    const auto strata = form[5].cast<Rows>();
    strata_.assign(strata.data(), strata.data() + strata.size());
    if (strata_.size() < 2 || strata_[0] != 0 || !std::ranges::is_sorted(strata_))
      throw py::value_error("bad strata");
    plan_.strata = strata_;
    for (const py::handle units : form[6]) {
      const Rows& rows = units_.emplace_back(units.cast<Rows>());
      const std::size_t expected = (units_.size() == 2 && other_ ? *other_ : input).batch.rows;
      if (std::size_t(rows.size()) != expected ||
          *std::max_element(rows.data(), rows.data() + expected) >= strata_.back()) {
        throw py::value_error("bad units");
      }
    }
    if (units_.size() != (other_ ? 2 : input.batch.markers)) throw py::value_error("bad units");
  }

  std::size_t replicates() const { return plan_.replicates; }

  // Calls use(worker, vector, arms, plan) for each usable vector, and skip(vector) for the others.
  template <class Use, class Skip>
  std::size_t run(const Execution& execution, Use use, Skip skip,
                  const Statistic& statistic = {}) const {
    const auto run_vector = [&](const Worker& worker, const Vector& vector) {
      if (!vector.usable) {
        worker.report_done(plan_.replicates);
        return skip(vector);
      }
      Resampling plan = plan_;
      auto number = Key(vector.index);
      if (streams_) read_keys(streams_, vector.index, 1, false, &number);
      plan.seed = child_seed(plan.seed, number);
      TieTable tables[2];
      std::vector<Arm> arms;
      const auto add_arm = [&](const Vector& source, std::size_t marker) {
        const std::size_t k = arms.size();
        tables[k] = table_for(worker, statistic, source.subjects, source.scores[marker], true);
        arms.push_back({&source.subjects, &tables[k], units_.empty() ? nullptr : units_[k].data()});
      };
      for (std::size_t k = 0; k < (other_ ? 1 : input.batch.markers); ++k) add_arm(vector, k);
      if (!other_) return use(worker, vector, arms, plan);
      run_batch(worker, other_->batch,
                {[&](const Worker&, const Vector& second) {
                   if (!second.usable) return skip(vector);
                   add_arm(second, 0);
                   use(worker, vector, arms, plan);
                 },
                 plan.replicates, true});
    };
    return execute(execution, input.batch, {std::ref(run_vector), plan_.replicates, true});
  }

  const Input input;

 private:
  Resampling plan_;
  Column streams_;
  std::optional<Input> other_;
  std::vector<Row> strata_;
  std::vector<Rows> units_;
};

double* filled_with_nan(Doubles& array) {
  std::fill_n(array.mutable_data(), array.size(), NAN);
  return array.mutable_data();
}

// `kept` is None, or an array that receives the replicates of a single vector.
py::tuple resample(const py::tuple& sample, const Execution& execution, const py::tuple& plan_form,
                   const py::tuple& form, double tail, bool bca, const py::object& kept) {
  const Study study(sample, plan_form);
  const Statistic statistic = read_statistic(form);
  const std::size_t count = study.replicates();
  if (!(0 <= tail && tail <= 1)) throw py::value_error("bad tail probability");
  if (!kept.is_none() &&
      (!py::isinstance<Doubles>(kept) || !study.input.shape.empty() || py::len(kept) != count)) {
    throw py::value_error("replicates are kept for one vector, in a float64 array");
  }
  double* kept_data =
      kept.is_none() ? nullptr : py::reinterpret_borrow<Doubles>(kept).mutable_data();
  const Fields fields(study.input, Fields::kSizes + 7);
  const auto use = [&](const Worker& worker, const Vector& vector, std::span<const Arm> arms,
                       const Resampling& plan) {
    double estimates[2] = {NAN, NAN};
    for (std::size_t k = 0; k < arms.size(); ++k) {
      estimates[k] = evaluate(worker, statistic, *arms[k].table);
    }
    const Buffer<double> own(kept_data ? 0 : count);
    const std::span values(kept_data ? kept_data : own.data(), count);
    bootstrap(worker, arms, statistic, plan, values.data());
    const Spread spread =
        spread_of(worker, values,
                  bca ? bca_levels(worker, values, estimates[0],
                                   acceleration(worker, arms[0], statistic, plan), tail)
                      : std::array{tail, 1 - tail});
    fields.set(vector, {estimates[0], estimates[1], difference_of(estimates[0], estimates[1]),
                        spread.standard_deviation, spread.quantiles[0], spread.quantiles[1],
                        double(count - spread.defined)});
  };
  return fields.result(
      study.run(execution, use, [&](const Vector& vector) { fields.set(vector, {}); }, statistic));
}

// The rows of the result are the estimates and the two limits.
py::tuple band(const py::tuple& sample, const Execution& execution, const py::tuple& plan_form,
               const std::vector<double>& fprs, double tail, bool simultaneous) {
  const Study study(sample, plan_form);
  if (!study.input.shape.empty() || !(0 <= tail && tail <= 0.5) ||
      !std::ranges::all_of(fprs, is_rate))
    throw py::value_error("bad band");
  const std::size_t n = fprs.size();
  Doubles result({std::size_t{3}, n});
  double* out = filled_with_nan(result);
  const auto use = [&](const Worker& worker, const Vector&, std::span<const Arm> arms,
                       const Resampling& plan) {
    confidence_band(worker, arms[0], plan, fprs, tail, simultaneous, out, out + n, out + 2 * n);
  };
  return py::make_tuple(result, study.run(execution, use, [](const Vector&) {}));
}

// Each row of the result is a Choice.
py::tuple choices(const py::tuple& sample, const Execution& execution, const py::tuple& plan_form,
                  const py::tuple& form) {
  const Study study(sample, plan_form);
  if (!study.input.shape.empty()) throw py::value_error("expected one vector");
  const Criterion criterion = read_criterion(form);
  Buffer<Choice> found;
  const auto use = [&](const Worker& worker, const Vector&, std::span<const Arm> arms,
                       const Resampling& plan) {
    found = Buffer<Choice>(plan.replicates);
    bootstrap_best(worker, arms[0], plan, criterion, found.data());
  };
  const std::size_t one_class =
      study.run(execution, use, [&](const Vector&) { found = Buffer<Choice>(0); });
  const auto rows = py::ssize_t(found.size());
  return py::make_tuple(adopt<double>(std::move(found), {rows, sizeof(Choice) / sizeof(double)}),
                        one_class);
}

// Returns each arm's ray lengths, and each replicate's sector areas: the first arm's less the
// second's.
py::tuple sectors(const py::tuple& sample, const Execution& execution, const py::tuple& plan_form) {
  const Study study(sample, plan_form);
  if (!study.input.shape.empty()) throw py::value_error("expected one vector");
  Doubles rays({std::size_t{2}, kSectors + 1}), areas({study.replicates(), kSectors});
  double *rays_out = filled_with_nan(rays), *areas_out = areas.mutable_data();
  const auto use = [&](const Worker& worker, const Vector&, std::span<const Arm> arms,
                       const Resampling& plan) {
    for (std::size_t k = 0; k < arms.size(); ++k) {
      arms[k].table->visit([&](auto curve) {
        std::ranges::copy(ray_lengths(curve), rays_out + k * (kSectors + 1));
      });
    }
    Resampler(worker, arms, plan, Detail::kCorners)
        .each(worker, [&](const Worker&, std::size_t r, const auto& curves, const double*) {
          std::fill_n(areas_out + r * kSectors, kSectors, 0);
          for (std::size_t k = 0; k < arms.size(); ++k)
            add_sector_areas(curves[k], k ? -1 : 1, areas_out + r * kSectors);
        });
  };
  const std::size_t one_class = study.run(execution, use, [&](const Vector&) {
    std::fill_n(areas_out, study.replicates() * kSectors, NAN);
  });
  return py::make_tuple(py::make_tuple(rays, areas), one_class);
}

py::tuple venkatraman(const py::tuple& sample, const Execution& execution,
                      const py::tuple& plan_form) {
  const Study study(sample, plan_form);
  const Fields fields(study.input, Fields::kSizes + 4);
  const auto use = [&](const Worker& worker, const Vector& vector, std::span<const Arm> arms,
                       const Resampling& plan) {
    if (arms.size() != 2) throw std::invalid_argument("a permutation test needs two markers");
    const auto test =
        arms[0].subjects == arms[1].subjects ? venkatraman_paired : venkatraman_unpaired;
    const Permuted found = test(worker, arms, plan.replicates, plan.seed);
    fields.set(vector,
               {area_under(worker, arms[0].table->counts()),
                area_under(worker, arms[1].table->counts()), found.statistic, found.pvalue});
  };
  return fields.result(
      study.run(execution, use, [&](const Vector& vector) { fields.set(vector, {}); }));
}

}  // namespace

void bind_bootstrap(py::module_& module) {
  module.def("bootstrap", &resample);
  module.def("band", &band);
  module.def("choices", &choices);
  module.def("sectors", &sectors);
  module.def("venkatraman", &venkatraman);
}

}  // namespace rankroc::bindings
