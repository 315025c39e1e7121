#include "lp/runtime/message_wire.hpp"

#include "base/invariant.hpp"
#include "lp/runtime/rank_wire.hpp"
#include "lp/runtime/sample_wire.hpp"
#include "schema/wire.hpp"

namespace orrery {
namespace {

using Journey = wire::Message::Journey;
using RequestBuilder = wire::Message::Request::Builder;
using RequestReader = wire::Message::Request::Reader;

[[gnu::noinline]] void write_content(const Content& content, wire::Message::Builder out) {
  auto stretch = content.begin();
  for (auto each : out.initContent(list_size(content))) {
    each.setKey(stretch->key);
    each.setEndToken((stretch++)->end_token);
  }
}

[[gnu::noinline]] void read_content(wire::Message::Reader in, Content& content) {
  const auto stretches = in.getContent();
  content.reserve(stretches.size());
  for (const auto stretch : stretches) {
    content.push_back({stretch.getKey(), stretch.getEndToken()});
  }
}

void write_request(const Request& request, RequestBuilder out) {
  out.setId(request.id);
  out.setSentAt(request.sent_at.ns());
  out.setInputTokens(static_cast<std::int32_t>(request.input_tokens));
  out.setOutputTokens(static_cast<std::int32_t>(request.output_tokens));
  out.setConversation(request.conversation);
  out.setCapWait(request.cap_wait.ns());
  out.setRetryWait(request.retry_wait.ns());
  out.setRetries(request.retries);
  out.setPriority(request.priority);
  out.setTurn(request.turn);
  out.setRank(request.rank ? *request.rank : -1);
  out.setReplica(request.replica.value_or(0));
  out.setTrafficClass(request.traffic_class);
  out.setAdapter(request.adapter);
  out.setModel(request.model);
  out.setClientRetries(request.client_retries);
  out.setHasRetriesLeft(request.has_retries_left);
  out.setIsWarmup(request.is_warmup);
}

/// Leaves it no content.
void read_request(RequestReader in, Request& request) {
  request.id = in.getId();
  request.sent_at = Time::from_ns(in.getSentAt());
  request.input_tokens = in.getInputTokens();
  request.output_tokens = in.getOutputTokens();
  request.conversation = in.getConversation();
  request.cap_wait = Time::from_ns(in.getCapWait());
  request.retry_wait = Time::from_ns(in.getRetryWait());
  request.retries = in.getRetries();
  request.priority = in.getPriority();
  request.turn = in.getTurn();
  request.content.clear();
  request.rank =
      in.getRank() >= 0 ? std::optional(static_cast<std::uint16_t>(in.getRank())) : std::nullopt;
  request.replica = in.getReplica() != 0 ? std::optional(in.getReplica()) : std::nullopt;
  request.traffic_class = in.getTrafficClass();
  request.adapter = in.getAdapter();
  request.model = in.getModel();
  request.client_retries = in.getClientRetries();
  request.has_retries_left = in.getHasRetriesLeft();
  request.is_warmup = in.getIsWarmup();
}

Outcome read_outcome(std::uint8_t number) {
  if (number >= outcome_count) {
    throw InvariantError("a request ended in an unknown way");
  }
  return static_cast<Outcome>(number);
}

/// All but its request.
void write_progress(const RequestProgress& so_far, RequestBuilder out) {
  out.setOutcome(static_cast<std::uint8_t>(so_far.outcome));
  out.setQueueTime(so_far.queue_time.ns());
  out.setFirstTokenAt(so_far.first_token_at.ns());
  out.setFrontEndTime(so_far.ttft_parts[ttft_part::front_end].ns());
  out.setUntilPrefillTime(so_far.ttft_parts[ttft_part::queue].ns());
  out.setPrefillTime(so_far.ttft_parts[ttft_part::prefill].ns());
  out.setTransferTime(so_far.ttft_parts[ttft_part::kv_transfer].ns());
  out.setDecodeQueueTime(so_far.ttft_parts[ttft_part::decode_queue].ns());
  out.setCachedTokens(so_far.cached_tokens);
  out.setPreemptions(static_cast<std::int32_t>(so_far.preemptions));
  out.setPrefilledTokens(so_far.prefilled_tokens);
  out.setGeneratedTokens(so_far.generated_tokens);
}

/// All but its request.
void read_progress(RequestReader in, RequestProgress& so_far) {
  so_far.outcome = read_outcome(in.getOutcome());
  so_far.queue_time = Time::from_ns(in.getQueueTime());
  so_far.first_token_at = Time::from_ns(in.getFirstTokenAt());
  so_far.ttft_parts = {Time::from_ns(in.getFrontEndTime()), Time::from_ns(in.getUntilPrefillTime()),
                       Time::from_ns(in.getPrefillTime()), Time::from_ns(in.getTransferTime()),
                       Time::from_ns(in.getDecodeQueueTime())};
  so_far.cached_tokens = in.getCachedTokens();
  so_far.preemptions = in.getPreemptions();
  so_far.prefilled_tokens = in.getPrefilledTokens();
  so_far.generated_tokens = in.getGeneratedTokens();
}

/// For a reader that sets every field. To clear a large payload first would take as long again.
template <class Kind>
Kind& reused_as(Payload& payload) {
  Kind* const held = std::get_if<Kind>(&payload);
  return held != nullptr ? *held : payload.emplace<Kind>();
}

/// Returns the request in what it has read.
Request& read_journey(RequestReader in, Payload& payload) {
  RequestProgress* so_far = nullptr;
  if (in.getJourney() == Journey::ENDING) {
    so_far = &reused_as<RequestProgress>(payload);
  } else if (in.getJourney() == Journey::HANDOFF) {
    auto& handoff = reused_as<Handoff>(payload);
    handoff.prefill_replica = in.getPrefillReplica();
    so_far = &handoff.so_far;
  }
  Request& request = so_far != nullptr ? so_far->request : reused_as<Request>(payload);
  read_request(in, request);
  if (so_far != nullptr) {
    read_progress(in, *so_far);
  }
  return request;
}

/// The payload is a request, a handoff or an ending.
void write_journey(const Payload& payload, RequestBuilder out) {
  const auto* so_far = std::get_if<RequestProgress>(&payload);
  out.setJourney(so_far != nullptr ? Journey::ENDING : Journey::FRESH);
  if (const auto* handoff = std::get_if<Handoff>(&payload)) {
    out.setJourney(Journey::HANDOFF);
    out.setPrefillReplica(handoff->prefill_replica);
    so_far = &handoff->so_far;
  }
  write_request(so_far != nullptr ? so_far->request : std::get<Request>(payload), out);
  if (so_far != nullptr) {
    write_progress(*so_far, out);
  }
}

/// Null unless the message brings a replica a request that has some.
const Content* content_in(const Payload& payload) {
  const Request* request = request_in(payload);
  return request != nullptr && !request->content.empty() ? &request->content : nullptr;
}

void write_transfer(const Transfer& transfer, wire::Message::Transfer::Builder out) {
  out.setPhase(static_cast<std::uint8_t>(transfer.phase));
  out.setAttempt(transfer.attempt);
  out.setTokens(transfer.tokens);
  out.setStartedAt(transfer.started_at.ns());
}

Transfer read_transfer(wire::Message::Transfer::Reader in) {
  return {static_cast<Transfer::Phase>(in.getPhase()), in.getAttempt(), in.getTokens(),
          Time::from_ns(in.getStartedAt())};
}

void write_stage_work(const StageWork& work, wire::Message::StageWork::Builder out) {
  out.setInLayers(work.in_layers.ns());
  out.setInHead(work.in_head.ns());
  out.setPerHop(work.per_hop.ns());
}

StageWork read_stage_work(wire::Message::StageWork::Reader in) {
  return {Time::from_ns(in.getInLayers()), Time::from_ns(in.getInHead()),
          Time::from_ns(in.getPerHop())};
}

void write_departures(const Departures& departures, wire::Message::Departures::Builder out) {
  out.setCount(departures.count);
  out.setHoldsKv(departures.holds_kv);
  out.setWaiting(departures.waiting);
  out.setRunning(departures.running);
  out.setKvUsage(departures.kv_usage);
  out.setRank(departures.rank);
}

Departures read_departures(wire::Message::Departures::Reader in) {
  return {in.getCount(),   in.getHoldsKv(), in.getWaiting(),
          in.getRunning(), in.getKvUsage(), in.getRank()};
}

void write_slices(const Slices& slices, capnp::List<wire::Slice>::Builder out) {
  for (unsigned i = 0; i < out.size(); ++i) {
    out[i].setKind(static_cast<std::uint8_t>(slices[i].kind));
    out[i].setStart(slices[i].start.ns());
    out[i].setEnd(slices[i].end.ns());
    out[i].setTokens(slices[i].tokens);
    out[i].setRequests(slices[i].requests);
  }
}

Slices read_slices(capnp::List<wire::Slice>::Reader in) {
  Slices slices;
  for (const auto slice : in) {
    slices.push_back({static_cast<Slice::Kind>(slice.getKind()), Time::from_ns(slice.getStart()),
                      Time::from_ns(slice.getEnd()), slice.getTokens(), slice.getRequests()});
  }
  return slices;
}

void write_tokens(const Tokens& tokens, capnp::List<wire::TokenCount>::Builder out) {
  for (unsigned i = 0; i < out.size(); ++i) {
    out[i].setRequestId(tokens[i].request_id);
    out[i].setOutputTokens(tokens[i].output_tokens);
    out[i].setCachedTokens(tokens[i].cached_tokens);
  }
}

Tokens read_tokens(capnp::List<wire::TokenCount>::Reader in) {
  Tokens tokens;
  tokens.reserve(in.size());
  for (const auto count : in) {
    tokens.push_back({count.getRequestId(), count.getOutputTokens(), count.getCachedTokens()});
  }
  return tokens;
}

}  // namespace

void to_wire(const Send& send, const Payload& payload, wire::Message::Builder& out) {
  out.setArrival(send.stamp.arrival.ns());
  out.setSeq(send.stamp.seq);
  out.setChannel(send.stamp.channel);
  out.setDaemon(send.urgency == Urgency::daemon);
  out.setInPlaceOf(send.in_place_of);
  if (const Content* content = content_in(payload)) {
    write_content(*content, out);
  }
  if (std::holds_alternative<Request>(payload) ||
      std::holds_alternative<RequestProgress>(payload) ||
      std::holds_alternative<Handoff>(payload)) {
    write_journey(payload, out.initRequest());
  } else if (const auto* notice = std::get_if<Notice>(&payload)) {
    out.setNotice(static_cast<std::uint8_t>(*notice));
  } else if (const auto* data = std::get_if<PeerData>(&payload)) {
    auto words = out.initPeerData();
    words.setWord0((*data)[0]);
    words.setWord1((*data)[1]);
    words.setWord2((*data)[2]);
    words.setWord3((*data)[3]);
  } else if (const auto* reply = std::get_if<Reply>(&payload)) {
    auto fields = out.initReply();
    fields.setAttempt(reply->attempt);
    fields.setOutcome(static_cast<std::uint8_t>(reply->outcome));
  } else if (const auto* abort = std::get_if<Abort>(&payload)) {
    out.setAbort(abort->attempt);
  } else if (const auto* transfer = std::get_if<Transfer>(&payload)) {
    write_transfer(*transfer, out.initTransfer());
  } else if (const auto* work = std::get_if<StageWork>(&payload)) {
    write_stage_work(*work, out.initStageWork());
  } else if (const auto* sample = std::get_if<SampleRef>(&payload)) {
    write_sample(**sample, out.initSample());
  } else if (const auto* slices = std::get_if<Slices>(&payload)) {
    write_slices(*slices, out.initSlices(list_size(*slices)));
  } else if (const auto* tokens = std::get_if<Tokens>(&payload)) {
    write_tokens(*tokens, out.initTokens(list_size(*tokens)));
  } else if (const auto* readiness = std::get_if<Readiness>(&payload)) {
    auto fields = out.initReadiness();
    fields.setReplica(readiness->replica);
    fields.setIsReady(readiness->is_ready);
  } else if (const auto* order = std::get_if<OrderRef>(&payload)) {
    write_order(**order, out.initOrder());
  } else if (const auto* turn = std::get_if<TurnRef>(&payload)) {
    write_turn(**turn, out.initTurn());
  } else {
    write_departures(std::get<Departures>(payload), out.initDepartures());
  }
}

std::size_t most_pointed_words(const Payload& payload) {
  if (const Content* content = content_in(payload)) {
    return 1 + content->size() * capnp::sizeInWords<wire::Stretch>();
  }
  if (const auto* slices = std::get_if<Slices>(&payload)) {
    return 1 + slices->size() * capnp::sizeInWords<wire::Slice>();
  }
  if (const auto* tokens = std::get_if<Tokens>(&payload)) {
    return 1 + tokens->size() * capnp::sizeInWords<wire::TokenCount>();
  }
  if (const auto* order = std::get_if<OrderRef>(&payload)) {
    return most_order_words(**order);
  }
  if (const auto* turn = std::get_if<TurnRef>(&payload)) {
    return most_turn_words(**turn);
  }
  return std::holds_alternative<SampleRef>(payload) ? most_sample_words : 0;
}

void from_wire(const wire::Message::Reader& in, LpId sender, Message& message) {
  message.stamp = {Time::from_ns(in.getArrival()),
                   in.getInPlaceOf() != 0 ? in.getInPlaceOf() : sender, in.getChannel(),
                   in.getSeq()};
  message.urgency = in.getDaemon() ? Urgency::daemon : Urgency::essential;
  if (in.isRequest()) {
    Request& request = read_journey(in.getRequest(), message.payload);
    if (in.hasContent()) {
      read_content(in, request.content);
    }
  } else if (in.isNotice()) {
    message.payload = static_cast<Notice>(in.getNotice());
  } else if (in.isPeerData()) {
    const auto words = in.getPeerData();
    message.payload =
        PeerData{words.getWord0(), words.getWord1(), words.getWord2(), words.getWord3()};
  } else if (in.isReply()) {
    message.payload = Reply{in.getReply().getAttempt(), read_outcome(in.getReply().getOutcome())};
  } else if (in.isAbort()) {
    message.payload = Abort{in.getAbort()};
  } else if (in.isTransfer()) {
    message.payload = read_transfer(in.getTransfer());
  } else if (in.isStageWork()) {
    message.payload = read_stage_work(in.getStageWork());
  } else if (in.isSample()) {
    message.payload = read_sample(in.getSample());
  } else if (in.isSlices()) {
    message.payload = read_slices(in.getSlices());
  } else if (in.isTokens()) {
    message.payload = read_tokens(in.getTokens());
  } else if (in.isReadiness()) {
    message.payload = Readiness{in.getReadiness().getReplica(), in.getReadiness().getIsReady()};
  } else if (in.isOrder()) {
    message.payload = read_order(in.getOrder());
  } else if (in.isTurn()) {
    message.payload = read_turn(in.getTurn());
  } else {
    message.payload = read_departures(in.getDepartures());
  }
}

}  // namespace orrery
