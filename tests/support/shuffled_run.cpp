#include "tests/support/shuffled_run.hpp"

#include <map>

#include "clock/addresses.hpp"
#include "lp/runtime/lp_actor.hpp"
#include "lp/runtime/report_wire.hpp"
#include "tests/support/dice.hpp"

namespace orrery::test {
namespace {

struct Parcel {
  Address from = 0;
  Address to = 0;
  /// Empty to start the actor.
  Frame frame;
};

struct ParcelPool : Post {
  void send(Address to, FrameView frame) override {
    parcels.push_back({sender, to, {frame.begin(), frame.end()}});
  }
  void remind_after(std::chrono::milliseconds /*delay*/) override {}

  Address sender = 0;
  std::vector<Parcel> parcels;
};

}  // namespace

ClockNews run_shuffled(const Network& network, const Beliefs& beliefs,
                       std::vector<std::unique_ptr<Lp>> lps, LeasePolicy leases,
                       std::uint64_t order_seed, bool pauses) {
  MembershipBook authoritys_book;
  MembershipBook lps_book;
  Membership membership(network);
  membership.distances = beliefs.of_authority;
  authoritys_book.publish(membership);
  membership.distances = beliefs.of_lps;
  lps_book.publish(membership);
  std::map<Address, std::unique_ptr<Actor>> actors;
  ParcelPool pool;
  actors[authority_address] = make_authority_actor(authoritys_book, {leases});
  for (LpId lp = 0; lp < lps.size(); ++lp) {
    actors[address_of(lp)] = make_lp_actor(lps_book, lp, 0, std::move(lps[lp]));
    pool.send(address_of(lp), {});
  }
  Dice dice(order_seed);
  while (!pool.parcels.empty()) {
    std::swap(pool.parcels[dice.between(0, std::ssize(pool.parcels) - 1)], pool.parcels.back());
    const Parcel parcel = std::move(pool.parcels.back());
    pool.parcels.pop_back();
    if (pauses && dice.one_in(40)) {
      pool.send(authority_address, to_authority::pause());
    }
    pool.sender = parcel.to;
    if (parcel.to == driver_address) {
      if (parcel.from == authority_address) {
        ClockNews news = decode_news(parcel.frame);
        if (news.kind != ClockNews::Kind::paused) {
          return news;
        }
        pool.send(authority_address, to_authority::resume(Time::infinity()));
      } else {
        decode_report(parcel.frame);
      }
    } else if (parcel.frame.empty()) {
      actors.at(parcel.to)->start(pool);
    } else {
      actors.at(parcel.to)->receive(parcel.from, parcel.frame, pool);
    }
    if (pool.parcels.empty() || dice.one_in(2)) {
      pool.sender = authority_address;
      actors.at(authority_address)->settle(pool);
    }
  }
  return {.abort_message = "the run hangs"};
}

}  // namespace orrery::test
