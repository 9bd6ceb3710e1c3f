// Single points of a curve that is already made, or of each vector's curve.
#include "bindings/bindings.hpp"
#include "kernel/curve/operating_points.hpp"

namespace rankroc::bindings {
namespace {

// Calls body with the curve in an array that tie_table() returned.
template <class Body>
auto with_curve(const py::array& points, Body body) {
  const auto view = [&]<class Amount>(Amount) {
    if (!py::isinstance<py::array_t<Amount, py::array::c_style>>(points) || points.ndim() != 2 ||
        points.shape(0) < 2 || points.shape(1) != 2) {
      throw py::value_error("expected the points of a curve");
    }
    return body(Curve<Amount>(static_cast<const ByClass<Amount>*>(points.data()), points.shape(0)));
  };
  return points.dtype().kind() == 'f' ? view(double{}) : view(std::uint32_t{});
}

const FieldNames kPointsAt{"other_rate", "attained", "exact"};

// Returns those fields for each rate.
auto points_at(const py::array& points, bool along_positives, const std::vector<double>& rates) {
  if (!std::ranges::all_of(rates, is_rate)) throw py::value_error("bad rate");
  const KeepSubnormals exact;
  return with_curve(points, [&](auto curve) {
    std::vector<std::tuple<double, std::size_t, bool>> result;
    for (const double rate : rates) {
      const PointAtRate point = point_at(curve, along_positives, rate);
      result.emplace_back(point.other_rate, point.attained, point.exact);
    }
    return result;
  });
}

const FieldNames kRatesAt{"other_rate", "own_relief", "other_relief"};

// `rates` has a row for each vector. The result has each field of kRatesAt in that shape.
py::tuple rates_at(const py::tuple& sample, const Execution& execution, bool along_positives,
                   const Doubles& rates) {
  const Input input = read_sample(sample);
  const std::size_t size = rates.size();
  const double* given = rates.data();
  if (rates.ndim() != 2 || std::size_t(rates.shape(0)) != input.batch.vectors ||
      !std::all_of(given, given + size, is_rate)) {
    throw py::value_error("bad rates");
  }
  const std::size_t count = rates.shape(1);
  const Class along = along_positives ? kPositive : kNegative;
  Doubles table({kRatesAt.size(), input.batch.vectors, count});
  double* out = table.mutable_data();
  std::fill_n(out, table.size(), NAN);
  const auto run = [&](const Worker& worker, const Vector& vector) {
    if (!vector.usable) return;
    make_tie_table(worker, vector.subjects, vector.scores[0], false).visit([&](auto curve) {
      worker.in_order(count, [&](std::size_t k) {
        const std::size_t i = vector.index * count + k;
        const PointAtRate point = point_at(curve, along, given[i]);
        const Weights relief = tie_relief(curve, along, given[i], point);
        out[i] = point.other_rate;
        out[size + i] = relief.of[along];
        out[2 * size + i] = relief.of[1 - along];
      });
    });
  };
  return py::make_tuple(table, execute(execution, input.batch, {std::ref(run), 1, false}));
}

auto best(const py::array& points, const Criterion& criterion) {
  return with_curve(points, [&](auto curve) {
    std::vector<std::size_t> result;
    execute(py::make_tuple(1, py::none()), double(curve.size()), 1,
            [&](const Worker& worker) { result = best_points(worker, curve, criterion); });
    return result;
  });
}

}  // namespace

void bind_points(py::module_& module) {
  export_fields(module, "PointsAt", kPointsAt);
  export_fields(module, "RatesAt", kRatesAt);
  module.def("rates_at", &rates_at);
  module.def("points_at", &points_at);
  module.def("best_points", &best);
}

}  // namespace rankroc::bindings
