#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "clock/time.hpp"

namespace orrery {

/// Indices in order of declaration. They identify; order comes from names alone.
using LpId = std::uint32_t;
using ClassId = std::uint32_t;
using ChannelId = std::uint32_t;

/// The work on distances grows with the cube of their number.
constexpr std::size_t max_classes = 520;

/// A pool of like LPs, which share their channels.
struct LpClass {
  std::string name;
  std::vector<std::string> members;
  /// Members start at time 0 unless they join later.
  std::optional<Time> joins_at;
  /// When members are told to leave.
  std::optional<Time> leaves_at;
  /// Set if the members are parts of another class's members, each of which has equally many, in
  /// order. The later stages of a pipeline are parts of its replica.
  std::optional<ClassId> part_of;
};

/// NAME-0, NAME-1 and so on.
std::vector<std::string> numbered_members(const std::string& name, std::int64_t count);

/// Gives each member of `from` a channel, with its own sequence numbers, to the members of `to`.
struct Channel {
  ClassId from = 0;
  ClassId to = 0;
  std::string kind;
  Time lookahead;
  /// The receiver only takes note of these messages: it sends nothing and sets no timer for one.
  /// So they need not wake it, and the delay from one LP to another never passes through them.
  bool is_passive = false;
};

/// Names one message, and fixes its place among those of its receiver.
struct Stamp {
  Time arrival;
  LpId sender = 0;
  ChannelId channel = 0;
  std::uint64_t seq = 0;

  bool operator==(const Stamp&) const = default;
};

/// The LPs of a run and the channels between them.
class Network {
 public:
  Network(std::vector<LpClass> classes, std::vector<Channel> channels);

  const std::vector<LpClass>& classes() const { return classes_; }
  const std::vector<Channel>& channels() const { return channels_; }
  bool is_passive(ChannelId channel) const {
    return channel < channel_count() && channels_[channel].is_passive;
  }
  LpId lp_count() const { return static_cast<LpId>(class_of_.size()); }
  ClassId class_of(LpId lp) const { return class_of_[lp]; }
  /// A class's members have consecutive ids from this one.
  LpId first_of(ClassId lp_class) const { return first_of_[lp_class]; }
  const std::string& name(LpId lp) const;
  /// The LP that this one is a part of, or else itself, and then all the parts of that.
  std::vector<LpId> whole_and_parts(LpId lp) const;
  /// The LP's place in the order of names.
  std::uint32_t rank(LpId lp) const { return rank_[lp]; }
  /// The channels that leave a class, in order of declaration, and a channel's place among them.
  const std::vector<ChannelId>& outlets(ClassId lp_class) const { return outlets_[lp_class]; }
  std::uint32_t outlet(ChannelId channel) const { return outlet_[channel]; }

  /// The order of handling: by arrival, then channel (sender's name, kind), then seq.
  bool precedes(const Stamp& a, const Stamp& b) const {
    if (a.arrival != b.arrival) {
      return a.arrival < b.arrival;
    }
    if (a.sender != b.sender) {
      return rank(a.sender) < rank(b.sender);
    }
    return a.channel != b.channel ? channels_[a.channel].kind < channels_[b.channel].kind
                                  : a.seq < b.seq;
  }

  /// Throws InvariantError unless a message may be sent so, at `sent_at` or later.
  void check_send(const Stamp& stamp, LpId receiver, Time sent_at) const {
    if (stamp.channel >= channel_count() || receiver >= lp_count() || receiver == stamp.sender ||
        channels_[stamp.channel].to != class_of(receiver)) {
      refuse_send(stamp, sent_at, "where no channel is declared");
    }
    const Channel& channel = channels_[stamp.channel];
    if (channel.from != class_of(stamp.sender)) {
      refuse_send(stamp, sent_at, "on the '{kind}' channel of {owner}");
    }
    if (!stamp.arrival.is_finite()) {
      refuse_send(stamp, sent_at, "a message with an infinite arrival");
    }
    if (stamp.arrival < sent_at + channel.lookahead) {
      refuse_send(stamp, sent_at,
                  "at {sent} s for {arrival} s, sooner than the '{kind}' channel's lookahead of "
                  "{lookahead} s");
    }
  }

 private:
  /// Every message asks, and the size of `channels_` takes a multiplication.
  std::size_t channel_count() const { return outlet_.size(); }
  /// `how` is a format. The text is made there, to keep the check small.
  [[noreturn, gnu::cold]] void refuse_send(const Stamp& stamp, Time sent_at, const char* how) const;

  std::vector<LpClass> classes_;
  std::vector<Channel> channels_;
  std::vector<ClassId> class_of_;
  std::vector<LpId> first_of_;
  std::vector<std::uint32_t> rank_;
  std::vector<std::uint32_t> outlet_;
  std::vector<std::vector<ChannelId>> outlets_;
};

/// For each pair of classes, the least delay with which one can affect the other.
/// From a class to itself it is the delay between two different members.
class Distances {
 public:
  /// All infinite.
  explicit Distances(std::size_t class_count)
      : class_count_(class_count), delays_(class_count * class_count, Time::infinity()) {}

  Time operator()(ClassId from, ClassId to) const { return delays_[to * class_count_ + from]; }
  /// Takes `delay` if it is less than the present one.
  void shorten(ClassId from, ClassId to, Time delay);

 private:
  std::size_t class_count_;
  std::vector<Time> delays_;
};

/// The least sum of lookaheads over any path of one channel or more, of which only the last may be
/// passive.
Distances path_distances(const Network& network);

}  // namespace orrery
