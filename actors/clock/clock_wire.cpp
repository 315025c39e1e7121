#include "clock/clock_wire.hpp"

#include <utility>

#include "base/invariant.hpp"

namespace orrery {

void RequestWriter::add(const Send& send) {
  auto out = forms_.next().initSend();
  out.setArrival(send.stamp.arrival.ns());
  out.setSeq(send.stamp.seq);
  out.setReceiver(send.receiver);
  out.setChannel(send.stamp.channel);
  out.setDaemon(send.urgency == Urgency::daemon);
}

FrameView RequestWriter::finish(const ClockRequest& request) {
  auto out = forms_.next().initRequest();
  out.setKind(static_cast<wire::ToAuthority::Kind>(request.kind));
  out.setClock(request.clock.ns());
  out.setTarget(request.target.ns());
  out.setDaemonTarget(request.daemon_target.ns());
  out.setUnhandled(request.unhandled);
  const ByteBuffer& frame = forms_.bytes();
  return {frame.data(), frame.size()};
}

FrameView encode_grant(const Grant& grant) {
  static thread_local FlatForm<wire::ToLp> form;
  auto out = form.blank().initGrant();
  out.setTime(grant.time.ns());
  out.setUntil(grant.until.ns());
  out.setHorizon(grant.horizon.ns());
  out.setSendBudget(grant.send_budget);
  out.setReleased(grant.released);
  return form.frame();
}

bool decode_request(FrameView frame, LpId lp, ClockRequest& request) {
  request.lp = lp;
  request.sends.clear();
  bool is_request = false;
  Decoded<wire::ToAuthority>(frame).for_each([&](const wire::ToAuthority::Reader& root) {
    if (std::exchange(is_request, root.isRequest())) {
      throw InvariantError("a frame goes on after its request");
    }
    if (is_request) {
      const auto in = root.getRequest();
      request.kind = static_cast<ClockRequest::Kind>(in.getKind());
      request.clock = Time::from_ns(in.getClock());
      request.target = Time::from_ns(in.getTarget());
      request.daemon_target = Time::from_ns(in.getDaemonTarget());
      request.unhandled = in.getUnhandled();
    } else if (root.isSend()) {
      const auto in = root.getSend();
      Send& send = request.sends.emplace_back();
      send.stamp = {Time::from_ns(in.getArrival()), lp, in.getChannel(), in.getSeq()};
      send.receiver = in.getReceiver();
      send.urgency = in.getDaemon() ? Urgency::daemon : Urgency::essential;
    }
  });
  if (!is_request && !request.sends.empty()) {
    throw InvariantError("a frame has sends, but no request");
  }
  return is_request;
}

Grant decode_grant(const wire::ToLp::Grant::Reader& in) {
  return {.time = Time::from_ns(in.getTime()),
          .until = Time::from_ns(in.getUntil()),
          .horizon = Time::from_ns(in.getHorizon()),
          .send_budget = in.getSendBudget(),
          .released = in.getReleased()};
}

Frame encode_news(const ClockNews& news) {
  return encode<wire::ClockNews>([&](wire::ClockNews::Builder out) {
    out.setKind(static_cast<wire::ClockNews::Kind>(news.kind));
    out.setAbortMessage(news.abort_message);
    out.setComplete(news.complete);
    out.setTime(news.time.ns());
    out.setGrants(news.grants);
    out.setRecoveries(news.recoveries);
    out.setMessages(news.messages);
    out.setCommands(news.commands);
    auto lp = news.table.begin();
    for (auto row : out.initTable(list_size(news.table))) {
      row.setName(lp->name);
      row.setState(lp->state);
      row.setClock(lp->clock.ns());
      row.setTarget(lp->target.ns());
      row.setNext(lp->next.ns());
      row.setBound(lp->bound.ns());
      row.setBoundedBy(lp->bounded_by);
      row.setHost(lp->host);
      ++lp;
    }
  });
}

ClockNews decode_news(const Frame& frame) {
  Decoded<wire::ClockNews> decoded(frame);
  const auto in = decoded.root();
  ClockNews news{static_cast<ClockNews::Kind>(in.getKind()),
                 to_string(in.getAbortMessage()),
                 in.getComplete(),
                 Time::from_ns(in.getTime()),
                 in.getGrants(),
                 in.getRecoveries(),
                 in.getMessages(),
                 in.getCommands()};
  for (const auto row : in.getTable()) {
    news.table.push_back({to_string(row.getName()), to_string(row.getState()),
                          Time::from_ns(row.getClock()), Time::from_ns(row.getTarget()),
                          Time::from_ns(row.getNext()), Time::from_ns(row.getBound()),
                          to_string(row.getBoundedBy()), to_string(row.getHost())});
  }
  return news;
}

void to_wire(const Membership& membership, wire::Membership::Builder out) {
  const Network& network = membership.network;
  auto classes = out.initClasses(list_size(network.classes()));
  for (ClassId id = 0; id < classes.size(); ++id) {
    const LpClass& lp_class = network.classes()[id];
    classes[id].setName(lp_class.name);
    classes[id].setJoinsAt(lp_class.joins_at.value_or(Time::infinity()).ns());
    classes[id].setLeavesAt(lp_class.leaves_at.value_or(Time::infinity()).ns());
    classes[id].setPartOf(lp_class.part_of.value_or(id));
    auto members = classes[id].initMembers(list_size(lp_class.members));
    for (unsigned member = 0; member < members.size(); ++member) {
      members.set(member, lp_class.members[member]);
    }
  }
  auto channels = out.initChannels(list_size(network.channels()));
  for (ChannelId id = 0; id < channels.size(); ++id) {
    const Channel& channel = network.channels()[id];
    channels[id].setFrom(channel.from);
    channels[id].setTo(channel.to);
    channels[id].setKind(channel.kind);
    channels[id].setLookahead(channel.lookahead.ns());
    channels[id].setIsPassive(channel.is_passive);
  }
}

Membership from_wire(wire::Membership::Reader in) {
  const auto if_finite = [](std::int64_t ns) {
    return Time::from_ns(ns).is_finite() ? std::optional(Time::from_ns(ns)) : std::nullopt;
  };
  if (in.getClasses().size() > max_classes) {
    throw InvariantError("a membership has more classes than a run can");
  }
  std::vector<LpClass> classes;
  for (const auto lp_class : in.getClasses()) {
    classes.push_back({to_string(lp_class.getName()),
                       {},
                       if_finite(lp_class.getJoinsAt()),
                       if_finite(lp_class.getLeavesAt())});
    if (lp_class.getPartOf() + 1 < classes.size()) {
      classes.back().part_of = lp_class.getPartOf();
    }
    for (const auto member : lp_class.getMembers()) {
      classes.back().members.push_back(to_string(member));
    }
  }
  std::vector<Channel> channels;
  for (const auto channel : in.getChannels()) {
    channels.push_back({channel.getFrom(), channel.getTo(), to_string(channel.getKind()),
                        Time::from_ns(channel.getLookahead()), channel.getIsPassive()});
  }
  return Membership({std::move(classes), std::move(channels)});
}

namespace to_authority {

using Builder = wire::ToAuthority::Builder;

Frame abort(const std::string& reason) {
  return encode<wire::ToAuthority>([&](Builder out) { out.setAbort(reason); });
}

Frame interrupt() {
  return encode<wire::ToAuthority>([](Builder out) { out.setInterrupt(); });
}

Frame abandon() {
  return encode<wire::ToAuthority>([](Builder out) { out.setAbandon(); });
}

Frame pause() {
  return encode<wire::ToAuthority>([](Builder out) { out.setPause(); });
}

Frame resume(Time next_pause_at) {
  return encode<wire::ToAuthority>([&](Builder out) { out.setResume(next_pause_at.ns()); });
}

Frame ask_status(bool with_table) {
  return encode<wire::ToAuthority>([&](Builder out) { out.setAskStatus(with_table); });
}

Frame pace(Time present, std::span<const Time> arrivals) {
  return encode<wire::ToAuthority>([&](Builder out) {
    auto fields = out.initPace();
    fields.setPresent(present.ns());
    auto list = fields.initArrivals(list_size(arrivals));
    for (unsigned i = 0; i < list.size(); ++i) {
      list.set(i, arrivals[i].ns());
    }
  });
}

}  // namespace to_authority

}  // namespace orrery
