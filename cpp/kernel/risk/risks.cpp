#include "kernel/risk/risks.hpp"

namespace rankroc {
namespace {

void read_weights(const Worker& worker, const Subjects& subjects, Risks& risks) {
  const double whole = subjects.total_weights.of[kNegative] + subjects.total_weights.of[kPositive];
  const auto scaled = [&](double weight) {
    return subjects.frequencies ? weight : weight / whole * double(risks.size());
  };
  std::size_t next = 0;
  bool differ = false;
  worker.in_order(subjects.size(), [&](std::size_t row) {
    if (subjects.classes[row] == kOmitted) return;
    risks.weights[next] = scaled(subjects.weights[row]);
    differ |= risks.weights[next++] != risks.weights[0];
  });
  risks.frequencies = subjects.frequencies;
  if (!differ && !subjects.frequencies) return void(risks.weights = {});
  for (Class c : {kNegative, kPositive}) risks.totals.of[c] = scaled(subjects.total_weights.of[c]);
}

}  // namespace

Risks::Risks(Counts counts, bool weighted)
    : values(total(counts)),
      classes(total(counts)),
      weights(weighted ? Buffer<double>(total(counts)) : Buffer<double>()),
      totals{{double(counts.of[0]), double(counts.of[1])}} {}

Risks::Risks(const Worker& worker, const Subjects& subjects, const Column& column)
    : Risks(subjects.counts, subjects.weights.data() != nullptr) {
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
  if (weights.data()) read_weights(worker, subjects, *this);
}

Ranking Risks::ranking(const Worker& worker) const {
  const Column column{reinterpret_cast<const char*>(values.data()), sizeof(double)};
  return rank(worker, {column, false, classes.data(), size(), size()});
}

Buffer<double> Risks::cumulative_weights(const Worker& worker, const Ranking& ranking) const {
  if (!weights.data()) return {};
  Buffer<double> before(size() + 1);
  before[0] = 0;
  worker.in_order(size(), [&](std::size_t place) {
    before[place + 1] = before[place] + weights[ranking.order[place]];
  });
  return before;
}

}  // namespace rankroc
