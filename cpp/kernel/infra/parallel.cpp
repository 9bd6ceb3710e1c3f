#include "kernel/infra/parallel.hpp"

#include "kernel/infra/buffer.hpp"

#ifdef __linux__
#include <pthread.h>
#include <sched.h>
#endif

namespace rankroc {
namespace {

// Unwinds a thread after another one has failed.
struct Abandoned {};

// Waking a sleeping thread takes longer than most gaps between two loops of one call.
template <class Ready>
void spin_briefly(Ready ready) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
  while (!ready() && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
}

// Linux often queues a new thread behind its busy parent for milliseconds, beside an idle CPU.
void move_off_this_cpu([[maybe_unused]] std::thread& thread) {
#ifdef __linux__
  cpu_set_t allowed;
  const int cpu = sched_getcpu();
  if (cpu < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  cpu_set_t others = allowed;
  CPU_CLR(cpu, &others);
  if (pthread_setaffinity_np(thread.native_handle(), sizeof others, &others) == 0) {
    pthread_setaffinity_np(thread.native_handle(), sizeof allowed, &allowed);
  }
#endif
}

}  // namespace

Team::~Team() {
  if (helpers_.empty()) return;
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
    ++generation_;
  }
  changed_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

void Team::hire(std::size_t helpers) {
  try {
    while (helpers_.size() < std::min<std::size_t>(helpers, threads_ - 1)) {
      helpers_.emplace_back([this, index = unsigned(helpers_.size() + 1)] { serve(index); });
      move_off_this_cpu(helpers_.back());
    }
  } catch (const std::exception&) {
    threads_ = unsigned(helpers_.size() + 1);  // The threads that did start do all the work.
  }
}

void Team::run(std::size_t tasks, unsigned width, const Body& body) {
  std::unique_lock lock(mutex_);
  body_ = &body;
  tasks_ = tasks;
  width_ = width;
  next_task_ = 0;
  ++generation_;
  lock.unlock();
  changed_.notify_all();
  hire(std::min<std::size_t>(tasks, width) - 1);
  take_tasks(0, tasks, body);

  const auto idle = [this] { return busy_ == 0; };
  spin_briefly(idle);
  lock.lock();
  body_ = nullptr;
  while (!changed_.wait_for(lock, kPollInterval / 2, idle)) {
    lock.unlock();
    try {
      check(0);
    } catch (...) {
      fail();
    }
    lock.lock();
  }
  if (error_) std::rethrow_exception(error_);
}

void Team::serve(unsigned index) {
  if (!prepare_thread()) return;
  for (unsigned seen = 0;;) {
    const auto news = [&] { return generation_ != seen; };
    spin_briefly(news);
    std::unique_lock lock(mutex_);
    changed_.wait(lock, news);
    if (closing_) return;
    seen = generation_;
    if (!body_ || index >= width_) continue;
    ++busy_;
    const Body& body = *body_;
    const std::size_t tasks = tasks_;
    lock.unlock();
    take_tasks(index, tasks, body);
    lock.lock();
    --busy_;
    lock.unlock();
    changed_.notify_all();
  }
}

void Team::take_tasks(unsigned index, std::size_t tasks, const Body& body) {
  const Worker worker(this, index, 1);
  try {
    for (std::size_t task; (task = next_task_++) < tasks;) {
      check(index);
      body(task, worker);
    }
  } catch (...) {
    fail();
  }
}

void Team::check(unsigned index) {
  if (failed_.load(std::memory_order_relaxed)) throw Abandoned{};
  if (index != 0 || !poll_ || Clock::now() < next_poll_) return;
  poll_(done_);
  next_poll_ = Clock::now() + kPollInterval;
}

void Team::fail() {
  const std::lock_guard lock(mutex_);
  if (!error_) error_ = std::current_exception();
  failed_ = true;
}

}  // namespace rankroc
