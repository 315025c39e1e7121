#include "clock/clock_wire.hpp"
#include "cost/cost_wire.hpp"
#include "cost/resolver.hpp"
#include "lp/runtime/lp_actor.hpp"
#include "lp/runtime/message_wire.hpp"
#include "lp/runtime/report_wire.hpp"
#include "schema/registry.capnp.h"
#include "schema/wire.hpp"
#include "spec/document_wire.hpp"
#include "spec/price_list.hpp"
#include "spec/registry_actor.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/support/request_frame.hpp"
#include "tests/support/shipped_pool.hpp"

namespace orrery::test {
namespace {

template <class Root>
void decode_as(const Frame& frame) {
  from_wire(Decoded<Root>(frame).root());
}

template <class Root, class Value>
Frame frame_of(const Value& value) {
  return encode<Root>([&](typename Root::Builder out) { to_wire(value, out); });
}

Frame copy_of(FrameView frame) {
  return {frame.begin(), frame.end()};
}

struct Decoder {
  void (*decode)(const Frame&);
  std::vector<Frame> (*samples)();
};

constexpr Time some_time = Time::from_ns(7);
constexpr Stamp some_stamp{some_time, 1, 2, 3};

Node some_document() {
  return parse_document("{a: [1, 'b', null], c: {d: e}}", "file");
}

/// With a price list, so that its plan has tables.
CostResolver some_resolver() {
  const ShippedPool pool("llama-3.1-8b", "{max_num_seqs: 4}");
  PriceList list{.subject = subject_of(pool.machine, pool.model, pool.settings)};
  list.tables[listed::step_decode].rows = {{{1, 9}, 0.01}, {{4, 900}, 0.02}};
  return {pool.machine, pool.model, pool.settings, &list};
}

void decode_messages(const Frame& frame) {
  Message message;
  Decoded<wire::Message>(frame).for_each(
      [&](wire::Message::Reader in) { from_wire(in, 0, message); });
}

std::vector<Frame> message_samples() {
  const Request request{1, some_time, 20, 3, 4, {{5, 16}}};
  std::vector<Frame> frames;
  for (const Payload& payload : std::initializer_list<Payload>{
           request, RequestProgress{request}, Departures{2}, Notice::lost, PeerData{1, 2, 3, 4},
           Reply{5}, Abort{5}, Handoff{{request}}, Transfer{}, StageWork{},
           std::make_shared<const EngineSample>(), Slices(2)}) {
    frames.push_back(encode<wire::Message>(
        [&](wire::Message::Builder out) { to_wire(Send{some_stamp}, payload, out); }));
  }
  return frames;
}

std::vector<Frame> report_samples() {
  Distribution times;
  times.add(some_time);
  return {encode_report(TrafficReport{1}),
          encode_report(EngineReport{.itl = {times, {{1, times}}}}),
          encode_report(ResultsReport{.ttft = times}), encode_report(RouterReport{{{}}}),
          encode_report(Inspection{some_document()})};
}

const std::vector<Decoder>& decoders() {
  using Frames = std::vector<Frame>;
  static const std::vector<Decoder> all{
      {[](const Frame& frame) {
         ClockRequest request;
         decode_request(frame, 0, request);
       },
       [] { return Frames{request_frame({.sends = {{some_stamp}}})}; }},
      {[](const Frame& frame) {
         Decoded<wire::ToLp> in(frame);
         if (in.root().isGrant()) {
           decode_grant(in.root().getGrant());
         }
       },
       [] { return Frames{copy_of(encode_grant({.released = 1}))}; }},
      {[](const Frame& frame) { decode_news(frame); },
       [] {
         return Frames{encode_news({.abort_message = "a", .table = {{"b", "c"}}})};
       }},
      {decode_as<wire::Membership>,
       [] {
         const Network network({{"a", {"a-0", "a-1"}}, {"b", {"b"}}}, {{0, 1, "c", some_time}});
         return Frames{frame_of<wire::Membership>(Membership(network))};
       }},
      {decode_messages, message_samples},
      {[](const Frame& frame) { decode_report(frame); }, report_samples},
      {decode_as<wire::PricePlan>,
       [] { return Frames{frame_of<wire::PricePlan>(*some_resolver().plan())}; }},
      {decode_as<wire::StepCost>,
       [] {
         return Frames{frame_of<wire::StepCost>(some_resolver().price({2, 90}))};
       }},
      {decode_as<wire::CostMix>, [] { return Frames{frame_of<wire::CostMix>(CostMix{})}; }},
      {[](const Frame& frame) { fetch_spec([&](const Frame&) { return frame; }, ""); },
       [] {
         return Frames{encode<wire::RegistryReply>([](wire::RegistryReply::Builder out) {
           to_wire(some_document(), out.initSpec().initDocument());
         })};
       }},
  };
  return all;
}

}  // namespace

bool accepts_frame(const std::string& bytes) {
  if (bytes.empty()) {
    return false;
  }
  // An actor that is sent a bad frame ends the run with whatever was thrown.
  try {
    decoders()[static_cast<unsigned char>(bytes[0]) % decoders().size()].decode(
        Frame(bytes.begin() + 1, bytes.end()));
    return true;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception&) {
    return false;
  }
}

std::vector<FuzzSeed> frame_seeds() {
  std::vector<FuzzSeed> seeds;
  for (std::size_t index = 0; index < decoders().size(); ++index) {
    for (const Frame& frame : decoders()[index].samples()) {
      const std::string name = "a frame for decoder " + std::to_string(index);
      const std::string bytes = static_cast<char>(index) + std::string(frame.begin(), frame.end());
      seeds.push_back({name, bytes});
      seeds.push_back({name + ", cut short", bytes.substr(0, bytes.size() - 8), false});
    }
  }
  return seeds;
}

}  // namespace orrery::test
