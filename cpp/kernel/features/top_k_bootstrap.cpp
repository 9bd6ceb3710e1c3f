// The bootstrap of a ranking of features. Every feature must see the same replicates, so several
// are drawn at once and carried side by side along each sorted feature.
#include "kernel/design/multinomial.hpp"
#include "kernel/features/screening.hpp"

namespace rankroc {
namespace {

constexpr std::size_t kTogether = kReplicateLanes / 2;  // As many as the registers hold.

struct alignas(64) Amounts {
  Row of[kTogether];

  static Amounts widened(const std::uint8_t* counts) {
    Amounts result;
    for (std::size_t r = 0; r < kTogether; ++r) result.of[r] = counts[r];
    return result;
  }

  template <class Combine>
  [[gnu::always_inline]] Amounts with(const Amounts& other, Combine combine) const {
    Amounts result;
    for (std::size_t r = 0; r < kTogether; ++r) result.of[r] = combine(of[r], other.of[r]);
    return result;
  }
  Amounts operator+(const Amounts& other) const { return with(other, std::plus{}); }
  Amounts operator-(const Amounts& other) const { return with(other, std::minus{}); }
};

// The labelled samples are drawn class by class.
struct SampleDraws {
  SampleDraws(const Worker& worker, const SampleClasses& classes, std::uint64_t seed)
      : multinomial{seed, {0}, false, {}}, member_of_sample(classes.of_sample.size()) {
    for (const Row size : classes.sizes) multinomial.starts.push_back(multinomial.members() + size);
    std::vector<Row> next = multinomial.starts;
    worker.in_order(member_of_sample.size(), [&](std::size_t sample) {
      const Row own = classes.of_sample[sample];
      member_of_sample[sample] = own == SampleClasses::kUnlabelled ? next.back() : next[own]++;
    });
  }

  Multinomial multinomial;
  Buffer<Row> member_of_sample;
};

// The running amounts drawn along one sorted feature, in kTogether replicates.
class RunningAmounts {
 public:
  RunningAmounts(const Worker& worker, const SampleClasses& classes, const SortedFeature& feature,
                 const Row* member_of_sample)
      : classes_(classes),
        member_of_sample_(member_of_sample),
        feature_(feature),
        curves_(worker, classes, feature),
        starts_(classes.sizes.size() + 1),
        slots_(feature.listed),
        members_(feature.listed),
        of_all_(feature.listed + 1),
        of_class_(feature.listed + classes.sizes.size()),
        at_zero_(classes.sizes.size()) {
    for (std::size_t k = 0; k < at_zero_.size(); ++k) {
      starts_[k + 1] = starts_[k] + curves_.of(k).back().of[kPositive] - zeros(k) + 1;
      of_class_[starts_[k]] = at_zero_[k] = {};
      all_zeros_ += zeros(k);
    }
    of_all_[0] = {};
    std::vector<std::size_t> next = starts_;
    worker.in_order(feature.listed, [&](std::size_t i) {
      const Row sample = feature.ranking.order[i];
      slots_[i] = next[classes.of_sample[sample]]++;
      members_[i] = member_of_sample[sample];
    });
  }

  // Takes the replicates of a set from `first_lane` on.
  void fill(const Worker& worker, const DrawCounts* counts, std::size_t first_lane) {
    const auto drawn = [=](Row member) { return Amounts::widened(counts[member].of + first_lane); };
    const Row* members = members_.data();
    const std::size_t* slots = slots_.data();
    Amounts *of_all = of_all_.data(), *of_class = of_class_.data();
    worker.in_order(feature_.listed, [=, last = feature_.listed - 1](std::size_t i) {
      __builtin_prefetch(counts + members[std::min(i + 24, last)]);
      const Amounts own = drawn(members[i]);
      of_all[i + 1] = of_all[i] + own;
      of_class[slots[i] + 1] = of_class[slots[i]] + own;
    });
    if (feature_.zeros.empty()) return;
    for (std::size_t k = 0; k < at_zero_.size(); ++k) {
      std::ranges::fill(at_zero_[k].of, classes_.sizes[k]);
      at_zero_[k] = at_zero_[k] - of_class[starts_[k + 1] - 1];
    }
    for (const Row sample : feature_.missing) {
      Amounts& own = at_zero_[classes_.of_sample[sample]];
      own = own - drawn(member_of_sample_[sample]);
    }
    all_at_zero_ = {};
    for (std::size_t k = 0; k < at_zero_.size(); ++k) all_at_zero_ = all_at_zero_ + at_zero_[k];
  }

  // Writes the score of class k in replicate r at scores[r * stride].
  void score(const Worker& worker, const Screen& screen, std::size_t k, double* scores,
             std::size_t stride) const {
    const Curve<std::uint32_t> curve = curves_.of(k);
    const Amounts *of_all = of_all_.data(), *of_class = of_class_.data() + starts_[k];
    const std::size_t own_zeros = zeros(k);
    // A point of the replicates' curves, as read(amounts) of the negatives and of the positives.
    const auto point = [&](std::size_t g, auto read) __attribute__((always_inline)) {
      const std::size_t place = total(curve[g]), own = curve[g].of[kPositive];
      if (place <= feature_.above_zeros)
        return std::pair{read(of_all[place]) - read(of_class[own]), read(of_class[own])};
      const auto positives = read(of_class[own - own_zeros]) + read(at_zero_[k]);
      return std::pair{read(of_all[place - all_zeros_]) + read(all_at_zero_) - positives,
                       positives};
    };
    const auto whole = [](const Amounts& amounts) { return amounts; };
    const Amounts negatives = point(curve.size() - 1, whole).first, top = negatives + negatives;
    std::uint64_t twice[kTogether] = {};
    worker.in_order(curve.size() / 2 - 1, [&](std::size_t group) {
      const auto from = point(2 * group + 1, whole), to = point(2 * group + 2, whole);
      const Amounts height = to.second - from.second, below = top - from.first - to.first;
      for (std::size_t r = 0; r < kTogether; ++r)
        twice[r] += std::uint64_t{height.of[r]} * below.of[r];
    });
    for (std::size_t r = 0; r < kTogether; ++r) {
      scores[r * stride] =
          !feature_.usable ? NAN : screen.score(worker, twice[r], curve.size(), [&](std::size_t g) {
            const auto at = point(g, [r](auto& all) { return all.of[r]; });
            return Counts{{at.first, at.second}};
          });
    }
  }

