#include "kernel/survival/timeline.hpp"

#include <cmath>

#include "kernel/order/ranking.hpp"

namespace rankroc {
namespace {

void read_status(const Column& events, std::size_t first, std::size_t n, Status* status) {
  constexpr std::size_t kBlock = 512;
  const Buffer<Key> keys(kBlock);
  const Buffer<double> codes(kBlock);
  const bool floating = is_floating(events.type);
  const Key zero = key_of_unit(events.type, 0), one = key_of_unit(events.type, 1);
  for (const std::size_t stop = first + n; first < stop; first += kBlock) {
    const std::size_t count = std::min(kBlock, stop - first);
    const KeyRange range = read_keys(events, first, count, false, keys.data());
    bool bad = range.low < zero || (floating && range.high >= kInfinityKey);
    if (floating && !bad) {
      keys_to_numbers(events.type, keys.data(), count, codes.data());
      for (std::size_t i = 0; i < count; ++i) bad |= codes[i] != std::floor(codes[i]);
    }
    if (bad) throw BadInput(BadInput::kLabels);
    const Key* __restrict in = keys.data();
    Status* __restrict out = status + first;
    for (std::size_t i = 0; i < count; ++i) out[i] = Status((in[i] > zero) + (in[i] > one));
  }
}

// The sort leaves tied rows in any order, on which sums of weights would depend.
void order_ties(const Worker& worker, Timeline& line) {
  const Row* time_of_row = line.time_of_row.data();
  const Status* status = line.status_of_row.data();
  const Buffer<Row> cursors(2 * line.times);
  Row *next = cursors.data(), *order = line.order.data();
  worker.in_order(line.times, [&](std::size_t time) {
    next[2 * time] = line.starts[time];
    next[2 * time + 1] = line.first_censored[time];
  });
  worker.in_order(line.size(), [=](std::size_t row) {
    order[next[2 * std::size_t{time_of_row[row]} + (status[row] == kCensored)]++] = Row(row);
  });
}

}  // namespace

Timeline make_timeline(const Worker& worker, std::size_t n, const Column& times,
                       const Column& events) {
  Timeline line;
  line.status_of_row = Buffer<Status>(n);
  // The sort carries a class with each row. Here that is whether the row has an event.
  Buffer<Class> observed(n);
  worker.each_range(n, kPassRows, [&](std::size_t first, std::size_t count, const Worker&) {
    read_status(events, first, count, line.status_of_row.data());
    const Status* __restrict in = line.status_of_row.data();
    Class* __restrict out = observed.data();
    for (std::size_t row = first; row < first + count; ++row) out[row] = in[row] != kCensored;
  });
  Ranking ranking = rank(worker, {times, false, observed.data(), n, n});
  line.order = std::move(ranking.order);
  line.starts = Buffer<Row>(n + 1);
  line.first_censored = Buffer<Row>(n);
  line.time_of_row = Buffer<Row>(n);

  const std::uint8_t* marks = ranking.marks.data();
  Row *order = line.order.data(), *starts = line.starts.data(),
      *first_censored = line.first_censored.data(), *time_of_row = line.time_of_row.data();
  Row time = 0, events_end = starts[0] = 0;
  worker.in_order(n, [&](std::size_t place) {
    const bool last = marks[place] & kTieGroupEnd;
    time_of_row[order[place]] = time;
    first_censored[time] = events_end += marks[place] & kPositive;
    starts[time + std::size_t{1}] = Row(place + 1);
    events_end = last ? Row(place + 1) : events_end;
    time += last;
  });
  line.times = time;
  if (line.times < n) order_ties(worker, line);

  line.status = std::move(observed);
  worker.each_range(n, kPassRows, [&](std::size_t first, std::size_t count, const Worker&) {
    const Status* __restrict in = line.status_of_row.data();
    Status* __restrict out = line.status.data();
    for (std::size_t place = first; place < first + count; ++place) out[place] = in[order[place]];
  });
  return line;
}

Timeline by_group(const Worker& worker, const Timeline& timeline, const Row* group_of_row) {
  const Buffer<std::uint64_t> keys(timeline.size());
  worker.in_order(keys.size(), [&](std::size_t row) {
    keys[row] = std::uint64_t{group_of_row[row]} * timeline.times + timeline.time_of_row[row];
  });
  Timeline line = make_timeline(
      worker, keys.size(), {reinterpret_cast<const char*>(keys.data()), 8, Dtype::kUInt64},
      {reinterpret_cast<const char*>(timeline.status_of_row.data()), 1, Dtype::kUInt8});
  const auto group_at = [&](std::size_t time) {
    return group_of_row[line.order[line.starts[time]]];
  };
  line.last_in_group = Buffer<bool>(line.times);
  worker.in_order(line.times, [&](std::size_t time) {
    line.last_in_group[time] = time + 1 == line.times || group_at(time) != group_at(time + 1);
  });
  return line;
}

std::size_t reach_of(const Timeline& timeline, const Column& times, const Column& horizon) {
  const Buffer<Key> key(1);
  const auto key_at = [&](const Column& column, std::size_t row) {
    return read_keys(column, row, 1, false, key.data()).low;
  };
  const Key limit = key_at(horizon, 0);
  const Row* starts = timeline.starts.data();
  const auto is_within = [&](Row place) { return key_at(times, timeline.order[place]) <= limit; };
  return std::size_t(std::partition_point(starts, starts + timeline.times, is_within) - starts);
}

}  // namespace rankroc
