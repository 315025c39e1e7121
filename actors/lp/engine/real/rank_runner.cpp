#include "lp/engine/real/rank_runner.hpp"

#include <algorithm>

#include "base/json.hpp"
#include "lp/roles.hpp"

namespace orrery {
namespace {

const char* retention_name(Retention kind) {
  return kind == Retention::full      ? "full"
         : kind == Retention::chunked ? "chunked"
         : kind == Retention::state   ? "state"
                                      : "window";
}

Node describe_cache(const KvLayout& kv) {
  Node groups = Node::list();
  for (const KvGroup& group : kv.groups) {
    groups.append(Node::map({{"kind", retention_name(group.kind)},
                             {"block_tokens", group.block_tokens},
                             {"window_tokens", group.window_tokens},
                             {"lookahead_tokens", group.lookahead_tokens}}));
  }
  return Node::map({{"blocks", kv.blocks},
                    {"state_blocks", kv.state_blocks},
                    {"draft_state_blocks", kv.draft_state_blocks},
                    {"cpu_blocks", kv.cpu_blocks},
                    {"groups", groups}});
}

}  // namespace

void RankRunner::start() {
  loop_ = nullptr;  // The old one gives its memory back first.
  loop_ = pool_.real_engine.start(to_json(Node::map({{"index", index_},
                                                     {"settings", to_node(pool_.settings)},
                                                     {"kv", describe_cache(pool_.kv)}})));
}

TurnRef RankRunner::turn(const sdk::RankOrder& order) {
  if (order.restarts || !loop_) {
    start();
  }
  return std::make_shared<const sdk::RankTurn>(loop_(order));
}

void RankLp::start(Context& context) {
  const std::vector<LpId> lps = context.network().whole_and_parts(context.self());
  replica_ = context.link_to(lps.front(), channel_kind::rank).value();
  runner_.emplace(*pool_, context.self() - lps.at(1));
  const std::vector<Channel>& channels = context.network().channels();
  if (std::ranges::count(channels, channel_kind::output, &Channel::kind) > 0) {
    runner_->start();
  }
}

void RankLp::on_message(const Message& message, Context& context) {
  const auto* order = std::get_if<OrderRef>(&message.payload);
  if (order == nullptr) {
    return context.end();
  }
  ++turns_;
  last_ = runner_->turn(**order);
  context.send(replica_, last_);
}

Inspection RankLp::inspect(Time /*settled_until*/) {
  return {Node::map({{"turns", turns_},
                     {"running", last_->running},
                     {"waiting", last_->waiting},
                     {"kv_blocks", pool_->kv.blocks},
                     {"kv_blocks_used", last_->used_blocks}})};
}

std::vector<Link> links_to_ranks(const Context& context) {
  std::vector<Link> links;
  for (const LpId lp : context.network().whole_and_parts(context.self())) {
    if (lp != context.self()) {
      links.push_back(context.link_to(lp, channel_kind::rank).value());
    }
  }
  return links;
}

}  // namespace orrery
