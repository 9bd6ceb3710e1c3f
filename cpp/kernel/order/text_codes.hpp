// Numbers the distinct texts of a column from 0, in the order of their bytes. For UTF-8 that is the
// order of their code points.
#pragma once

#include <string_view>

#include "kernel/infra/buffer.hpp"
#include "kernel/infra/parallel.hpp"

namespace rankroc {

// Writes the texts of rows [first, first + n). A missing one has no data. Threads call it at once.
using ReadTexts = std::function<void(std::size_t first, std::size_t n, std::string_view* texts)>;

struct TextCodes {
  Buffer<std::int32_t> of_row;  // -1 for a missing text.
  std::vector<std::string_view> distinct;
};

// Reads each row once. Throws std::length_error past 2^31 - 1 distinct texts.
TextCodes text_codes(const Worker& worker, std::size_t rows, const ReadTexts& read);

}  // namespace rankroc
