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

  // Takes up to kBlockRows values from `first` on. A sparse column has `samples`, and a dense one
  // may have `used`, which marks its missing values.
  void add(const Column& column, std::size_t first, std::size_t n, const Key* samples,
           const Class* used) {
    alignas(64) Key keys[kBlockRows];
    alignas(64) double values[kBlockRows + 8], amounts[kBlockRows + 8];
    read_keys(column, first, n, false, keys);
    Key listed[kBlockRows];
    std::size_t count = n;
    if (!samples) {  // A dense column's zeros are passed over.
      const Key zero = key_of_unit(column.type, 0);
      count = 0;
      for (std::size_t i = 0; i < n; ++i) {
        listed[count] = Key(first + i);
        count += (keys[i] != zero) | (used && used[first + i] == kOmitted);
      }
      for (std::size_t i = 0; i < count; ++i) keys[i] = keys[listed[i] - first];
      samples = listed;
    }
    keys_to_numbers(column.type, keys, count, values);
    for (std::size_t i = 0; used && i < count; ++i) {
      if (used[samples[i]] == kOmitted) values[i] = NAN;
    }
    const auto& logarithm = setting_.logarithm;
    std::fill_n(values + count, 8, 0);
    if (logarithm)
      routines().antilogs(values, count, logarithm->ln_base, logarithm->of_one_more, amounts);
    const Row* class_of = setting_.class_of;
    const double *weights = setting_.weights, *amount = logarithm ? amounts : values;
    ClassSums* __restrict all = sums_;
    double low = range_.low, high = range_.high;
    for (std::size_t i = 0; i < count; ++i) {
      const Row own = class_of[samples[i]];
      const double weight = weights ? weights[samples[i]] : 1, value = values[i];
      if (own == SampleClasses::kUnlabelled || !(weight > 0)) continue;
      if (!std::islessgreater(value, 0)) {
        if (std::isnan(value)) all[own].samples -= weight;
        continue;
      }
      all[own].nonzero += weight;
      all[own].values += weight * value;
      all[own].amounts += weight * amount[i];
      low = std::min(low, value), high = std::max(high, value);
    }
    range_ = {low, high};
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
