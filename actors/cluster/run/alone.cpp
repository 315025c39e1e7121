#include "cluster/run/alone.hpp"

#include "base/invariant.hpp"
#include "clock/addresses.hpp"
#include "cluster/placement.hpp"
#include "host/actor_host.hpp"
#include "lp/roles.hpp"
#include "lp/runtime/lp_actor.hpp"
#include "lp/runtime/report_wire.hpp"

namespace orrery {
namespace {

Network network_of(const OwnKind& kind, std::uint32_t count) {
  std::vector<Channel> channels;
  if (kind.peer_lookahead) {
    channels.push_back({0, 0, std::string(channel_kind::peer), *kind.peer_lookahead});
  }
  return {{{kind.name, numbered_members(kind.name, count)}}, channels};
}

}  // namespace

ClockNews run_kind_alone(const OwnKind& kind, const AloneOptions& options) {
  MembershipBook book;
  book.publish(Membership(network_of(kind, options.count)));
  const Network& network = book.latest().network;
  const Cores cores(options.threads);
  ActorHost host(options.threads);
  host.pin(cores);
  host.spawn(
      authority_address, 0,
      make_authority_actor(book, {.leases = lease_policy(book.latest(), options.threads, false),
                                  .on_stall = options.on_warning}));
  for (LpId lp = 0; lp < network.lp_count(); ++lp) {
    host.spawn(address_of(lp), lp % options.threads,
               make_lp_actor(book, lp, options.seed, options.make_lp(lp)));
  }
  host.start(authority_address);
  for (LpId lp = 0; lp < network.lp_count(); ++lp) {
    host.start(address_of(lp));
  }
  while (true) {
    const auto delivery = host.receive(std::chrono::hours(1));
    if (delivery && delivery->from == authority_address) {
      ClockNews news = decode_news(delivery->frame);
      if (news.kind == ClockNews::Kind::aborted) {
        throw InvariantError(news.abort_message);
      }
      return news;
    }
    if (delivery) {
      decode_report(delivery->frame);  // Throws InputError if the LP has met bad input.
    }
  }
}

}  // namespace orrery
