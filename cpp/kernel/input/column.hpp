// Reads values of any real type, byte order, stride and alignment.
#pragma once

#include <exception>

#include "kernel/infra/types.hpp"

namespace rankroc {

// Input that the kernel cannot use. The caller looks at the data again to write the message.
struct BadInput : std::exception {
  enum Cause { kMissing, kLabels, kWeights, kProbabilities } cause;
  explicit BadInput(Cause why) : cause(why) {}
  const char* what() const noexcept override {
    constexpr const char* kWords[] = {"missing", "labels", "weights", "probabilities"};
    return kWords[cause];
  }
};

struct Column {
  const char* data = nullptr;
  std::ptrdiff_t stride = 0;
  Dtype type = Dtype::kFloat64;
  bool swapped = false;

  explicit operator bool() const { return data != nullptr; }
  const char* at(std::size_t row) const { return data + std::ptrdiff_t(row) * stride; }
};

constexpr std::size_t size_of(Dtype type) {
  constexpr std::uint8_t kSizes[] = {1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 4, 8, 8};
  return kSizes[int(type)];
}

// Calls body(T{}) with the unsigned integer T of the type's size.
template <class Body>
void with_raw_type(Dtype type, Body body) {
  switch (size_of(type)) {
    case 1: return body(std::uint8_t{});
    case 2: return body(std::uint16_t{});
    case 4: return body(std::uint32_t{});
    default: return body(std::uint64_t{});
  }
}

constexpr bool is_floating(Dtype type) { return type >= Dtype::kFloat16; }

inline constexpr Key kInfinityKey = 0x7ff0000000000000;

constexpr bool has_nan(Dtype type, KeyRange range) {
  return is_floating(type) && (range.low < -kInfinityKey || range.high > kInfinityKey);
}

// The keys of rows [first, first + n), which ascend with the values unless `flip`.
KeyRange read_keys(const Column& column, std::size_t first, std::size_t n, bool flip, Key* keys);

// The unflipped key of -1, 0 or 1, and the number that an unflipped key stands for.
Key key_of_unit(Dtype type, int unit);
void keys_to_numbers(Dtype type, const Key* keys, std::size_t n, double* numbers);

}  // namespace rankroc
