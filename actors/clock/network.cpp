#include "clock/network.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <tuple>

#include "base/invariant.hpp"

namespace orrery {
namespace {

/// The indices below `count`, sorted by `key`. Equal keys are a fault.
template <class KeyOf>
std::vector<std::uint32_t> sorted_indices(std::size_t count, KeyOf key, const char* what) {
  std::vector<std::uint32_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, key);
  if (std::ranges::adjacent_find(order, {}, key) != order.end()) {
    throw InvariantError(fmt::format("{} is declared twice", what));
  }
  return order;
}

}  // namespace

std::vector<std::string> numbered_members(const std::string& name, std::int64_t count) {
  std::vector<std::string> members;
  members.reserve(count);
  for (std::int64_t member = 0; member < count; ++member) {
    members.push_back(name + "-" + std::to_string(member));
  }
  return members;
}

Network::Network(std::vector<LpClass> classes, std::vector<Channel> channels)
    : classes_(std::move(classes)), channels_(std::move(channels)), outlets_(classes_.size()) {
  for (ClassId id = 0; id < classes_.size(); ++id) {
    first_of_.push_back(lp_count());
    class_of_.resize(class_of_.size() + classes_[id].members.size(), id);
  }
  rank_.resize(lp_count());
  std::uint32_t next_rank = 0;
  const auto lp_name = [&](LpId lp) { return std::string_view(name(lp)); };
  for (const LpId lp : sorted_indices(lp_count(), lp_name, "an LP's name")) {
    rank_[lp] = next_rank++;
  }
  const auto channel_key = [&](ChannelId id) {
    return std::tie(channels_[id].from, channels_[id].kind, channels_[id].to);
  };
  sorted_indices(channels_.size(), channel_key, "a channel");
  for (const Channel& channel : channels_) {
    if (std::max(channel.from, channel.to) >= classes_.size()) {
      throw InvariantError("a channel is declared for a class that is not");
    }
    if (channel.lookahead < Time()) {
      throw InvariantError("a channel has a negative lookahead");
    }
    outlets_[channel.from].push_back(static_cast<ChannelId>(outlet_.size()));
    outlet_.push_back(static_cast<std::uint32_t>(outlets_[channel.from].size() - 1));
  }
}

const std::string& Network::name(LpId lp) const {
  return classes_[class_of(lp)].members[lp - first_of(class_of(lp))];
}

std::vector<LpId> Network::whole_and_parts(LpId lp) const {
  const ClassId own = class_of(lp);
  const ClassId wholes = classes_[own].part_of.value_or(own);
  const auto share = [&](ClassId lp_class) {
    return static_cast<LpId>(classes_[lp_class].members.size() /
                             classes_.at(wholes).members.size());
  };
  const LpId member = (lp - first_of(own)) / share(own);
  std::vector<LpId> lps{first_of(wholes) + member};
  for (ClassId parts = 0; parts < classes_.size(); ++parts) {
    for (LpId part = 0; classes_[parts].part_of == wholes && part < share(parts); ++part) {
      lps.push_back(first_of(parts) + member * share(parts) + part);
    }
  }
  return lps;
}

void Network::refuse_send(const Stamp& stamp, Time sent_at, const char* how) const {
  const Channel channel = stamp.channel < channels_.size() ? channels_[stamp.channel] : Channel();
  throw InvariantError(name(stamp.sender) + " sent " +
                       fmt::format(fmt::runtime(how), fmt::arg("kind", channel.kind),
                                   fmt::arg("owner", classes_[channel.from].name),
                                   fmt::arg("sent", seconds_text(sent_at)),
                                   fmt::arg("arrival", seconds_text(stamp.arrival)),
                                   fmt::arg("lookahead", seconds_text(channel.lookahead))));
}

void Distances::shorten(ClassId from, ClassId to, Time delay) {
  Time& present = delays_[to * class_count_ + from];
  present = std::min(present, delay);
}

Distances path_distances(const Network& network) {
  const std::size_t count = network.classes().size();
  Distances distance(count);
  for (const Channel& channel : network.channels()) {
    if (!channel.is_passive) {
      distance.shorten(channel.from, channel.to, channel.lookahead);
    }
  }
  for (ClassId via = 0; via < count; ++via) {
    for (ClassId to = 0; to < count; ++to) {
      for (ClassId from = 0; from < count; ++from) {
        distance.shorten(from, to, distance(from, via) + distance(via, to));
      }
    }
  }
  const Distances active = distance;
  for (const Channel& last : network.channels()) {
    for (ClassId from = 0; last.is_passive && from < count; ++from) {
      distance.shorten(from, last.to,
                       (from == last.from ? Time() : active(from, last.from)) + last.lookahead);
    }
  }
  return distance;
}

}  // namespace orrery
