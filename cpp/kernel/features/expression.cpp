#include "kernel/features/expression.hpp"

#include <cmath>

#include "kernel/simd/dispatch.hpp"

namespace rankroc {
namespace {

struct Setting {
  const Row* class_of;
  const double* weights;
  std::optional<Logarithm> logarithm;
  std::vector<double> class_weights;

  double weight(std::size_t sample) const { return weights ? weights[sample] : 1; }
};

// The sums of one feature.
class Tally {
 public:
  Tally(const Setting& setting, ClassSums* sums, ValueRange& range)
      : setting_(setting), sums_(sums), range_(range) {
    for (std::size_t k = 0; k < setting.class_weights.size(); ++k)
      sums[k] = {setting.class_weights[k], 0, 0, 0};
    range = {0, 0};
  }

  // Takes up to kBlockRows values from `first` on. If `used` is given, it marks missing values.
  void add(const Column& column, std::size_t first, std::size_t n, const Key* samples,
           const Class* used) {
    alignas(64) Key keys[kBlockRows];
    alignas(64) double values[kBlockRows + 8], amounts[kBlockRows + 8];
    Row kept[kBlockRows];
    read_keys(column, first, n, false, keys);
    keys_to_numbers(column.type, keys, n, values);
    std::size_t count = 0;
    for (std::size_t i = 0; i < n; ++i) {
      const double value = used && used[first + i] == kOmitted ? NAN : values[i];
      kept[count] = Row(samples ? samples[i] : first + i);
      values[count] = value;
      count += value != 0;
    }
    const auto& logarithm = setting_.logarithm;
    std::fill_n(values + count, 8, 0);
    if (logarithm)
      routines().antilogs(values, count, logarithm->ln_base, logarithm->of_one_more, amounts);
    ValueRange range = range_;
    for (std::size_t i = 0; i < count; ++i) {
      const Row own = setting_.class_of[kept[i]];
      const double weight = setting_.weight(kept[i]), value = values[i];
      if (own == SampleClasses::kUnlabelled || weight == 0) continue;
      ClassSums& sums = sums_[own];
      if (std::isnan(value)) {
        sums.samples -= weight;
        continue;
      }
      sums.nonzero += weight;
      sums.values += weight * value;
      sums.amounts += weight * (logarithm ? amounts[i] : value);
      range = {std::min(range.low, value), std::max(range.high, value)};
    }
    range_ = range;
  }

  // A plain logarithm of 0 stands for an amount of 1.
  void add_zeros() {
    if (!setting_.logarithm || setting_.logarithm->of_one_more) return;
    for (std::size_t k = 0; k < setting_.class_weights.size(); ++k)
      sums_[k].amounts += std::max(0.0, sums_[k].samples - sums_[k].nonzero);
  }

 private:
  const Setting& setting_;
  ClassSums* sums_;
  ValueRange& range_;
};

}  // namespace

void sum_classes(const Worker& worker, const Features& features, const double* weights,
                 std::optional<Logarithm> logarithm, ClassSums* sums, ValueRange* ranges) {
  const std::size_t n_classes = features.classes.sizes.size(), rows = features.batch.rows;
  Setting setting{features.classes.of_sample.data(), weights, logarithm,
                  std::vector<double>(n_classes)};
  worker.in_order(rows, [&](std::size_t sample) {
    if (const Row own = setting.class_of[sample]; own != SampleClasses::kUnlabelled)
      setting.class_weights[own] += setting.weight(sample);
  });
  const auto tally = [&](const Worker& task, std::size_t index, std::size_t n, auto add_block) {
    Tally own(setting, sums + index * n_classes, ranges[index]);
    for (std::size_t done = 0; done < n; done += kBlockRows) {
      if (done && done % kPassRows == 0) task.check();
      add_block(own, done, std::min(kBlockRows, n - done));
    }
    own.add_zeros();
  };
  if (!features.sparse) {
    const auto run = [&](const Worker& task, const Vector& vector) {
      const Class* used = vector.subjects.missing ? vector.subjects.classes.data() : nullptr;
      tally(task, vector.index, rows, [&](Tally& own, std::size_t first, std::size_t n) {
        own.add(vector.scores[0].column, first, n, nullptr, used);
      });
    };
    return void(run_batch(worker, features.batch, {std::ref(run), 2}));
  }
  const SparseMatrix& matrix = *features.sparse;
  features.each_index(worker, 2, [&](const Worker& task, std::size_t index) {
    const std::size_t start = matrix.starts[index];
    tally(task, index, matrix.starts[index + 1] - start,
          [&](Tally& own, std::size_t done, std::size_t n) {
            alignas(64) Key samples[kBlockRows];
            matrix.read_indices(start + done, n, rows, samples);
            own.add(matrix.values, start + done, n, samples, nullptr);
          });
  });
}

}  // namespace rankroc
