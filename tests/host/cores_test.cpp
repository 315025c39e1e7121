#include "host/cores.hpp"

#include <doctest/doctest.h>
#include <sched.h>

#include <set>
#include <thread>

#include "clock/addresses.hpp"
#include "host/actor_host.hpp"

namespace orrery::test {
namespace {

/// The CPUs that the kernel lets the calling thread run on.
std::set<unsigned> own_affinity() {
  cpu_set_t mask;
  sched_getaffinity(0, sizeof mask, &mask);
  std::set<unsigned> cpus;
  for (unsigned cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &mask)) {
      cpus.insert(cpu);
    }
  }
  return cpus;
}

struct Sightings {
  std::set<std::set<unsigned>> affinities;
  std::set<std::thread::id> threads;
};

/// Passes a frame on, one byte shorter, and notes where it ran.
class RelayActor : public Actor {
 public:
  RelayActor(Address next, Sightings& sightings) : next_(next), sightings_(sightings) {}

  void receive(Address /*from*/, FrameView frame, Post& post) override {
    sightings_.affinities.insert(own_affinity());
    sightings_.threads.insert(std::this_thread::get_id());
    post.send(frame.size() > 1 ? next_ : driver_address, Frame(frame.size() - 1));
  }

 private:
  Address next_;
  Sightings& sightings_;
};

/// Where each of six actors, homed on the workers in turn, ran while frames went round them.
std::vector<Sightings> sight_actors(const Cores& cores, std::size_t workers) {
  std::vector<Sightings> sightings(6);
  ActorHost host(workers);
  host.pin(cores);
  for (LpId lp = 0; lp < sightings.size(); ++lp) {
    host.spawn(address_of(lp), lp % workers,
               std::make_unique<RelayActor>(address_of((lp + 1) % 6), sightings[lp]));
  }
  for (LpId lp = 0; lp < sightings.size(); ++lp) {
    host.send(address_of(lp), Frame(200));
  }
  for (std::size_t done = 0; done < sightings.size(); ++done) {
    REQUIRE(host.receive(std::chrono::minutes(1)));
  }
  return sightings;
}

TEST_CASE("an actor always runs on its home worker, which the kernel holds to one CPU") {
  const std::set<unsigned> allowed = own_affinity();
  const Cores cores(2);
  // The third worker has no core of its own, and keeps the process's set.
  const std::vector<Sightings> sightings = sight_actors(cores, 3);
  for (std::size_t actor = 0; actor < sightings.size(); ++actor) {
    const std::optional<unsigned> cpu = cores.cpu_of(actor % 3);
    CHECK(sightings[actor].affinities ==
          std::set<std::set<unsigned>>{cpu ? std::set{*cpu} : allowed});
    CHECK(sightings[actor].threads.size() == 1);
    CHECK(sightings[actor].threads == sightings[actor % 3].threads);
    CHECK(sightings[actor].threads != sightings[(actor + 1) % 3].threads);
  }
  CHECK(own_affinity() == allowed);
}

TEST_CASE("workers stay within the process's own CPU set") {
  const unsigned last_cpu = *own_affinity().rbegin();
  std::thread([&] {
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(last_cpu, &only);
    sched_setaffinity(0, sizeof only, &only);
    const Cores cores(2);
    CHECK(cores.size() <= 1);
    for (const Sightings& actor : sight_actors(cores, 2)) {
      CHECK(actor.affinities == std::set<std::set<unsigned>>{{last_cpu}});
    }
  }).join();
}

TEST_CASE("two runs do not claim the same CPU") {
  const Cores first(1);
  const Cores second(own_affinity().size());
  for (std::size_t worker = 0; worker < second.size(); ++worker) {
    CHECK(second.cpu_of(worker) != first.cpu_of(0));
  }
  CHECK(first.size() + second.size() <= own_affinity().size());
}

}  // namespace
}  // namespace orrery::test
