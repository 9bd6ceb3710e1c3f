// The kernel's formulas, for floats and for arrays that broadcast. A struct of doubles crosses the
// boundary as its fields, in order: as that many arguments, or as a tuple of results.
#include "bindings/formulas.hpp"

#include <algorithm>
#include <cstring>
#include <span>
#include <tuple>

#include "kernel/inference/measures.hpp"
#include "kernel/inference/pivots.hpp"
#include "kernel/inference/rates.hpp"
#include "kernel/inference/student.hpp"

namespace rankroc::bindings {
namespace {

constexpr std::size_t kMostNumbers = 16;
constexpr std::size_t kBlock = 1 << 15;  // The elements between two looks for Ctrl-C.
constexpr double kElementCost = 50;      // In nanoseconds.
// The elements that are gathered at once. A struct that is read just after its fields were
// written would stall.
constexpr std::size_t kTile = 32;

struct Formula {
  std::size_t inputs, outputs;
  void (*apply)(const double* inputs, double* outputs);
};

template <class T>
T take(const double*& numbers) {
  T value;
  std::memcpy(&value, numbers, sizeof(T));
  numbers += sizeof(T) / sizeof(double);
  return value;
}

template <auto Function, class Result, class... Arguments>
constexpr Formula formula_of(Result (*)(Arguments...)) {
  return {(sizeof(Arguments) + ...) / sizeof(double), sizeof(Result) / sizeof(double),
          [](const double* inputs, double* outputs) {
            // Braces evaluate from left to right.
            const std::tuple<Arguments...> arguments{take<Arguments>(inputs)...};
            const Result result = std::apply(Function, arguments);
            std::memcpy(outputs, &result, sizeof(Result));
          }};
}

// One result as it is, and several as a tuple.
template <class Make>
py::object results_of(const Formula& formula, Make make) {
  if (formula.outputs == 1) return make(0);
  py::tuple results(formula.outputs);
  for (std::size_t k = 0; k < formula.outputs; ++k)
    PyTuple_SET_ITEM(results.ptr(), py::ssize_t(k), make(k).release().ptr());
  return results;
}

// Reads a float, an int or a bool, and says whether it was one.
bool read_number(PyObject* given, double& number) {
  if (PyFloat_Check(given)) {
    number = PyFloat_AS_DOUBLE(given);
    return true;
  }
  if (!PyLong_Check(given)) return false;
  number = PyLong_AsDouble(given);
  if (number == -1 && PyErr_Occurred()) throw py::error_already_set();
  return true;
}

py::object on_floats(const Formula& formula, const double* inputs) {
  double outputs[kMostNumbers];
  formula.apply(inputs, outputs);
  return results_of(formula, [&](std::size_t k) { return py::float_(outputs[k]); });
}

py::object on_arrays(const Formula& formula, PyObject* const* arguments) {
  double inputs[kMostNumbers]{};
  std::vector<std::pair<std::size_t, Converted>> arrays;  // Each with its place among the inputs.
  std::vector<py::ssize_t> shape;
  bool alike = true;
  for (std::size_t k = 0; k < formula.inputs; ++k) {
    if (read_number(arguments[k], inputs[k])) continue;
    const Converted array(py::reinterpret_borrow<py::object>(arguments[k]));
    if (array.ndim() == 0) {
      inputs[k] = *array.data();
      continue;
    }
    const std::span own(array.shape(), std::size_t(array.ndim()));
    if (arrays.empty()) shape.assign(own.begin(), own.end());
    alike = alike && std::ranges::equal(shape, own);
    arrays.emplace_back(k, array);
  }
  if (arrays.empty()) return on_floats(formula, inputs);
  if (!alike) {
    py::list unequal;
    for (const auto& entry : arrays) unequal.append(entry.second);
    const py::sequence full = py::module_::import("numpy").attr("broadcast_arrays")(*unequal);
    for (std::size_t j = 0; j < arrays.size(); ++j) arrays[j].second = Converted(full[j]);
    shape.assign(arrays[0].second.shape(), arrays[0].second.shape() + arrays[0].second.ndim());
  }

  std::vector<Doubles> results;
  const double* sources[kMostNumbers];
  double* targets[kMostNumbers];
  for (std::size_t j = 0; j < arrays.size(); ++j) sources[j] = arrays[j].second.data();
  for (std::size_t k = 0; k < formula.outputs; ++k)
    targets[k] = results.emplace_back(shape).mutable_data();
  const auto size = std::size_t(results[0].size());
  double given[kTile][kMostNumbers], outputs[kTile][kMostNumbers];
  for (std::size_t i = 0; i < std::min(kTile, size); ++i)
    std::copy_n(inputs, kMostNumbers, given[i]);
  const Execution alone = py::make_tuple(1, py::none());
  for (std::size_t start = 0; start < size; start += kBlock) {
    const std::size_t end = std::min(size, start + kBlock);
    execute(alone, kElementCost * double(end - start), 1, [&](const Worker&) {
      for (std::size_t first = start; first < end; first += kTile) {
        const std::size_t count = std::min(kTile, end - first);
        for (std::size_t j = 0; j < arrays.size(); ++j) {
          for (std::size_t i = 0; i < count; ++i) given[i][arrays[j].first] = sources[j][first + i];
        }
        for (std::size_t i = 0; i < count; ++i) formula.apply(given[i], outputs[i]);
        for (std::size_t k = 0; k < formula.outputs; ++k) {
          for (std::size_t i = 0; i < count; ++i) targets[k][first + i] = outputs[i][k];
        }
      }
    });
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  }
  return results_of(formula, [&](std::size_t k) { return py::object(results[k]); });
}

// pybind11's own dispatch would take longer than most of the formulas.
PyObject* call(const Formula& formula, PyObject* const* arguments, std::size_t count) {
  if (count != formula.inputs)
    return PyErr_Format(PyExc_TypeError, "expected %zu numbers, got %zu", formula.inputs, count);
  try {
    double inputs[kMostNumbers];
    for (std::size_t k = 0; k < count; ++k) {
      if (!read_number(arguments[k], inputs[k]))
        return on_arrays(formula, arguments).release().ptr();
    }
    return on_floats(formula, inputs).release().ptr();
  } catch (py::error_already_set& error) {
    error.restore();
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
  return nullptr;
}

Doubles many_quantiles(double tail, double z, const Converted& dfs) {
  Doubles quantiles(std::vector(dfs.shape(), dfs.shape() + dfs.ndim()));
  const std::span all(dfs.data(), std::size_t(dfs.size()));
  double* const target = quantiles.mutable_data();
  execute(py::make_tuple(1, py::none()), kElementCost * double(all.size()), 1,
          [&](const Worker& worker) {
            worker.each_range(
                all.size(), kBlock, [&](std::size_t first, std::size_t count, const Worker&) {
                  student_quantiles(tail, z, all.subspan(first, count), target + first);
                });
          });
  return quantiles;
}

template <auto Function>
void define(py::module_& module, const char* name) {
  static constexpr Formula formula = formula_of<Function>(Function);
  static_assert(formula.inputs <= kMostNumbers && formula.outputs <= kMostNumbers);
  const auto entry = +[](PyObject*, PyObject* const* arguments, Py_ssize_t count) {
    return call(formula, arguments, std::size_t(count));
  };
  static PyMethodDef method{name,
                            reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(entry)),
                            METH_FASTCALL, nullptr};
  PyObject* function = PyCFunction_New(&method, nullptr);
  if (!function) throw py::error_already_set();
  module.attr(name) = py::reinterpret_steal<py::object>(function);
}

}  // namespace

void bind_formulas(py::module_& module) {
  module.attr("ANCHOR") = kAnchor;
  define<student_tails>(module, "student_tails");
  define<student_cdf>(module, "student_cdf");
  define<student_quantile>(module, "student_quantile");
  module.def("student_quantiles", &many_quantiles);
  define<satterthwaite>(module, "satterthwaite");
  define<lost_to_weights>(module, "lost_to_weights");
  define<wilson_limits>(module, "wilson_limits");
  define<shrunken_ratio>(module, "shrunken_ratio");
  define<shrunken_statistic>(module, "shrunken_statistic");
  define<shrunken_limits>(module, "shrunken_limits");
  define<shrunken_half_widths>(module, "shrunken_half_widths");
  define<mover_distance>(module, "mover_distance");
  define<least_distance>(module, "least_distance");
  define<slope_to_keep>(module, "slope_to_keep");
  define<side_through>(module, "side_through");
  define<paired_slopes>(module, "paired_slopes");
  define<paired_pivot>(module, "paired_pivot");
  define<mover_pivot>(module, "mover_pivot");
  define<pivot_statistic>(module, "pivot_statistic");
  define<pivot_limits>(module, "pivot_limits");
  define<linearised_ratio>(module, "linearised_ratio");
  define<linearised_odds_ratio>(module, "linearised_odds_ratio");
  define<quotient_limits>(module, "quotient_limits");
  define<odds_ratio_limits>(module, "odds_ratio_limits");
}

}  // namespace rankroc::bindings
