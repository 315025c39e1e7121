#include "cost/resolver_actor.hpp"

#include <stdexcept>

#include "cost/cost_wire.hpp"
#include "cost/resolver.hpp"
#include "schema/wire.hpp"
#include "spec/document_wire.hpp"

namespace orrery {
namespace {

using RequestFrame = wire::ResolverRequest;
using ReplyFrame = wire::ResolverReply;

class ResolverActor : public Actor {
 public:
  explicit ResolverActor(MakeResolver make) : make_(std::move(make)) {}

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

  const CostResolver& resolver() {
    if (!resolver_) {
      resolver_ = make_();
    }
    return *resolver_;
  }

  MakeResolver make_;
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

std::unique_ptr<Actor> make_resolver_actor(MakeResolver make) {
  return std::make_unique<ResolverActor>(std::move(make));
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
