// Each function returns (each row's code or -1, the distinct texts in the order of their bytes).
#include "bindings/texts.hpp"

#include <cmath>
#include <cstring>
#include <deque>

#include "kernel/order/text_codes.hpp"

namespace rankroc::bindings {
namespace {

// The structures of Arrow's C data and stream interfaces.
struct ArrowSchema {
  const char *format, *name, *metadata;
  std::int64_t flags, n_children;
  ArrowSchema **children, *dictionary;
  void (*release)(ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  std::int64_t length, null_count, offset, n_buffers, n_children;
  const void** buffers;
  ArrowArray **children, *dictionary;
  void (*release)(ArrowArray*);
  void* private_data;
};

struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream*, ArrowSchema*);
  int (*get_next)(ArrowArrayStream*, ArrowArray*);
  const char* (*get_last_error)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* private_data;
};

template <class Struct>
struct Owned : Struct {
  Owned() : Struct{} {}
  Owned(const Owned&) = delete;
  ~Owned() {
    if (this->release) this->release(this);
  }
};

template <class T>
T read_at(const void* buffer, std::size_t index) {
  T value;
  std::memcpy(&value, static_cast<const char*>(buffer) + index * sizeof(T), sizeof(T));
  return value;
}

template <class Offset>
std::string_view between_offsets(const ArrowArray& chunk, std::size_t row) {
  const auto start = read_at<Offset>(chunk.buffers[1], row);
  const auto size = std::size_t(read_at<Offset>(chunk.buffers[1], row + 1) - start);
  return {size ? static_cast<const char*>(chunk.buffers[2]) + start : "", size};
}

// A view is a length, and then either the text, or its first bytes, its buffer and its offset.
std::string_view from_view(const ArrowArray& chunk, std::size_t row) {
  const char* view = static_cast<const char*>(chunk.buffers[1]) + 16 * row;
  __builtin_prefetch(view + 16 * 128);
  const auto size = std::size_t(read_at<std::int32_t>(view, 0));
  if (size <= 12) return {view + 4, size};
  const auto* buffer = static_cast<const char*>(chunk.buffers[2 + read_at<std::int32_t>(view, 2)]);
  const char* text = buffer + read_at<std::int32_t>(view, 3);
  __builtin_prefetch(text);
  return {text, size};
}

template <auto text_at>
ReadTexts chunk_reader(const std::deque<Owned<ArrowArray>>& chunks) {
  std::vector<std::size_t> starts{0};
  for (const ArrowArray& chunk : chunks)
    if (chunk.release) starts.push_back(starts.back() + std::size_t(chunk.length));
  return [&chunks, starts](std::size_t first, std::size_t n, std::string_view* texts) {
    for (auto k = std::ranges::upper_bound(starts, first) - starts.begin() - 1; n; ++k) {
      const ArrowArray& chunk = chunks[k];
      const std::size_t done = first - starts[k], count = std::min(n, starts[k + 1] - first);
      const void* valid = chunk.null_count ? chunk.buffers[0] : nullptr;
      for (std::size_t i = 0, row = std::size_t(chunk.offset) + done; i < count; ++i, ++row) {
        const bool present = !valid || read_at<std::uint8_t>(valid, row / 8) >> row % 8 & 1;
        texts[i] = present ? text_at(chunk, row) : std::string_view();
      }
      texts += count, n -= count, first += count;
    }
  };
}

template <class Text>
py::tuple coded(unsigned threads, std::size_t rows, const ReadTexts& read) {
  TextCodes codes;
  execute(py::make_tuple(threads, py::none()), 10.0 * double(rows), 1,
          [&](const Worker& worker) { codes = text_codes(worker, rows, read); });
  py::list distinct(codes.distinct.size());
  for (std::size_t k = 0; k < codes.distinct.size(); ++k) {
    if (k % kPassRows == 0 && PyErr_CheckSignals() != 0) throw py::error_already_set();
    if (k + 16 < codes.distinct.size()) __builtin_prefetch(codes.distinct[k + 16].data());
    distinct[k] = Text(codes.distinct[k].data(), codes.distinct[k].size());
  }
  return py::make_tuple(adopt<std::int32_t>(std::move(codes.of_row), {py::ssize_t(rows)}),
                        distinct);
}

// `capsule` is what a column of text gives for __arrow_c_stream__().
py::tuple of_arrow(const py::object& capsule, unsigned threads) {
  auto* stream =
      static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(capsule.ptr(), "arrow_array_stream"));
  if (!stream) throw py::error_already_set();
  Owned<ArrowSchema> schema;
  if (!stream->release || stream->get_schema(stream, &schema))
    throw py::value_error("an Arrow column cannot be read");
  std::deque<Owned<ArrowArray>> chunks;
  std::size_t rows = 0;
  do {
    if (stream->get_next(stream, &chunks.emplace_back()))
      throw py::value_error("an Arrow column cannot be read");
    if (chunks.back().release) rows += std::size_t(chunks.back().length);
  } while (chunks.back().release);
  const std::string_view format = schema.format;
  if (format == "vu") return coded<py::str>(threads, rows, chunk_reader<from_view>(chunks));
  if (format == "u")
    return coded<py::str>(threads, rows, chunk_reader<between_offsets<std::int32_t>>(chunks));
  if (format == "U")
    return coded<py::str>(threads, rows, chunk_reader<between_offsets<std::int64_t>>(chunks));
  throw py::type_error("expected an Arrow column of text");
}

// None unless every item is text that UTF-8 can hold, None or NaN. No other thread has the list.
py::object of_list(const py::list& items, unsigned threads) {
  const std::size_t rows = items.size();
  const Buffer<std::string_view> all(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    if (row % kPassRows == 0 && PyErr_CheckSignals() != 0) throw py::error_already_set();
    PyObject* item = PyList_GET_ITEM(items.ptr(), row);
    py::ssize_t size = 0;
    const char* bytes = nullptr;
    if (PyUnicode_CheckExact(item)) {
      if (!(bytes = PyUnicode_AsUTF8AndSize(item, &size))) return PyErr_Clear(), py::none();
    } else if (item != Py_None && !(PyFloat_Check(item) && std::isnan(PyFloat_AS_DOUBLE(item)))) {
      return py::none();
    }
    all[row] = {bytes, std::size_t(size)};
  }
  return coded<py::str>(threads, rows,
                        [&](std::size_t first, std::size_t n, std::string_view* texts) {
                          std::copy_n(&all[first], n, texts);
                        });
}

// The items of a vector, as raw bytes of one length.
py::tuple of_fixed_width(const py::array& array, unsigned threads) {
  if (array.ndim() != 1) throw py::value_error("expected a vector");
  const Column column{static_cast<const char*>(array.data()), array.strides(0)};
  const auto width = std::size_t(array.itemsize());
  return coded<py::bytes>(threads, std::size_t(array.size()),
                          [=](std::size_t first, std::size_t n, std::string_view* texts) {
                            for (std::size_t i = 0; i < n; ++i)
                              texts[i] = {column.at(first + i), width};
                          });
}

}  // namespace

void bind_texts(py::module_& module) {
  module.def("arrow_text_codes", &of_arrow);
  module.def("list_text_codes", &of_list);
  module.def("fixed_width_codes", &of_fixed_width);
}

}  // namespace rankroc::bindings
