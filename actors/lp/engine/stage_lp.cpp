#include "lp/engine/stage_lp.hpp"

#include "lp/roles.hpp"

namespace orrery {

LinkedStage LinkedStage::of(const EnginePool& pool, const Context& context) {
  const Network& network = context.network();
  const std::vector<LpId> stages = network.whole_and_parts(context.self());
  const auto index =
      static_cast<std::size_t>(std::ranges::find(stages, context.self()) - stages.begin());
  const Link next =
      context.link_to(stages[(index + 1) % stages.size()], channel_kind::stage).value();
  return {Stage(pool.stage_layers, index, context.lookahead(next)), next};
}

void StageLp::on_message(const Message& message, Context& context) {
  const Stage& stage = linked_->stage;
  const auto* work = std::get_if<StageWork>(&message.payload);
  if (work == nullptr) {
    if (!stage.is_last()) {
      context.send(linked_->next, Notice::released);
    }
    return context.end();
  }
  ++steps_;
  linked_->pass(*work, {}, context);
  if (pool_->telemetry.sends_slices) {
    context.send(context.link_to(results_lp, channel_kind::slices).value(),
                 Slices{{Slice::Kind::stage, stage.started_at(), stage.free_at()}});
  }
}

Inspection StageLp::inspect(Time /*settled_until*/) {
  return {
      Node::map({{"steps", steps_},
                 {"busy_until_s", linked_ ? Node(linked_->stage.free_at().seconds()) : Node()}})};
}

}  // namespace orrery
