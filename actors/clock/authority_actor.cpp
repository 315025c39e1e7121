#include "clock/authority_actor.hpp"

#include <fmt/core.h>

#include <utility>

#include "clock/addresses.hpp"
#include "clock/clock_wire.hpp"
#include "schema/wire.hpp"

namespace orrery {
namespace {

// Silence is counted in short waits, so time spent stopped in a debugger counts as just one.
constexpr int waits_per_stall = 10;

class AuthorityActor : public Actor {
 public:
  AuthorityActor(const MembershipBook& book, AuthorityOptions options)
      : book_(book), options_(std::move(options)), authority_(book.latest(), options_.leases) {
    if (options_.breakpoint) {
      break_at_ = options_.breakpoint->time;
    }
    resume();
    if (options_.pacing) {
      authority_.pace(Time(), options_.pacing->lp, {});
    }
  }

  void start(Post& post) override {
    if (options_.on_stall) {
      post.remind_after(options_.stall_after / waits_per_stall);
    }
  }

  void receive(Address from, FrameView frame, Post& post) override {
    guarded(post, [&] {
      authority_.prefetch(lp_at(from));
      if (decode_request(frame, lp_at(from), request_)) {
        return take_request();
      }
      serve(post);
      obey(Decoded<wire::ToAuthority>(frame).root(), post);
    });
  }

  void settle(Post& post) override {
    guarded(post, [&] { serve(post); });
  }

  void remind(Post& post) override {
    if (has_ended_) {
      return;
    }
    // The wait in which the last request came was not all silent.
    if (authority_.is_waiting() || ++silent_waits_ <= waits_per_stall) {
      return start(post);
    }
    const std::vector<LpStatus> table = authority_.table();
    options_.on_stall(fmt::format(
        "no LP has asked the clock for {} s. The run is held by {}, and goes on waiting.\n{}",
        std::chrono::duration<double>(options_.stall_after).count(), running_lps(table),
        format_lp_table(table)));
  }

 private:
  template <class Work>
  void guarded(Post& post, Work work) {
    try {
      work();
    } catch (const std::exception& error) {
      if (dynamic_cast<const std::runtime_error*>(&error) != nullptr) {
        throw;  // Not the protocol's fault: `on_grant` could not write.
      }
      abort(error.what(), post);
    }
  }

  void take_request() {
    if (!has_ended_) {
      authority_.follow(book_.latest());
      news_.messages += request_.sends.size();
      authority_.submit(request_);
      has_unserved_ = true;
    }
  }

  void serve(Post& post) {
    if (std::exchange(has_unserved_, false) && !has_ended_) {
      send(authority_.serve(), post);
      take_stock(post);
    }
  }

  void obey(wire::ToAuthority::Reader message, Post& post) {
    if (message.isAbort()) {
      return abort(to_string(message.getAbort()), post);
    }
    if (!has_ended_) {
      authority_.follow(book_.latest());
    }
    if (message.isAskStatus()) {
      news_.table = message.getAskStatus() ? authority_.table() : std::vector<LpStatus>();
      return tell(ClockNews::Kind::status, post);
    }
    if (has_ended_) {
      return;
    }
    if (message.isPause()) {
      ++news_.commands;
      is_told_to_pause_ = true;
      send(authority_.pause(), post);
    } else if (message.isResume()) {
      ++news_.commands;
      is_told_to_pause_ = false;
      options_.pause_at = Time::from_ns(message.getResume());
      send(resume(), post);
    } else if (message.isPace()) {
      send(pace(message.getPace()), post);
    } else if (message.isInterrupt()) {
      send(authority_.interrupt(), post);
    } else if (message.isAbandon()) {
      return finish(post);
    }
    take_stock(post);
  }

  /// Tells the driver if the run has ended or paused.
  void take_stock(Post& post) {
    silent_waits_ = 0;
    if (break_at_.is_finite() && authority_.is_paused() && authority_.pause_time() == break_at_) {
      pass_breakpoint(post);
    }
    if (authority_.is_over()) {
      finish(post);
    } else if (authority_.is_paused()) {
      news_.time = authority_.pause_time();
      tell(ClockNews::Kind::paused, post);
    }
    if (const auto& pacing = options_.pacing; pacing && authority_.is_waiting()) {
      pacing->on_report(
          {authority_.present(), authority_.earliest_for(pacing->lp), authority_.is_paused()});
    }
  }

  std::span<const Grant> pace(wire::ToAuthority::Pace::Reader in) {
    std::vector<Time> arrivals;
    for (const std::int64_t arrival_ns : in.getArrivals()) {
      arrivals.push_back(Time::from_ns(arrival_ns));
    }
    return authority_.pace(Time::from_ns(in.getPresent()), options_.pacing.value().lp, arrivals);
  }

  std::span<const Grant> resume() {
    return authority_.resume(std::min(options_.pause_at, break_at_));
  }

  /// A breakpoint is a pause that ends by itself. For one that names an LP, the run then goes an
  /// instant at a time until that LP has had its turn.
  void pass_breakpoint(Post& post) {
    const Breakpoint& breakpoint = *options_.breakpoint;
    if (!breakpoint.lp) {
      breakpoint.stop(seconds_text(breakpoint.time) + " s, with every earlier event done");
    }
    const bool awaits_lp = breakpoint.lp && authority_.clock_of(*breakpoint.lp) < breakpoint.time;
    const bool is_first_instant = break_at_ == breakpoint.time;
    break_at_ = breakpoint.lp && (awaits_lp || is_first_instant)
                    ? authority_.earliest_action() + Time::from_ns(1)
                    : Time::infinity();
    if (!is_told_to_pause_) {
      send(resume(), post);
    }
  }

  void send(std::span<const Grant> grants, Post& post) {
    for (const Grant& grant : grants) {
      post.prefetch(address_of(grant.lp));
    }
    for (const Grant& grant : grants) {
      ++news_.grants;
      news_.recoveries += grant.is_recovery ? 1 : 0;
      if (options_.on_grant) {
        options_.on_grant(grant);
      }
      post.send(address_of(grant.lp), encode_grant(grant));
    }
  }

  void finish(Post& post) {
    has_ended_ = true;
    news_.complete = authority_.is_over() && authority_.is_drained();
    news_.time = authority_.horizon();
    tell(ClockNews::Kind::over, post);
    const Frame finish =
        encode<wire::ToLp>([&](wire::ToLp::Builder out) { out.setFinish(news_.time.ns()); });
    for (LpId lp = 0; lp < book_.latest().network.lp_count(); ++lp) {
      post.send(address_of(lp), finish);
    }
  }

  void abort(const std::string& reason, Post& post) {
    has_ended_ = true;
    news_.abort_message = reason + "\n" + format_lp_table(authority_.table());
    tell(ClockNews::Kind::aborted, post);
  }

  void tell(ClockNews::Kind kind, Post& post) {
    news_.kind = kind;
    post.send(driver_address, encode_news(news_));
    news_.table.clear();
  }

  const MembershipBook& book_;
  AuthorityOptions options_;
  Authority authority_;
  ClockRequest request_;
  ClockNews news_;
  /// The next pause that the breakpoint needs.
  Time break_at_ = Time::infinity();
  bool has_unserved_ = false;
  bool is_told_to_pause_ = false;
  int silent_waits_ = 0;
  bool has_ended_ = false;
};

}  // namespace

std::unique_ptr<Actor> make_authority_actor(const MembershipBook& book, AuthorityOptions options) {
  return std::make_unique<AuthorityActor>(book, std::move(options));
}

}  // namespace orrery
