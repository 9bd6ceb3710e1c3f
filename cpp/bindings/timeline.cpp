// A censored outcome's timeline, which Python holds but cannot edit.
#include "bindings/timeline.hpp"

namespace rankroc::bindings {
namespace {

Timeline sorted(const Execution& execution, const py::array& times, const py::array& events) {
  const auto rows = std::size_t(times.size());
  if (rows == 0 || rows > kMaxRows) throw py::value_error("the row count is out of range");
  const Column time = checked_column(times, rows), event = checked_column(events, rows);
  Timeline timeline;
  execute(execution, 15.0 * double(rows), 1, [&](const Worker& worker) {
    timeline = make_timeline(worker.limited_to(rows / (kPassRows / 4)), rows, time, event);
  });
  return timeline;
}

py::tuple reaches(const Timeline& timeline, const py::array& times, const py::array& horizons) {
  const auto count = std::size_t(horizons.size());
  const Column time = checked_column(times, timeline.size());
  Column horizon = checked_column(horizons, count);
  if (horizon.type != time.type) throw py::type_error("the horizons' type is not the times'");
  const KeepSubnormals exact;
  py::tuple result(count);
  for (std::size_t k = 0; k < count; ++k, horizon.data += horizon.stride) {
    result[k] = reach_of(timeline, time, horizon);
  }
  return result;
}

// A read-only view that keeps the timeline alive.
template <class T>
auto view_of(Buffer<T> Timeline::* member) {
  return [member](const py::object& self) {
    const Timeline& timeline = self.cast<const Timeline&>();
    const py::array_t<T> view(py::ssize_t(timeline.size()), (timeline.*member).data(), self);
    py::detail::array_proxy(view.ptr())->flags &= ~py::detail::npy_api::NPY_ARRAY_WRITEABLE_;
    return view;
  };
}

}  // namespace

void bind_timeline(py::module_& module) {
  py::class_<Timeline>(module, "Timeline", plain_metaclass(), py::is_final())
      .def_readonly("times", &Timeline::times)
      .def_property_readonly("order", view_of(&Timeline::order))
      .def_property_readonly("time_of_row", view_of(&Timeline::time_of_row))
      .def_property_readonly("status_of_row", view_of(&Timeline::status_of_row))
      .def("reaches", &reaches);
  module.def("timeline", &sorted);
}

}  // namespace rankroc::bindings
