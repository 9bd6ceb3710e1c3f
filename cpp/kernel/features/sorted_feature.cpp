#include "kernel/features/sorted_feature.hpp"

#include <stdexcept>

namespace rankroc {
namespace {

SortedFeature sort_sparse(const Worker& worker, const Features& features, std::size_t index) {
  const SparseMatrix& matrix = *features.sparse;
  const std::size_t start = matrix.starts[index], n = matrix.starts[index + 1] - start;
  const Dtype type = matrix.values.type;
  const Key zero = key_of_unit(type, 0);
  const Row* class_of = features.classes.of_sample.data();
  const Buffer<Key> keys(n);
  const Buffer<Row> samples(n);
  const Buffer<Class> unused(n);
  SortedFeature feature;
  feature.zeros = features.classes.sizes;
  Row* zeros = feature.zeros.data();
  std::size_t listed = 0, above = 0;
  Key previous = -1;
  for (std::size_t done = 0; done < n; done += kBlockRows) {
    if (done && done % kPassRows == 0) worker.check();
    const std::size_t count = std::min(kBlockRows, n - done);
    alignas(64) Key rows[kBlockRows], values[kBlockRows];
    matrix.read_indices(start + done, count, features.batch.rows, rows);
    const bool any_nan =
        has_nan(type, read_keys(matrix.values, start + done, count, false, values));
    std::fill_n(unused.data() + done, count, kNegative);
    for (std::size_t i = 0; i < count; ++i) {
      if (rows[i] <= std::exchange(previous, rows[i]))
        throw std::invalid_argument("X has indices out of order; the sparse matrix is corrupt");
      const Row own = class_of[rows[i]];
      if (own == SampleClasses::kUnlabelled || values[i] == zero) continue;
      --zeros[own];
      if (any_nan && has_nan(type, {values[i], values[i]})) {
        feature.missing.push_back(Row(rows[i]));
        continue;
      }
      above += values[i] > zero;
      keys[listed] = values[i];
      samples[listed++] = Row(rows[i]);
    }
  }
  const NanPolicy policy = features.batch.nan_policy;
  if (!feature.missing.empty() && policy == NanPolicy::kRaise) throw BadInput(BadInput::kMissing);
  feature.usable =
      (feature.missing.empty() && features.classes.complete) || policy == NanPolicy::kOmit;
  // Negated floats, and complemented integers, descend.
  const bool floating = is_floating(type);
  worker.in_order(listed, [&](std::size_t i) { keys[i] = ~keys[i] + floating; });
  feature.ranking =
      rank(worker, marker_of_keys(keys.data(), unused.data(), listed, type, samples.data()));
  feature.listed = listed;
  feature.above_zeros = above;
  return feature;
}

}  // namespace

double Features::cost() const {
  if (!sparse) return estimated_cost(batch, 1);
  return double(sparse->starts.back()) + 20.0 * double(batch.vectors * classes.sizes.size());
}

void Features::each(const Worker& worker, std::size_t passes, const Visit& visit) const {
  if (!sparse) {
    const auto run = [&](const Worker& task, const Vector& vector) {
      const Subjects& subjects = vector.subjects;
      SortedFeature feature;
      feature.usable = !subjects.missing || batch.nan_policy != NanPolicy::kPropagate;
      feature.ranking = rank(task, marker_of(subjects, vector.scores[0]));
      feature.listed = feature.above_zeros = subjects.used();
      visit(task, vector.index, feature);
    };
    return void(run_batch(worker, batch, {std::ref(run), passes}));
  }
  each_index(worker, passes, [&](const Worker& task, std::size_t index) {
    visit(task, index, sort_sparse(task, *this, index));
  });
}

void Features::each_index(const Worker& worker, std::size_t passes,
                          const std::function<void(const Worker&, std::size_t)>& visit) const {
  const double tasks = std::clamp(cost() * double(passes) / 100'000, 1.0, 1e9);
  worker.each_range(batch.vectors, 1 + std::size_t(double(batch.vectors) / tasks),
                    [&](std::size_t first, std::size_t n, const Worker& task) {
                      for (std::size_t index = first; index < first + n; ++index)
                        visit(task, index);
                      task.report_done(n);
                    });
}

// Adds `count` samples of the class to the tie group that fills places [start, stop). Ties come at
// random, so this has no branch. A point is written as one integer, to which a sample that is among
// the positives and not the negatives adds 2^32 - 1.
void ClassCurves::extend(Cursor& cursor, std::size_t start, std::size_t stop, std::size_t count) {
  const std::uint64_t before = start + cursor.behind;
  const std::size_t opens = std::exchange(cursor.stop, stop) != stop;
  Counts* next = cursor.next;
  std::memcpy(next, &before, sizeof before);
  cursor.next = next += 2 * opens;
  const std::uint64_t after = stop + (cursor.behind += count * UINT32_MAX);
  std::memcpy(next - 1, &after, sizeof after);
}

void ClassCurves::walk(const Worker& worker, const SampleClasses& classes, const Ranking& ranking,
                       std::size_t from, std::size_t n, std::size_t unlisted) {
  const Row *class_of = classes.of_sample.data(), *order = ranking.order.data() + from;
  const std::uint8_t* marks = ranking.marks.data() + from;
  const std::size_t offset = from + unlisted;
  const Buffer<Row> stops(n);
  const Worker alone = worker.limited_to(1);
  alone.each_range(n, kPassRows, [&](std::size_t done, std::size_t count, const Worker&) {
    Row stop = done ? stops[n - done] : 0;
    for (std::size_t i = n - done; i-- > n - done - count;) {
      const Row ends = -Row(marks[i] / kTieGroupEnd);
      stops[i] = stop = (stop & ~ends) | (Row(offset + i + 1) & ends);
    }
  });
  std::size_t group_start = offset;
  alone.each_range(n, kPassRows, [&](std::size_t first, std::size_t count, const Worker&) {
    Cursor* __restrict cursors = cursors_.data();
    const Row* __restrict stop_at = stops.data();
    std::size_t start = group_start;
    double rank_spread = 0;
    for (std::size_t i = first; i < first + count; ++i) {
      const std::size_t stop = stop_at[i];
      extend(cursors[class_of[order[i]]], start, stop, 1);
      rank_spread += double(std::int64_t(start)) * double(std::int64_t(stop));
      start += (stop - start) * (marks[i] / kTieGroupEnd);
    }
    group_start = start;
    rank_spread_ += rank_spread;
  });
}

ClassCurves::ClassCurves(const Worker& worker, const SampleClasses& classes,
                         const SortedFeature& feature)
    : points_(2 * feature.listed + 4 * classes.sizes.size()), cursors_(classes.sizes.size()) {
  const std::size_t count = classes.sizes.size();
  const bool sparse = !feature.zeros.empty();
  const bool recount = !sparse && feature.listed < classes.of_sample.size();
  // First `stop` counts each class's listed samples, to give its curve room.
  std::size_t zeros = 0;
  for (std::size_t k = 0; k < count; ++k) {
    const Row own_zeros = sparse ? feature.zeros[k] : 0;
    cursors_[k].stop = recount ? 0 : classes.sizes[k] - own_zeros;
    zeros += own_zeros;
  }
  for (const Row sample : feature.missing) --cursors_[classes.of_sample[sample]].stop;
  worker.in_order(recount ? feature.listed : 0, [&](std::size_t i) {
    ++cursors_[classes.of_sample[feature.ranking.order[i]]].stop;
  });
  Counts* first = points_.data();
  for (std::size_t k = 0; k < count; ++k) {
    const std::size_t room = 2 * cursors_[k].stop + 4;
    *first = {};
    cursors_[k] = {first, first + 1, 0, SIZE_MAX};
    first += room;
  }

  const std::size_t above = feature.above_zeros;
  walk(worker, classes, feature.ranking, 0, above, 0);
  for (std::size_t k = 0; zeros && k < count; ++k)
    extend(cursors_[k], above, above + zeros, feature.zeros[k]);
  rank_spread_ += double(zeros) * double(above) * double(above + zeros);
  walk(worker, classes, feature.ranking, above, feature.listed - above, zeros);
  for (std::size_t k = 0; k < count; ++k) {
    const std::uint64_t last = feature.listed + zeros + cursors_[k].behind;
    std::memcpy(cursors_[k].next++, &last, sizeof last);
  }
}

}  // namespace rankroc
