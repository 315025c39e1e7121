#include "cost/resolver_actor.hpp"

#include <stdexcept>

#include "cost/cost_wire.hpp"
#include "cost/resolver.hpp"
#include "schema/wire.hpp"
#include "spec/document_wire.hpp"
#include "spec/evidence/machine_origin.hpp"
#include "spec/price_list.hpp"

namespace orrery {
namespace {

using RequestFrame = wire::ResolverRequest;
using ReplyFrame = wire::ResolverReply;

class ResolverActor : public Actor {
 public:
  ResolverActor(Node machine, Node model, Node settings, Node price_list, OwnSource own)
      : machine_(std::move(machine)),
        model_(std::move(model)),
        settings_(std::move(settings)),
        price_list_(std::move(price_list)),
        own_(std::move(own)) {}
  explicit ResolverActor(std::unique_ptr<CostResolver> resolver) : resolver_(std::move(resolver)) {}

  void receive(Address from, FrameView frame, Post& post) override {
    post.send(from, reply_to(frame));
  }

 private:
  Frame reply_to(FrameView frame) {
    try {
      Decoded<RequestFrame> request(frame);
      return encode<ReplyFrame>([&](ReplyFrame::Builder out) { answer(request.root(), out); });
    } catch (const InputError& error) {
      return encode<ReplyFrame>([&](ReplyFrame::Builder out) {
        to_wire(error.problems(), out.initProblems(list_size(error.problems())));
      });
    } catch (const std::exception& error) {
      return encode<ReplyFrame>([&](ReplyFrame::Builder out) { out.setFailure(error.what()); });
    }
  }

  void answer(RequestFrame::Reader request, ReplyFrame::Builder out) {
    if (request.isPlan()) {
      to_wire(*resolver().plan(), out.initPlan());
    } else if (request.isPrice()) {
      const auto batch = request.getPrice();
      std::vector<PrefillChunk> prefills;
      for (const auto chunk : batch.getPrefills()) {
        prefills.push_back({chunk.getNewTokens(), chunk.getCachedTokens()});
      }
      to_wire(resolver().price({.decode_requests = batch.getDecodeRequests(),
                                .decode_context_tokens = batch.getDecodeContextTokens(),
                                .prefills = prefills,
                                .decode_window_tokens = batch.getDecodeWindowTokens(),
                                .loaded_tokens = batch.getLoadedTokens(),
                                .group_tokens = batch.getGroupTokens()}),
              out.initPrice());
    } else {
      std::vector<CostTally> tallies;
      for (const auto tally : request.getMix()) {
        tallies.push_back(from_wire(tally));
      }
      to_wire(resolver().mix(tallies), out.initMix());
    }
  }

  /// Built on first use, so that a refusal reaches whoever asked.
  const CostResolver& resolver() {
    if (!resolver_) {
      MachineSpec machine = read_machine_spec(machine_);
      if (machine.fitted_law && origin_of(machine_) != MachineOrigin::shipped) {
        machine.fitted_law->max_step_tokens = 0;  // No step of this machine was fitted.
      }
      const ModelShape model = read_model_shape(model_);
      const auto list =
          price_list_.is_null() ? std::nullopt : std::optional(read_price_list(price_list_));
      resolver_ = std::make_unique<CostResolver>(machine, model, read_engine_settings(settings_),
                                                 list ? &*list : nullptr, own_);
    }
    return *resolver_;
  }

  Node machine_;
  Node model_;
  Node settings_;
  Node price_list_;
  OwnSource own_;
  std::unique_ptr<CostResolver> resolver_;
};

/// Sends the request that `fill` writes, and gives the reply to `take` unless it is an error.
template <class Fill, class Take>
auto ask_resolver(const Ask& ask, Fill fill, Take take) {
  const Frame frame = ask(encode<RequestFrame>(fill));
  Decoded<ReplyFrame> decoded(frame);
  const ReplyFrame::Reader reply = decoded.root();
  if (reply.isProblems()) {
    throw InputError(from_wire(reply.getProblems()));
  }
  if (reply.isFailure()) {
    throw std::runtime_error("the cost resolver failed: " + to_string(reply.getFailure()));
  }
  return take(reply);
}

}  // namespace

std::unique_ptr<Actor> make_resolver_actor(Node machine, Node model, Node engine_settings,
                                           Node price_list, OwnSource own) {
  return std::make_unique<ResolverActor>(std::move(machine), std::move(model),
                                         std::move(engine_settings), std::move(price_list),
                                         std::move(own));
}

std::unique_ptr<Actor> make_resolver_actor(std::unique_ptr<CostResolver> resolver) {
  return std::make_unique<ResolverActor>(std::move(resolver));
}

std::shared_ptr<const PricePlan> fetch_plan(const Ask& ask, const OwnSource& own) {
  return std::make_shared<const PricePlan>(
      ask_resolver(
          ask, [](RequestFrame::Builder out) { out.setPlan(); },
          [](ReplyFrame::Reader reply) { return from_wire(reply.getPlan()); })
          .below(own));
}

StepCost price_step(const Ask& ask, const BatchView& batch) {
  const auto fill = [&](RequestFrame::Builder out) {
    auto view = out.initPrice();
    view.setDecodeRequests(batch.decode_requests);
    view.setDecodeContextTokens(batch.decode_context_tokens);
    view.setDecodeWindowTokens(batch.decode_window_tokens);
    view.setLoadedTokens(batch.loaded_tokens);
    view.setGroupTokens(batch.group_tokens);
    auto prefills = view.initPrefills(list_size(batch.prefills));
    for (unsigned i = 0; i < prefills.size(); ++i) {
      prefills[i].setNewTokens(batch.prefills[i].new_tokens);
      prefills[i].setCachedTokens(batch.prefills[i].cached_tokens);
    }
  };
  return ask_resolver(ask, fill,
                      [](ReplyFrame::Reader reply) { return from_wire(reply.getPrice()); });
}

CostMix gather_mix(const Ask& ask, std::span<const CostTally> tallies) {
  const auto fill = [&](RequestFrame::Builder out) {
    auto list = out.initMix(list_size(tallies));
    for (unsigned i = 0; i < list.size(); ++i) {
      to_wire(tallies[i], list[i]);
    }
  };
  return ask_resolver(ask, fill,
                      [](ReplyFrame::Reader reply) { return from_wire(reply.getMix()); });
}

}  // namespace orrery
