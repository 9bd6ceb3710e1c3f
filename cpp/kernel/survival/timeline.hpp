// A censored outcome, sorted once by time.
#pragma once

#include "kernel/input/subjects.hpp"

namespace rankroc {

using Status = std::uint8_t;
inline constexpr Status kCensored = 0;
inline constexpr Status kEvent = 1;
inline constexpr Status kCompeting = 2;  // Any other cause.

// A place is a position in `order`, and a time is a position among the distinct times. Time t has
// the places [starts[t], starts[t + 1]): first its events of any cause, then, from
// first_censored[t], its censored rows. Within each of the two, the rows ascend.
struct Timeline {
  std::size_t times = 0;
  Buffer<Row> order;           // The row at each place.
  Buffer<Status> status;       // Of each place.
  Buffer<Row> starts;          // times + 1 of them are set.
  Buffer<Row> first_censored;  // Of each time.
  Buffer<Row> time_of_row;
  Buffer<Status> status_of_row;
  Buffer<bool> last_in_group;  // Of each time, if there are groups. See by_group().

  std::size_t size() const { return order.size(); }
  bool has_groups() const { return last_in_group.data(); }
  bool closes_group(std::size_t time) const { return has_groups() && last_in_group[time]; }
};

// Throws BadInput: kMissing for a NaN time, and kLabels for an event code that is no whole number
// from 0 up.
Timeline make_timeline(const Worker& worker, std::size_t n, const Column& times,
                       const Column& events);

// The timelines of the groups, end to end. It has no reach but `times`.
Timeline by_group(const Worker& worker, const Timeline& timeline, const Row* group_of_row);

// A horizon's reach: how many distinct times are at most `horizon`, one value of the times' type.
std::size_t reach_of(const Timeline& timeline, const Column& times, const Column& horizon);

}  // namespace rankroc
