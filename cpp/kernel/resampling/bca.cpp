// The acceleration of the BCa interval.
//
// The influence of a random block of units is the sum of theirs, so its second and third moments
// estimate the same totals. With B blocks that adds a standard error of about 0.4 / B.
#include "kernel/resampling/replicate_summary.hpp"

namespace rankroc {
namespace {

constexpr std::size_t kBlocksPerStratum = 200;

struct Block {
  struct Member {
    Row row;
    double amount;
  };
  std::vector<Member> members;
  double copies = 1;  // How many such blocks it stands for.
  double weight = 0;
  double value = 0;

  void add(std::size_t row, double amount) {
    members.push_back({Row(row), amount});
    weight += amount;
  }
};

using Strata = std::vector<std::vector<Block>>;

Block& block_of(std::vector<Block>& blocks, std::size_t unit, std::size_t units,
                std::uint64_t seed) {
  blocks.resize(std::min(units, kBlocksPerStratum));
  return blocks[units == blocks.size() ? unit : child_seed(~seed, unit) % blocks.size()];
}

Strata make_blocks(const Worker& worker, const Arm& arm, const Resampling& plan) {
  const Subjects& subjects = *arm.subjects;
  const auto weight = [&](std::size_t row) {
    return subjects.weights.data() ? subjects.weights[row] : 1;
  };
  Strata strata(plan.strata.empty() ? 2 : plan.strata.size() - 1);
  if (!plan.strata.empty()) {
    worker.in_order(subjects.size(), [&](std::size_t row) {
      if (subjects.classes[row] == kOmitted) return;
      const auto end = std::ranges::upper_bound(plan.strata, arm.unit_of_row[row]);
      block_of(strata[end - plan.strata.begin() - 1], arm.unit_of_row[row] - end[-1],
               *end - end[-1], plan.seed)
          .add(row, weight(row));
    });
  } else if (const auto urn = make_urn(worker, subjects)) {
    worker.in_order(urn->rows.size(), [&](std::size_t i) {
      const std::size_t row = urn->rows[i];
      const Class c = subjects.classes[row];
      Block& block = plan.stratified ? block_of(strata[c], i - c * urn->counts.of[kNegative],
                                                urn->counts.of[c], plan.seed)
                                     : block_of(strata[0], i, urn->rows.size(), plan.seed);
      block.add(row, subjects.frequencies ? 1 : weight(row));
    });
  } else {
    // Large frequencies: one subject of a row stands for the row, and for the rows passed over.
    std::size_t seen[2] = {};
    worker.in_order(subjects.size(), [&](std::size_t row) {
      const Class c = subjects.classes[row];
      if (c == kOmitted) return;
      const std::size_t step = 1 + (subjects.counts.of[c] - 1) / kBlocksPerStratum;
      if (seen[c]++ % step == 0)
        strata[plan.stratified * c].push_back({{{Row(row), 1}}, double(step) * weight(row), 1});
    });
  }
  return strata;
}

}  // namespace

double acceleration(const Worker& worker, const Arm& arm, const Statistic& statistic,
                    const Resampling& plan) {
  const TieTable& table = *arm.table;
  const Buffer<Row> cell_of_group(table.groups);
  const std::size_t cells = merge_groups(worker, table, statistic.detail(), cell_of_group.data());
  std::vector<Weights> whole(cells);
  table.visit([&](auto curve) {
    worker.in_order(table.groups, [&](std::size_t g) {
      for (Class c : {kNegative, kPositive})
        whole[cell_of_group[g]].of[c] += curve[g + 1].of[c] - curve[g].of[c];
    });
  });
  const auto leave_out = [&](const Worker& task, Block& block) {
    const Buffer<Weights> points(cells + 1);
    const auto curve = tabulate(task, points.data(), cells, [&](Weights* amounts) {
      std::ranges::copy(whole, amounts);
      for (const auto [row, amount] : block.members) {
        double& left =
            amounts[cell_of_group[table.group_of_row[row]]].of[arm.subjects->classes[row]];
        left = left - amount < 1e-12 * amount ? 0 : left - amount;
      }
    });
    const bool usable = curve.back().of[kNegative] > 0 && curve.back().of[kPositive] > 0;
    block.value = usable ? evaluate(task, statistic, curve, table) : NAN;
  };

  double squares = 0, cubes = 0;
  for (std::vector<Block>& blocks : make_blocks(worker, arm, plan)) {
    worker.each(blocks.size(),
                [&](std::size_t b, const Worker& task) { leave_out(task, blocks[b]); });
    std::erase_if(blocks, [](const Block& block) { return !std::isfinite(block.value); });
    double weight = 0, count = 0, centre = 0;
    for (const Block& block : blocks) {
      weight += block.copies * block.weight;
      count += block.copies;
      centre += block.copies * (block.value - blocks[0].value);
    }
    for (const Block& block : blocks) {
      const double influence =
          (centre / count - (block.value - blocks[0].value)) * (1 - block.weight / weight);
      squares += block.copies * influence * influence;
      cubes += block.copies * influence * influence * influence;
    }
  }
  return squares > 0 ? cubes / (6 * squares * std::sqrt(squares)) : 0;
}

}  // namespace rankroc
