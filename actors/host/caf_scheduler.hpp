#pragma once

#include <caf/logger.hpp>

// A worker would name each job to CAF's logger, which is off, with a cast that costs as much as
// the rest of a message.
#undef CAF_PUSH_AID_FROM_PTR
#define CAF_PUSH_AID_FROM_PTR(job)

#include <caf/policy/unprofiled.hpp>
#include <caf/scheduler/coordinator.hpp>

#include <typeinfo>

#include "host/caf_actor.hpp"
#include "host/cores.hpp"
#include "host/job_queue.hpp"

namespace orrery {

/// A CAF scheduler policy that binds each worker to a core, and runs each actor on its home worker.
/// CAF's own policy steals work, which moves actors between cores and spins while nearly idle.
class PinnedPolicy : public caf::policy::unprofiled {
 public:
  // CAF fixes the names of these two types and of the functions.
  struct coordinator_data {
    explicit coordinator_data(caf::scheduler::abstract_coordinator* /*coordinator*/) {}

    /// Is set once it is known which cores to take.
    const std::atomic<const Cores*>* cores = nullptr;
  };
  struct worker_data {
    explicit worker_data(caf::scheduler::abstract_coordinator* /*coordinator*/) {}
    worker_data(const worker_data& /*empty*/) {}

    JobQueue<caf::resumable*> jobs;
    bool has_tried_binding = false;
    int spins = 0;
  };

  template <class Coordinator>
  void central_enqueue(Coordinator* self, caf::resumable* job) {
    const CafActor* actor = as_actor(job);
    self->worker_by_id(actor != nullptr ? actor->home_worker() : 0)->data().jobs.push_foreign(job);
  }

  template <class Worker>
  void external_enqueue(Worker* self, caf::resumable* job) {
    self->data().jobs.push_foreign(job);
  }

  template <class Worker>
  void internal_enqueue(Worker* self, caf::resumable* job) {
    if (const CafActor* actor = as_actor(job); actor == nullptr) {
      self->data().jobs.push_own(job, jobs_in_a_bundle);
    } else if (actor->home_worker() == self->id()) {
      self->data().jobs.push_own(job);
    } else {
      central_enqueue(self->parent(), job);
    }
  }

  template <class Worker>
  void resume_job_later(Worker* self, caf::resumable* job) {
    self->data().jobs.push_own(job);
  }

  template <class Worker>
  caf::resumable* dequeue(Worker* self) {
    worker_data& data = self->data();
    caf::resumable* job = data.jobs.pop(data.spins);
    if (const CafActor* later = as_actor(data.jobs.behind(1))) {
      later->prefetch_state();
    }
    if (const CafActor* next = as_actor(data.jobs.behind(0))) {
      next->prefetch_logic();
    }
    const Cores* cores = data.has_tried_binding ? nullptr : self->parent()->data().cores->load();
    if (cores != nullptr) {
      data.has_tried_binding = true;
      if (cores->bind(self->id())) {
        // Spinning pays only on a core of one's own, and while another worker may send a job.
        data.spins = cores->size() > 1 ? spins_before_sleep : 0;
      }
    }
    return job;
  }

  template <class Worker, class Visit>
  void foreach_resumable(Worker* self, Visit visit) {
    for (caf::resumable* job : self->data().jobs.drain()) {
      visit(job);
    }
  }

  template <class Coordinator, class Visit>
  void foreach_central_resumable(Coordinator* /*self*/, Visit /*visit*/) {}

 private:
  static constexpr int spins_before_sleep = 400;
  /// The gateway does not wait for all of a long round, so that other hosts can start on its first
  /// part.
  static constexpr std::size_t jobs_in_a_bundle = 48;

  /// Null for CAF's own helpers, and the gateway. They have no home.
  static const CafActor* as_actor(const caf::resumable* job) {
    return job != nullptr && typeid(*job) == typeid(CafActor) ? static_cast<const CafActor*>(job)
                                                              : nullptr;
  }
};

}  // namespace orrery