 private:
  Row zeros(std::size_t k) const { return feature_.zeros.empty() ? 0 : feature_.zeros[k]; }

  const SampleClasses& classes_;
  const Row* member_of_sample_;
  const SortedFeature& feature_;
  const ClassCurves curves_;
  std::vector<std::size_t> starts_;  // Of each class in of_class_.
  const Buffer<std::size_t> slots_;  // Of each listed sample there.
  const Buffer<Row> members_;        // Of each listed sample.
  const Buffer<Amounts> of_all_, of_class_, at_zero_;
  Amounts all_at_zero_{};
  std::size_t all_zeros_ = 0;
};

// Replaces one replicate's scores by each feature's claim on the `top` places.
void award_places(double* scores, std::size_t count, std::size_t top) {
  const Buffer<double> best(2 * top);  // All that beat `last` so far.
  std::size_t held = 0;
  double last = -HUGE_VAL;
  const auto cut = [&] {
    std::nth_element(best.data(), best.data() + top - 1, best.data() + held, std::greater{});
    last = best[top - 1];
    held = top;
  };
  for (std::size_t j = 0; j < count; ++j) {
    if (!(scores[j] > last)) continue;
    best[held++] = scores[j];
    if (held == 2 * top) cut();
  }
  if (held >= top) cut();
  std::size_t above = 0, level = 0;
  for (std::size_t j = 0; j < count; ++j) {
    above += scores[j] > last + kRoundingError;
    level += scores[j] >= last - kRoundingError;
  }
  const double share = level > above ? double(top - above) / double(level - above) : 0;
  for (std::size_t j = 0; j < count; ++j)
    scores[j] = scores[j] > last + kRoundingError    ? 1
                : scores[j] >= last - kRoundingError ? share
                                                     : 0;
}

std::size_t cells_of(const Features& features, const Screen& screen) {
  return (features.classes.sizes.size() - screen.first_class) * features.batch.vectors;
}

// Each round sorts the features again, and holds the draws and scores of this many replicates.
std::size_t round_size(const Features& features, const Screen& screen) {
  constexpr std::size_t kBytes = 32 << 20;
  const std::size_t each = sizeof(double) * cells_of(features, screen) + features.batch.rows;
  return std::clamp<std::size_t>(kBytes / each / kReplicateLanes, 1, 8) * kReplicateLanes;
}

}  // namespace

std::size_t top_share_rounds(const Features& features, const Screen& screen,
                             std::size_t replicates) {
  return (replicates - 1) / round_size(features, screen) + 1;
}

void top_shares(const Worker& worker, const Features& features, const Screen& screen,
                std::size_t top, std::size_t replicates, std::uint64_t seed, double* shares) {
  const SampleClasses& classes = features.classes;
  const std::size_t count = features.batch.vectors;
  const std::size_t cells = cells_of(features, screen), most = round_size(features, screen);
  const SampleDraws draws(worker, classes, seed);
  const std::size_t set_size = draws.multinomial.set_size();
  const Buffer<DrawCounts> counts(sets_of(std::min(most, replicates)) * set_size);
  const Buffer<double> scores(most * cells);
  std::fill_n(shares, cells, 0);
  for (std::size_t first = 0; first < replicates; first += most) {
    worker.check();
    const std::size_t size = std::min(most, replicates - first);
    worker.each(sets_of(size), [&](std::size_t set, const Worker& task) {
      draws.multinomial.draw_set(task, first / kReplicateLanes + set, &counts[set * set_size]);
    });
    const auto visit = [&](const Worker& task, std::size_t index, const SortedFeature& feature) {
      RunningAmounts running(task, classes, feature, draws.member_of_sample.data());
      for (std::size_t r = 0; r < size; r += kTogether) {
        if (feature.listed > kMaxLeaf) task.check();
        running.fill(task, &counts[r / kReplicateLanes * set_size], r % kReplicateLanes);
        double* own = &scores[r * cells + index];
        for (std::size_t k = screen.first_class; k < classes.sizes.size(); ++k)
          running.score(task, screen, k, own + (k - screen.first_class) * count, cells);
      }
    };
    features.each(worker, size, std::ref(visit));
    worker.each(size * (cells / count), [&](std::size_t ranking, const Worker&) {
      award_places(&scores[ranking * count], count, top);
    });
    worker.each_range(cells, 4096, [&](std::size_t from, std::size_t n, const Worker&) {
      for (std::size_t r = 0; r < size; ++r) {
        for (std::size_t j = from; j < from + n; ++j) shares[j] += scores[r * cells + j];
      }
    });
  }
  for (std::size_t j = 0; j < cells; ++j) shares[j] /= double(replicates);
}

}  // namespace rankroc
