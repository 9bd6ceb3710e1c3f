// Single points of a curve that is already made.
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
  module.def("points_at", &points_at);
  module.def("best_points", &best);
}

}  // namespace rankroc::bindings
