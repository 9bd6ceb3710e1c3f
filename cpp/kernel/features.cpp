#include "kernel/features.hpp"

#include <stdexcept>

namespace rankroc {
namespace {

SortedFeature sort_sparse(const Worker& worker, const Features& features, std::size_t index) {
  const SparseColumns& matrix = *features.sparse;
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
    if (read_keys(matrix.samples, start + done, count, false, rows).high >=
        Key(features.batch.rows))
      throw std::invalid_argument("X has an index beyond its shape; the sparse matrix is corrupt");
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
  const Column column{reinterpret_cast<const char*>(keys.data()), sizeof(Key),
                      floating ? Dtype::kFloatKey : Dtype::kInt64};
  feature.ranking = rank(worker, {column, false, unused.data(), listed, listed, samples.data()});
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
  const double tasks = std::clamp(cost() * double(passes) / 100'000, 1.0, 1e9);
  worker.each_range(batch.vectors, 1 + std::size_t(double(batch.vectors) / tasks),
                    [&](std::size_t first, std::size_t n, const Worker& task) {
                      for (std::size_t index = first; index < first + n; ++index)
                        visit(task, index, sort_sparse(task, *this, index));
                      task.report_done(n);
                    });
}

ClassCurves::ClassCurves(const Worker& worker, const SampleClasses& classes,
                         const SortedFeature& feature)
    : points_(2 * feature.listed + 4 * classes.sizes.size()),
      starts_(classes.sizes.size()),
      ends_(classes.sizes.size()) {
  const std::size_t count = classes.sizes.size();
  const bool sparse = !feature.zeros.empty();
  const Row *class_of = classes.of_sample.data(), *order = feature.ranking.order.data();
  const std::uint8_t* marks = feature.ranking.marks.data();
  Counts** ends = ends_.data();
  const Buffer<Row> tally(count);
  std::copy_n(classes.sizes.data(), count, tally.data());
  if (sparse) {
    for (std::size_t k = 0; k < count; ++k) tally[k] -= feature.zeros[k];
    for (const Row sample : feature.missing) --tally[class_of[sample]];
  } else if (feature.listed < classes.of_sample.size()) {
    std::fill_n(tally.data(), count, 0);
    worker.in_order(feature.listed, [&](std::size_t i) { ++tally[class_of[order[i]]]; });
  }
  Counts* next = points_.data();
  for (std::size_t k = 0; k < count; ++k) {
    *(starts_[k] = ends[k] = next) = {};
    next += 2 * std::size_t{std::exchange(tally[k], 0)} + 4;
  }

  Row seen = 0;
  double spread = 0;
  // Adds a group of `size` samples that holds `found` of class k.
  const auto extend = [&](std::size_t k, Row found, Row size) {
    Counts* end = ends[k];
    const Row before = end->of[kPositive];
    end[1] = {{seen - before, before}};
    end[2] = {{seen + size - before - found, before + found}};
    ends[k] = end + 2;
  };
  const auto pass = [&](Row size) {
    spread += double(size) * seen * (double(seen) + size);
    seen += size;
  };
  const auto walk = [&](std::size_t from, std::size_t stop) {
    std::size_t start = from;
    worker.in_order(stop - from, [&](std::size_t step) {
      const std::size_t i = from + step;
      const Row own = class_of[order[i]];
      if (marks[i] < kGroupEnd) return void(++tally[own]);
      const auto size = Row(i + 1 - start);
      if (size == 1) {
        extend(own, 1, 1);
      } else {
        ++tally[own];
        for (std::size_t j = 0; j < std::min<std::size_t>(size, count); ++j) {
          const std::size_t k = size < count ? class_of[order[start + j]] : j;
          if (tally[k]) extend(k, std::exchange(tally[k], 0), size);
        }
      }
      pass(size);
      start = i + 1;
    });
  };
  walk(0, feature.above_zeros);
  Row zeros = 0;
  for (const Row found : feature.zeros) zeros += found;
  for (std::size_t k = 0; sparse && k < count; ++k) extend(k, feature.zeros[k], zeros);
  pass(zeros);
  walk(feature.above_zeros, feature.listed);
  for (std::size_t k = 0; k < count; ++k) {
    const Row all = ends[k]->of[kPositive];
    *++ends[k] = {{seen - all, all}};
  }
  rank_spread_ = spread;
}

}  // namespace rankroc
