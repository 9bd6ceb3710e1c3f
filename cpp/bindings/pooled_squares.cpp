// The variances of estimates from predicted probabilities, under a design or censoring.
#include "bindings/pooled_squares.hpp"

#include <cstring>

#include "kernel/risk/calibration_squares.hpp"
#include "kernel/risk/call_squares.hpp"
#include "kernel/risk/spread_squares.hpp"
#include "kernel/survival/time_order.hpp"

namespace rankroc::bindings {
namespace {

const FieldNames kUnitCounts{"units", "positive_units", "negative_units", "strata"};
// The members of CalibrationSquares before its matrix.
const FieldNames kCalibrationSquares{"mean_risk",     "centre", "information", "shift",
                                     "intercept",     "ratio",  "prevalence",  "brier",
                                     "spiegelhalter", "level",  "slope",       "level_and_slope"};
constexpr std::size_t kMatrix = kMostKnots * kMostKnots;

void require(bool holds, const char* message) {
  if (!holds) throw py::value_error(message);
}

template <class T>
std::optional<T> optional_of(py::handle object) {
  return object.is_none() ? std::nullopt : std::optional<T>(object.cast<T>());
}

// The vectors of a rankroc._kernel.pooled.Block, whose values have the shape (vectors, rows).
template <class Value>
class Block {
 public:
  using Values = py::array_t<Value, py::array::c_style>;

  Block(const py::tuple& block, const Values& values)
      : values_(values.data()),
        vectors_(std::size_t(values.shape(0))),
        n_(std::size_t(values.shape(1))),
        positive_(block[0].cast<Flags>()),
        weights_(optional_of<Doubles>(block[1])),
        frequencies_(block[2].cast<bool>()),
        units_(block[4].cast<std::size_t>(), optional_of<Rows>(block[5])),
        timeline_(block[6].cast<const Timeline*>()),
        reach_(block[7].cast<std::size_t>()),
        counted_(optional_of<Doubles>(block[8])) {
    require(values.ndim() == 2 && n_ > 0 && n_ <= kMaxRows, "expected vectors of some rows");
    require(fits(positive_) && (!weights_ || fits(*weights_)), "expected a value for each row");
    if (const auto clusters = optional_of<Rows>(block[3])) {
      require(std::size_t(clusters->size()) == n_, "expected a cluster for each row");
      clusters_ = checked_codes(*clusters, units_.units.count);
    } else {
      require(units_.units.count == n_, "expected a unit for each row");
    }
    if (!timeline_) return;
    require(timeline_->size() == n_ && reach_ <= timeline_->times, "expected a time for each row");
    require(weights_ && (!counted_ || std::size_t(counted_->size()) == n_), "expected weights");
  }

  std::size_t vectors() const { return vectors_; }

  // Returns a row for each vector: its UnitCounts, then the `count` numbers that
  // write(worker, vector, rows, numbers) gives. All are NaN if it has no outcome.
  template <class Write>
  Doubles table(const Execution& execution, std::size_t count, Write write) const {
    const std::size_t width = kUnitCounts.size() + count;
    Doubles result({vectors_, width});
    const auto of_vector = [&, out = result.mutable_data()](std::size_t k, const Worker& worker) {
      const PooledRows rows = rows_of(worker, k);
      double* own = out + k * width;
      if (!rows.has_outcomes()) return void(std::fill_n(own, width, NAN));
      const auto [all, by_class, strata] = rows.counts();
      for (const double value : {all, by_class.of[kPositive], by_class.of[kNegative], strata})
        *own++ = value;
      write(worker, k, rows, own);
    };
    execute(execution, double(vectors_ * n_) * double(1 + count / 16), 1,
            [&](const Worker& worker) {
              vectors_ == 1 ? of_vector(0, worker) : worker.each(vectors_, of_vector);
            });
    return result;
  }

 private:
  using Flags = py::array_t<bool, py::array::c_style>;

  // Whether all vectors share it, or each has its own.
  bool fits(const py::array& array) const {
    return std::size_t(array.size()) == n_ || std::size_t(array.size()) == vectors_ * n_;
  }

