// From numpy arrays to the kernel's views, and back.
#include <cmath>

#include "bindings/bindings.hpp"

namespace rankroc::bindings {
namespace {

// The leading fields of Sample.
const FieldNames kSampleFields{"shape",          "rows",   "scores",     "higher",     "nan_policy",
                               "names",          "labels", "weights",    "label_mask", "score_mask",
                               "positive_label", "groups", "weight_type"};
enum SampleField {
  kShape,
  kRows,
  kScores,
  kHigher,
  kNanPolicy,
  kNames,
  kSubjects,
  kPositiveLabel = kSubjects + 4,
  kTieGroups,
  kWeightType
};

// The Python enums are integers, and reading one as such is many times faster than a cast.
template <class Enum>
Enum read_enum(py::handle member) {
  return Enum(member.cast<int>());
}

py::handle item(py::handle tuple, py::ssize_t index) {
  PyObject* entry = PyTuple_GetItem(tuple.ptr(), index);
  if (!entry) throw py::error_already_set();
  return entry;
}

py::array as_array(py::handle object) {
  if (!py::isinstance<py::array>(object)) throw py::type_error("expected a numpy array");
  return py::reinterpret_borrow<py::array>(object);
}

}  // namespace

BatchArgument read_argument(py::handle object, const Input& input) {
  BatchArgument argument;
  if (object.is_none()) return argument;
  if (py::isinstance<py::tuple>(object)) {
    // The columns lie along the batch's last axis.
    const std::size_t count = py::len(object);
    if (count != (input.shape.empty() ? 1 : std::size_t(input.shape.back()))) {
      throw py::value_error("shapes do not broadcast");
    }
    for (py::handle column : object) {
      argument.table.push_back(checked_column(as_array(column), input.batch.rows));
    }
    for (std::size_t k = count; k < input.batch.vectors; ++k) {
      argument.table.push_back(argument.table[k - count]);
    }
    return argument;
  }
  const py::array array = as_array(object);
  argument.first = checked_column(array, input.batch.rows);
  bool varies = false;
  py::ssize_t own = array.ndim() - 2;
  for (auto length = input.shape.rbegin(); length != input.shape.rend(); ++length, --own) {
    const bool repeated = own < 0 || array.shape(own) == 1;
    if (!repeated && array.shape(own) != *length) throw py::value_error("shapes do not broadcast");
    if (*length == 1) continue;
    argument.axes.push_back({std::size_t(*length), repeated ? 0 : array.strides(own)});
    varies |= argument.axes.back().stride != 0;
  }
  if (own >= 0) throw py::value_error("shapes do not broadcast");
  if (!varies) argument.axes.clear();
  return argument;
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
  for (int k = 0; k < 4; ++k) batch.subjects[k] = read_argument(item(sample, kSubjects + k), input);
  if (!batch.subjects[kLabels].table.empty()) throw py::type_error("labels are one array");
  if (const py::handle positive = item(sample, kPositiveLabel); !positive.is_none()) {
    batch.positive_label = checked_column(as_array(positive), 1);
  }
  batch.nan_policy = read_enum<NanPolicy>(item(sample, kNanPolicy));
  batch.frequencies = read_enum<WeightType>(item(sample, kWeightType)) == WeightType::kFrequency;
  batch.markers = py::len(item(sample, kScores)) > 1 ? 2 : 1;
  for (std::size_t k = 0; k < batch.markers; ++k) {
    batch.scores[k] = read_argument(item(item(sample, kScores), k), input);
    batch.higher[k] = item(item(sample, kHigher), k).cast<bool>();
    if (const py::handle groups = item(sample, kTieGroups); !groups.is_none()) {
      batch.tie_groups[k] = item(groups, k).cast<Row>();
    }
  }
  return input;
}

Input read_one_vector(const py::tuple& sample) {
  Input input = read_sample(sample);
  if (!input.shape.empty()) throw py::value_error("expected one vector");
  return input;
}

Buffer<Row> checked_codes(const Rows& codes, std::size_t bound) {
  const auto size = std::size_t(codes.size());
  Buffer<Row> copy(size);
  const Row* given = codes.data();
  Row* __restrict out = copy.data();
  const Row last = Row(std::min(bound, kMaxRows) - 1);
  Row beyond = bound == 0 && size > 0;
  for (std::size_t i = 0; i < size; ++i) beyond |= (out[i] = given[i]) > last;
  if (beyond) throw py::value_error("a code is out of range");
  return copy;
}

CheckedUnits::CheckedUnits(std::size_t count, const std::optional<Rows>& given_strata)
    : units{count} {
  if (count > kMaxRows) throw py::value_error("there are too many units");
  if (!given_strata) return;
  if (count == 0 || std::size_t(given_strata->size()) != count)
    throw py::value_error("expected a stratum for each unit");
  strata = checked_codes(*given_strata, count);
  units.strata = {strata.data(), count};
  units.n_strata = std::size_t{1} + std::ranges::max(units.strata);
}

FieldNames sizes_and(const FieldNames& rest) {
  FieldNames names{"n_positives", "n_negatives", "n_omitted"};
  for (const char* name : rest) names.push_back(name);
  return names;
}

void export_fields(py::module_& module, const char* python_class, const FieldNames& names) {
  module.attr("FIELDS")[python_class] = py::tuple(py::cast(names));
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

py::object Fields::values() const {
  if (array_) return array_;
  py::tuple floats(count_);
  for (std::size_t field = 0; field < count_; ++field) {
    PyTuple_SET_ITEM(floats.ptr(), field, py::float_(few_[field]).release().ptr());
  }
  return floats;
}

void bind_sample(py::module_& module) {
  export_fields(module, "Sample", kSampleFields);
  py::native_enum<NanPolicy>(module, "NanPolicy", "enum.IntEnum")
      .value("RAISE", NanPolicy::kRaise)
      .value("OMIT", NanPolicy::kOmit)
      .value("PROPAGATE", NanPolicy::kPropagate)
      .finalize();
  py::native_enum<WeightType>(module, "WeightType", "enum.IntEnum")
      .value("UNTYPED", WeightType::kUntyped)
      .value("FREQUENCY", WeightType::kFrequency)
      .value("SAMPLING", WeightType::kSampling)
      .finalize();
}

}  // namespace rankroc::bindings
