#include "kernel/risk/risks.hpp"

namespace rankroc {

Risks::Risks(const Worker& worker, const Subjects& subjects, const Column& column)
    : Risks(subjects.counts) {
  const Marker marker = marker_of(subjects, {column, false});
  LeafReader reader(kBlockRows);
  for (std::size_t first = 0, done = 0; first < marker.size; first += kBlockRows) {
    if (first && first % kPassRows == 0) worker.check();
    const Leaf block = reader.read(marker, first, std::min(kBlockRows, marker.size - first));
    if (block.range.low < key_of_unit(column.type, 0) ||
        block.range.high > key_of_unit(column.type, 1)) {
      throw BadInput(BadInput::kProbabilities);
    }
    keys_to_numbers(column.type, block.keys, block.size, values.data() + done);
    std::copy_n(block.classes, block.size, classes.data() + done);
    done += block.size;
  }
}

Ranking Risks::ranking(const Worker& worker) const {
  const Column column{reinterpret_cast<const char*>(values.data()), sizeof(double)};
  return rank(worker, {column, false, classes.data(), size(), size()});
}

}  // namespace rankroc
