#include "lp/runtime/lp_actor.hpp"

#include <utility>

#include "clock/addresses.hpp"
#include "clock/clock_wire.hpp"
#include "lp/runtime/mailroom.hpp"
#include "lp/runtime/message_wire.hpp"
#include "lp/runtime/report_wire.hpp"
#include "schema/wire.hpp"

namespace orrery {
namespace {

class LpActor : public Actor {
 public:
  LpActor(const MembershipBook& book, LpId id, std::uint64_t seed, std::unique_ptr<Lp> lp,
          std::function<void(const Problems&)> on_refusal)
      : book_(book),
        on_refusal_(std::move(on_refusal)),
        runtime_(book.latest(), id, seed, std::move(lp)) {}

  void start(Post& post) override {
    guarded(post, [&] { advance(post); });
  }

  void receive(Address from, FrameView frame, Post& post) override {
    guarded(post, [&] {
      prefetch();
      runtime_.follow(book_.latest());
      if (is_lp(from)) {
        take_messages(lp_at(from), frame);
        return advance(post);
      }
      Decoded<wire::ToLp> decoded(frame);
      const auto in = decoded.root();
      if (in.isFinish()) {
        is_done_ = true;
        report(post);
      } else if (in.isInspect()) {
        post.send(driver_address,
                  encode_report(runtime_.lp().inspect(Time::from_ns(in.getInspect()))));
      } else {
        runtime_.accept(decode_grant(in.getGrant()));
        advance(post);
      }
    });
  }

  /// Outside a cycle, messages come in batches, which mostly share a turn with their grant anyway.
  bool puts_off_lps() const override { return runtime_.awaits_grant() && runtime_.is_in_a_cycle(); }
  void prefetch() override { footprint_.prefetch(); }

 private:
  template <class Work>
  void guarded(Post& post, Work work) {
    if (is_done_) {
      return;
    }
    try {
      work();
    } catch (const InputError& error) {
      is_done_ = true;
      if (on_refusal_) {
        on_refusal_(error.problems());
      }
      post.send(driver_address, encode_refusal(error.problems()));
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& error) {
      is_done_ = true;
      post.send(authority_address, to_authority::abort(error.what()));
    }
  }

  void take_messages(LpId sender, FrameView frame) {
    Decoded<wire::Message>(frame).for_each([&](const wire::Message::Reader& in) {
      runtime_.deliver([&](Message& slot) { from_wire(in, sender, slot); });
    });
  }

  void advance(Post& post) {
    // One for all LPs of a worker, so that it is always in the processor's cache.
    static thread_local Mailroom of_worker;
    if (runtime_.can_advance()) {
      Mailroom& mailroom = of_worker;
      mailroom.clear();
      const ClockRequest request = runtime_.advance(mailroom);
      if (request.kind == ClockRequest::Kind::end) {
        // Once the authority knows, the run no longer needs this process.
        mailroom.send_payloads(post);
        report(post);
        return mailroom.send_request(request, post);
      }
      // With the authority's turn first, a receiver often gets its messages and its grant in one.
      mailroom.send_request(request, post);
      mailroom.send_payloads(post);
      runtime_.note(footprint_);
    }
  }

  void report(Post& post) {
    if (!std::exchange(has_reported_, true)) {
      post.send(driver_address, encode_report(runtime_.lp().finish()));
    }
  }

  const MembershipBook& book_;
  std::function<void(const Problems&)> on_refusal_;
  bool has_reported_ = false;
  bool is_done_ = false;
  Footprint footprint_;
  LpRuntime runtime_;
};

}  // namespace

std::unique_ptr<Actor> make_lp_actor(const MembershipBook& book, LpId id, std::uint64_t seed,
                                     std::unique_ptr<Lp> lp,
                                     std::function<void(const Problems&)> on_refusal) {
  return std::make_unique<LpActor>(book, id, seed, std::move(lp), std::move(on_refusal));
}

Frame encode_inspect(Time settled_until) {
  return encode<wire::ToLp>([&](wire::ToLp::Builder out) { out.setInspect(settled_until.ns()); });
}

}  // namespace orrery
