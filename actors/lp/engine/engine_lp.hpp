#pragma once

#include "lp/engine/connectors/kv_connector.hpp"
#include "lp/engine/endpoint_feed.hpp"
#include "lp/engine/recorder.hpp"
#include "lp/engine/slowdown_schedule.hpp"
#include "lp/engine/stage_lp.hpp"
#include "lp/replica_lp.hpp"

namespace orrery {

/// An engine as an LP. It wakes for messages and when the engine could have news, which for most
/// engines is far less often than they step.
class EngineLp final : public ReplicaLp {
 public:
  explicit EngineLp(std::shared_ptr<const EnginePool> pool);

  void start(Context& context) override;
  void on_message(const Message& message, Context& context) override;
  void on_timer(TimerId timer, Context& context) override;
  Inspection inspect(Time settled_until) override;
  Report finish() override;
  void note(Footprint& footprint) const override {
    footprint.add(*this);
    engine_->note(footprint);
  }

 private:
  /// The first stage of a pipeline.
  struct Pipeline {
    LinkedStage first;
    /// The steps that are yet to come back, and how many of those the engine has lost.
    std::int64_t steps_out = 0;
    std::int64_t steps_lost = 0;
  };

  void on_request(const Request& request, Context& context) override;
  std::optional<RequestProgress> give_up(AttemptId attempt, Context& context) override;
  std::vector<Request> drop_everything(Context& context) override;
  void on_loss(AfterLoss fate, Context& context) override;
  bool holds_kv() const override { return connector_ && connector_->holds_kv(); }
  bool is_settled() const override;
  sdk::Load load(Time now) override { return engine_->counts(now).load(); }
  void on_drained(Context& context) override;

  void submit(RequestProgress&& so_far, Context& context);
  void on_handoff(const Handoff& handoff, Context& context);
  void on_transfer(const Transfer& transfer, LpId sender, Context& context);
  void on_step_back(Context& context);
  /// Passes the engine's boundaries before `time`, at none of which there can be news.
  void catch_up_before(Time time);
  void wake(Context& context);
  /// Ends every handler that gave the engine something, or moved it on.
  void rest(Context& context);
  /// Those that are over by then.
  void send_slices(Time until, Context& context);
  void start_pushing_metrics(Context& context) const;
  void push_metrics(Context& context);

  std::shared_ptr<const EnginePool> pool_;
  /// Null unless somebody is watching.
  std::unique_ptr<Recorder> recorder_;
  /// Null unless the pool has a role.
  std::unique_ptr<KvConnector> connector_;
  /// Null unless the pool has stages.
  std::unique_ptr<Pipeline> pipeline_;
  /// Empty unless its ranks are LPs.
  std::vector<Link> ranks_;
  /// Null unless the run is an endpoint.
  std::unique_ptr<EndpointFeed> feed_;
  /// Whether it is yet to be started by an autoscaler, and so has no metrics to push.
  bool is_spare_ = false;
  /// How long a request has been in the front end when its message comes.
  Time head_start_;
  SlowdownSchedule slowdowns_;
  /// As they stood when the first request after the warm-up came. Null until then.
  std::unique_ptr<EngineTotals> warmup_totals_;
  EngineNews news_;
  std::unique_ptr<Engine> engine_;
};

}  // namespace orrery