  PooledRows rows_of(const Worker& worker, std::size_t k) const {
    const auto own = [&](const auto& array) {
      return array.data() + (std::size_t(array.size()) == n_ ? 0 : k * n_);
    };
    const PooledInput input{n_,           own(positive_),   weights_ ? own(*weights_) : nullptr,
                            frequencies_, clusters_.data(), units_.units};
    const double* counted = counted_ ? counted_->data() : nullptr;
    return {worker, input, values_ + k * n_,
            timeline_ ? time_order(worker, *timeline_, counted, reach_) : TimeOrder{}};
  }

  const Value* values_;
  std::size_t vectors_, n_;
  Flags positive_;
  std::optional<Doubles> weights_;
  bool frequencies_;
  Buffer<Row> clusters_;
  CheckedUnits units_;
  const Timeline* timeline_;
  std::size_t reach_;
  std::optional<Doubles> counted_;
};

// For one vector of tie groups. `amounts` are the negatives and positives in each of `counts` of
// those groups, and then in all.
Doubles squares_of_calls(const Execution& execution, const py::tuple& given, const Rows& groups,
                         const Rows& counts, const Doubles& amounts, bool of_rates) {
  const Block<Row> block(given, groups);
  const auto size = std::size_t(counts.size());
  require(block.vectors() == 1 && std::size_t(amounts.size()) == 2 * (size + 1),
          "expected one vector, and two amounts at each threshold");
  const auto* called = reinterpret_cast<const Weights*>(amounts.data());
  const CallSeries series{{counts.data(), size}, called, called[size]};
  return block.table(execution, kCallSquares * size,
                     [&](const Worker& worker, std::size_t, const PooledRows& rows, double* out) {
                       call_squares(worker, rows, series, of_rates, out);
                     });
}

// Each vector has a row of `estimates`, with the first seven members of CalibrationEstimates, and
// of `bins`, with RiskBins. Any `splines` have their knots, coefficients and inverse information.
// Gives the CalibrationSquares, and then a number for each bin.
Doubles squares_of_calibration(const Execution& execution, const py::tuple& given,
                               const Doubles& risks, const Doubles& estimates, const Doubles& bins,
                               const std::optional<Doubles>& splines) {
  constexpr std::size_t kEstimates = 7, kSpline = 2 * kMostKnots + kMatrix;
  constexpr std::size_t kFields = sizeof(CalibrationSquares) / sizeof(double);
  const Block<double> block(given, risks);
  const std::size_t vectors = block.vectors(), n_bins = std::size_t(bins.shape(1));
  require(std::size_t(estimates.size()) == vectors * kEstimates &&
              std::size_t(bins.nbytes()) == vectors * n_bins * sizeof(RiskBin) &&
              (!splines || std::size_t(splines->size()) == vectors * kSpline),
          "expected a whole fit for each vector");
  const auto* all_bins = reinterpret_cast<const RiskBin*>(bins.data());
  const auto write = [&](const Worker& worker, std::size_t k, const PooledRows& rows, double* out) {
    const double* x = estimates.data() + k * kEstimates;
    CalibrationEstimates fit{
        x[0], x[1], x[2], x[3], x[4], x[5], x[6], {all_bins + k * n_bins, n_bins}, {}};
    if (splines) {
      const double* own = splines->data() + k * kSpline;
      std::copy_n(own, kMostKnots, fit.spline.knots);
      fit.coefficients = own + kMostKnots;
      fit.inverse_information = own + 2 * kMostKnots;
    }
    const CalibrationSquares squares = calibration_squares(worker, rows, fit, out + kFields);
    std::memcpy(out, &squares, sizeof squares);
  };
  return block.table(execution, kFields + n_bins, write);
}

// Gives the SpreadSquares.
Doubles squares_of_spread(const Execution& execution, const py::tuple& given,
                          const Doubles& risks) {
  const auto write = [](const Worker& worker, std::size_t, const PooledRows& rows, double* out) {
    const SpreadSquares squares = spread_squares(worker, rows);
    std::memcpy(out, &squares, sizeof squares);
  };
  return Block<double>(given, risks)
      .table(execution, sizeof(SpreadSquares) / sizeof(double), write);
}

}  // namespace

void bind_pooled_squares(py::module_& module) {
  export_fields(module, "UnitCounts", kUnitCounts);
  export_fields(module, "CalibrationSquares", kCalibrationSquares);
  module.def("call_squares", &squares_of_calls);
  module.def("calibration_squares", &squares_of_calibration);
  module.def("spread_squares", &squares_of_spread);
}

}  // namespace rankroc::bindings
