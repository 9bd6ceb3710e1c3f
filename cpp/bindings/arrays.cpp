// From numpy arrays to the kernel's views, and back.
#include <cmath>

#include "bindings/bindings.hpp"

namespace rankroc::bindings {
namespace {

// The order of the fields of Sample.
enum SampleField {
  kShape,
  kRows,
  kScores,
  kHigher,
  kNanPolicy,
  kNames,
  kSubjects,
  kPositiveLabel = kSubjects + 4,
  kGroups,
  kWeightType
};

py::handle item(py::handle tuple, py::ssize_t index) {
  PyObject* found = PyTuple_GetItem(tuple.ptr(), index);
  if (!found) throw py::error_already_set();
  return found;
}

py::array as_array(py::handle object) {
  if (!py::isinstance<py::array>(object)) throw py::type_error("expected a numpy array");
  return py::reinterpret_borrow<py::array>(object);
}

}  // namespace

Operand read_operand(py::handle object, const Input& input) {
  Operand operand;
  if (object.is_none()) return operand;
  if (py::isinstance<py::tuple>(object)) {
    if (py::len(object) != input.batch.vectors) throw py::value_error("shapes do not broadcast");
    for (py::handle column : object) {
      operand.table.push_back(checked_column(as_array(column), input.batch.rows));
    }
    return operand;
  }
  const py::array array = as_array(object);
  operand.first = checked_column(array, input.batch.rows);
  bool varies = false;
  py::ssize_t own = array.ndim() - 2;
  for (auto length = input.shape.rbegin(); length != input.shape.rend(); ++length, --own) {
    const bool repeated = own < 0 || array.shape(own) == 1;
    if (!repeated && array.shape(own) != *length) throw py::value_error("shapes do not broadcast");
    if (*length == 1) continue;
    operand.axes.push_back({std::size_t(*length), repeated ? 0 : array.strides(own)});
    varies |= operand.axes.back().stride != 0;
  }
  if (own >= 0) throw py::value_error("shapes do not broadcast");
  if (!varies) operand.axes.clear();
  return operand;
}

std::optional<Column> last_axis(const py::array& array) {
  const py::dtype dtype = array.dtype();
  const auto size = dtype.itemsize();
  if (array.ndim() == 0 || size > 8 || !std::has_single_bit(std::size_t(size))) return {};
  const int order = std::countr_zero(std::size_t(size));
  Dtype type;
  switch (dtype.kind()) {
    case 'b': type = Dtype::kBool; break;
    case 'i': type = Dtype(int(Dtype::kInt8) + order); break;
    case 'u': type = Dtype(int(Dtype::kUInt8) + order); break;
    case 'f': type = Dtype(int(Dtype::kFloat16) + order - 1); break;
    default: return {};
  }
  return Column{static_cast<const char*>(array.data()), array.strides()[array.ndim() - 1], type,
                dtype.byteorder() == '>'};
}

Column checked_column(const py::array& array, std::size_t rows) {
  const auto column = last_axis(array);
  if (!column || std::size_t(array.shape(array.ndim() - 1)) != rows) {
    throw py::value_error("an array has the wrong type or length");
  }
  return *column;
}

Input read_sample(const py::tuple& sample) {
  Input input;
  Batch& batch = input.batch;
  for (py::handle length : py::reinterpret_borrow<py::tuple>(item(sample, kShape))) {
    input.shape.push_back(length.cast<py::ssize_t>());
    batch.vectors *= std::size_t(input.shape.back());
  }
  batch.rows = item(sample, kRows).cast<std::size_t>();
  if (batch.rows == 0 || batch.rows > kMaxRows)
    throw py::value_error("the row count is out of range");
  for (int k = 0; k < 4; ++k) batch.subjects[k] = read_operand(item(sample, kSubjects + k), input);
  if (!batch.subjects[kLabels].table.empty()) throw py::type_error("labels are one array");
  if (const py::handle positive = item(sample, kPositiveLabel); !positive.is_none()) {
    batch.positive_label = checked_column(as_array(positive), 1);
  }
  batch.nan_policy = NanPolicy(item(sample, kNanPolicy).cast<int>());
  batch.frequencies = item(sample, kWeightType).cast<int>() == 1;
  batch.markers = py::len(item(sample, kScores)) > 1 ? 2 : 1;
  for (std::size_t k = 0; k < batch.markers; ++k) {
    batch.scores[k] = read_operand(item(item(sample, kScores), k), input);
    batch.higher[k] = item(item(sample, kHigher), k).cast<bool>();
    if (const py::handle groups = item(sample, kGroups); !groups.is_none()) {
      batch.groups[k] = item(groups, k).cast<Row>();
    }
  }
  return input;
}

Input read_one_vector(const py::tuple& sample) {
  Input input = read_sample(sample);
  if (!input.shape.empty()) throw py::value_error("expected one vector");
  return input;
}

Statistic read_statistic(const py::tuple& form) {
  Statistic statistic{Statistic::Kind(item(form, 0).cast<int>()), item(form, 1).cast<double>(),
                      item(form, 2).cast<double>(), item(form, 3).cast<bool>()};
  if (!is_rate(statistic.low) || !is_rate(statistic.high)) throw py::value_error("bad rate");
  if (statistic.kind == Statistic::kCallRatio) {
    statistic.numerator = item(form, 4).cast<std::array<double, 4>>();
    statistic.denominator = item(form, 5).cast<std::array<double, 4>>();
  }
  return statistic;
}

Criterion read_criterion(const py::tuple& form) {
  const Criterion criterion{{{item(form, 0).cast<double>(), item(form, 1).cast<double>()}},
                            item(form, 2).cast<bool>(),
                            item(form, 3).cast<bool>()};
  if (!std::ranges::all_of(criterion.cost.of, is_rate)) throw py::value_error("bad costs");
  return criterion;
}

Fields::Fields(const Input& input, std::size_t count)
    : count_(count), vectors_(input.batch.vectors), data_(few_) {
  if (input.shape.empty()) return;
  std::vector<py::ssize_t> shape{py::ssize_t(count)};
  shape.insert(shape.end(), input.shape.begin(), input.shape.end());
  py::array_t<double> array(shape);
  data_ = array.mutable_data();
  array_ = std::move(array);
}

void Fields::set(const Vector& vector, std::initializer_list<double> values) const {
  const Subjects& subjects = vector.subjects;
  std::size_t field = 0;
  for (Class c : {kPositive, kNegative}) set(vector.index, field++, subjects.sizes().of[c]);
  set(vector.index, field++, double(subjects.missing));
  for (double value : values) set(vector.index, field++, value);
  while (field < count_) set(vector.index, field++, NAN);
}

py::tuple Fields::result(std::size_t one_class) const {
  if (array_) return py::make_tuple(array_, one_class);
  py::tuple floats(count_);
  for (std::size_t field = 0; field < count_; ++field) {
    PyTuple_SET_ITEM(floats.ptr(), field, py::float_(few_[field]).release().ptr());
  }
  return py::make_tuple(floats, one_class);
}

}  // namespace rankroc::bindings
