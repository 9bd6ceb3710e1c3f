// The parallel loop, with interruption and progress.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace rankroc {

class Team;

// Rows between checks for interruption in a simple pass.
inline constexpr std::size_t kPassRows = 1 << 17;

// One thread's handle on a team. The leader's loops are shared out; loops nested in them are not.
class Worker {
 public:
  Worker() = default;  // Works alone and is never interrupted.
  Worker(Team* team, unsigned index, unsigned width) : team_(team), index_(index), width_(width) {}

  // How many threads each() may use.
  unsigned width() const { return width_; }
  // Which of those threads a task's worker is, for per-thread state.
  unsigned lane_of(const Worker& task) const { return width_ > 1 ? task.index_ : 0; }
  Worker limited_to(std::size_t threads) const {
    return {team_, index_, unsigned(std::clamp<std::size_t>(threads, 1, width_))};
  }

  // Throws if the call has been interrupted or has failed on another thread.
  void check() const;
  void report_done(std::size_t units) const;

  // Calls body(task, worker) for each task, in any order.
  template <class Body>
  void each(std::size_t tasks, Body&& body) const;

  // Calls body(first, count, worker) on pieces of [0, n), in order if there is one thread.
  template <class Body>
  void each_range(std::size_t n, std::size_t grain, Body&& body) const {
    if (n <= grain) return n ? void(body(std::size_t{0}, n, limited_to(1))) : void();
    each((n + grain - 1) / grain, [&](std::size_t task, const Worker& worker) {
      body(task * grain, std::min(grain, n - task * grain), worker);
    });
  }

  // Calls body(i) for each i in [0, n), in order on this thread.
  template <class Body>
  void in_order(std::size_t n, Body body) const {
    for (std::size_t first = 0, stop; first < n; first = stop) {
      if (first) check();
      // At first, each write to a random place in a large fresh buffer has a huge page cleared.
      stop = std::min(n, first + (n > 32 * kPassRows && first < n / 1024 ? 16 : kPassRows));
      for (std::size_t i = first; i < stop; ++i) body(i);
    }
  }

 private:
  Team* team_ = nullptr;
  unsigned index_ = 0;
  unsigned width_ = 1;
};

// Threads that start when first needed and end with the call, which keeps fork safe.
class Team {
 public:
  // Called on the leading thread about every 50 ms with the units done. It throws to interrupt.
  using Poll = std::function<void(std::size_t)>;
  using Body = std::function<void(std::size_t, const Worker&)>;

  explicit Team(unsigned threads, Poll poll = {}) : threads_(threads), poll_(std::move(poll)) {}
  ~Team();

  Worker leader() { return {this, 0, threads_}; }

 private:
  friend class Worker;
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kPollInterval{50};

  void run(std::size_t tasks, unsigned width, const Body& body);
  void hire(std::size_t helpers);
  void serve(unsigned index);
  void take_tasks(unsigned index, std::size_t tasks, const Body& body);
  void check(unsigned index);
  void fail();

  unsigned threads_;
  Poll poll_;
  Clock::time_point next_poll_ = Clock::now() + kPollInterval;
  std::vector<std::thread> helpers_;

  std::mutex mutex_;
  std::condition_variable changed_;
  const Body* body_ = nullptr;  // The open loop, if any.
  std::size_t tasks_ = 0;
  unsigned width_ = 0;
  bool closing_ = false;
  std::exception_ptr error_;
  std::atomic<unsigned> generation_ = 0;
  std::atomic<unsigned> busy_ = 0;
  std::atomic<bool> failed_ = false;
  alignas(64) std::atomic<std::size_t> next_task_ = 0;
  std::atomic<std::size_t> done_ = 0;
};

inline void Worker::check() const {
  if (team_) team_->check(index_);
}

inline void Worker::report_done(std::size_t units) const {
  if (team_) team_->done_.fetch_add(units, std::memory_order_relaxed);
}

template <class Body>
void Worker::each(std::size_t tasks, Body&& body) const {
  if (width_ > 1 && tasks > 1) return team_->run(tasks, width_, std::ref(body));
  const Worker alone = limited_to(1);
  for (std::size_t task = 0; task < tasks; ++task) {
    if (task) check();
    body(task, alone);
  }
}

// Adds up piece(first, count).of over [0, n), in a fixed order whichever threads computed them.
template <class Piece>
auto sum_pieces(const Worker& worker, std::size_t n, Piece piece) {
  using Sums = decltype(piece(0, n));
  if (n <= kPassRows) return piece(0, n);
  std::vector<Sums> parts((n + kPassRows - 1) / kPassRows);
  worker.each_range(n, kPassRows, [&](std::size_t first, std::size_t count, const Worker&) {
    parts[first / kPassRows] = piece(first, count);
  });
  Sums sums{};
  for (const Sums& part : parts) {
    for (std::size_t k = 0; k < std::size(sums.of); ++k) sums.of[k] += part.of[k];
  }
  return sums;
}

}  // namespace rankroc
