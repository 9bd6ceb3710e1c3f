// A censored outcome, sorted once by time.
#pragma once

#include <memory>
#include <mutex>

#include "kernel/input/subjects.hpp"

namespace rankroc {

using Status = std::uint8_t;
inline constexpr Status kCensored = 0;
inline constexpr Status kEvent = 1;
inline constexpr Status kCompeting = 2;  // Any other cause.

class Censoring;

// Where censoring_of() keeps G. That refers to its timeline, so a move leaves it behind.
struct KeptCensoring {
  KeptCensoring() = default;
  KeptCensoring(KeptCensoring&&) noexcept {}
  KeptCensoring& operator=(KeptCensoring&&) noexcept {
    value.reset();
    return *this;
  }

  std::mutex mutex;
  std::shared_ptr<const Censoring> value;
};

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
  mutable KeptCensoring kept;

  std::size_t size() const { return order.size(); }
  bool has_groups() const { return last_in_group.data(); }
  bool closes_group(std::size_t time) const { return has_groups() && last_in_group[time]; }

  // Calls body(place, its time, whether it is the last of that time) for each place, in order.
  template <class Body>
  void each_place(const Worker& worker, Body body) const {
    if (times == size()) {
      return worker.in_order(times, [=](std::size_t place) { body(place, place, true); });
    }
    worker.in_order(size(),
                    [=, time = std::size_t{0}, first = starts.data()](std::size_t place) mutable {
                      const bool last = place + 1 == first[time + 1];
                      body(place, time, last);
                      time += last;
                    });
  }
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
