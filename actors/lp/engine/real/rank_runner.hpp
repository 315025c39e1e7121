#pragma once

#include "lp/engine/engine_pool.hpp"
#include "orrery/real_engine.hpp"

namespace orrery {

/// One rank of a real engine. Starting one takes a while, so that waits for its first turn: a spare
/// replica costs nothing, and the engine is made on the thread that uses it.
class RankRunner {
 public:
  /// `pool` must outlive it.
  RankRunner(const EnginePool& pool, std::size_t index) : pool_(pool), index_(index) {}

  /// Starts it anew, and does not wait for a turn. An endpoint's first client must not wait for
  /// that.
  void start();
  TurnRef turn(const sdk::RankOrder& order);

 private:
  const EnginePool& pool_;
  std::size_t index_;
  sdk::RankLoop loop_;
};

/// A rank of a replica that has several. It takes a turn whenever the replica's LP asks for one.
class RankLp : public Lp {
 public:
  explicit RankLp(std::shared_ptr<const EnginePool> pool) : pool_(std::move(pool)) {}

  void start(Context& context) override;
  void on_message(const Message& message, Context& context) override;
  Inspection inspect(Time settled_until) override;

 private:
  std::shared_ptr<const EnginePool> pool_;
  std::optional<RankRunner> runner_;
  Link replica_;
  std::int64_t turns_ = 0;
  TurnRef last_ = std::make_shared<const sdk::RankTurn>();
};

/// The ways from a replica's LP to those of its ranks, in their order.
std::vector<Link> links_to_ranks(const Context& context);

}  // namespace orrery
