#include "lp/runtime/message_wire.hpp"

#include "base/invariant.hpp"
#include "lp/runtime/rank_wire.hpp"
#include "lp/runtime/sample_wire.hpp"
#include "schema/wire.hpp"

namespace orrery {
namespace {

template <class Builder>
void write_request(const Request& request, Builder out) {
  out.setId(request.id);
  out.setSentAt(request.sent_at.ns());
  out.setInputTokens(static_cast<std::int32_t>(request.input_tokens));
  out.setOutputTokens(static_cast<std::int32_t>(request.output_tokens));
  out.setConversation(request.conversation);
  out.setCapWait(request.cap_wait.ns());
  out.setRetries(request.retries);
  out.setTurn(request.turn);
  out.setTrafficClass(request.traffic_class);
  out.setClientRetries(request.client_retries);
  out.setHasRetriesLeft(request.has_retries_left);
  out.setIsWarmup(request.is_warmup);
  out.setRetryWait(request.retry_wait.ns());
}

template <class Reader>
Request read_request(Reader in) {
  return {.id = in.getId(),
          .sent_at = Time::from_ns(in.getSentAt()),
          .input_tokens = in.getInputTokens(),
          .output_tokens = in.getOutputTokens(),
          .conversation = in.getConversation(),
          .cap_wait = Time::from_ns(in.getCapWait()),
          .retries = in.getRetries(),
          .turn = in.getTurn(),
          .traffic_class = in.getTrafficClass(),
          .client_retries = in.getClientRetries(),
          .has_retries_left = in.getHasRetriesLeft(),
          .is_warmup = in.getIsWarmup(),
          .retry_wait = Time::from_ns(in.getRetryWait())};
}

Outcome read_outcome(std::uint8_t number) {
  if (number >= outcome_count) {
    throw InvariantError("a request ended in an unknown way");
  }
  return static_cast<Outcome>(number);
}

/// With what only a replica needs to know.
void write_whole_request(const Request& request, wire::Message::Request::Builder out) {
  write_request(request, out);
  out.setPriority(request.priority);
  out.setAdapter(request.adapter);
  out.setRank(request.rank ? *request.rank : -1);
  out.setModel(request.model);
  out.setReplica(request.replica.value_or(0));
  if (!request.content.empty()) {
    auto stretches = out.initContent(list_size(request.content));
    for (unsigned i = 0; i < stretches.size(); ++i) {
      stretches[i].setKey(request.content[i].key);
      stretches[i].setEndToken(request.content[i].end_token);
    }
  }
}

Request read_whole_request(wire::Message::Request::Reader in) {
  Request request = read_request(in);
  request.priority = in.getPriority();
  request.adapter = in.getAdapter();
  if (in.getRank() >= 0) {
    request.rank = static_cast<std::uint16_t>(in.getRank());
  }
  request.model = in.getModel();
  if (in.getReplica() != 0) {
    request.replica = in.getReplica();
  }
  if (in.hasContent()) {
    request.content.reserve(in.getContent().size());
    for (const auto stretch : in.getContent()) {
      request.content.push_back({stretch.getKey(), stretch.getEndToken()});
    }
  }
  return request;
}

void write_ending(const RequestProgress& ending, wire::Message::Ending::Builder out) {
  write_request(ending.request, out);
  out.setOutcome(static_cast<std::uint8_t>(ending.outcome));
  out.setQueueTime(ending.queue_time.ns());
  out.setFirstTokenAt(ending.first_token_at.ns());
  out.setCachedTokens(ending.cached_tokens);
  out.setPreemptions(static_cast<std::int32_t>(ending.preemptions));
  out.setFrontEndTime(ending.ttft_parts[ttft_part::front_end].ns());
  out.setUntilPrefillTime(ending.ttft_parts[ttft_part::queue].ns());
  out.setPrefillTime(ending.ttft_parts[ttft_part::prefill].ns());
  out.setTransferTime(ending.ttft_parts[ttft_part::kv_transfer].ns());
  out.setDecodeQueueTime(ending.ttft_parts[ttft_part::decode_queue].ns());
  out.setPrefilledTokens(ending.prefilled_tokens);
  out.setGeneratedTokens(ending.generated_tokens);
}

RequestProgress read_ending(wire::Message::Ending::Reader in) {
  return {read_request(in),
          read_outcome(in.getOutcome()),
          Time::from_ns(in.getQueueTime()),
          Time::from_ns(in.getFirstTokenAt()),
          in.getCachedTokens(),
          in.getPreemptions(),
          {Time::from_ns(in.getFrontEndTime()), Time::from_ns(in.getUntilPrefillTime()),
           Time::from_ns(in.getPrefillTime()), Time::from_ns(in.getTransferTime()),
           Time::from_ns(in.getDecodeQueueTime())},
          in.getPrefilledTokens(),
          in.getGeneratedTokens()};
}

void write_handoff(const Handoff& handoff, wire::Handoff::Builder out) {
  write_whole_request(handoff.so_far.request, out.initRequest().initRequest());
  write_ending(handoff.so_far, out.initSoFar().initEnding());
  out.setPrefillReplica(handoff.prefill_replica);
}

Handoff read_handoff(wire::Handoff::Reader in) {
  Handoff handoff{read_ending(in.getSoFar().getEnding()), in.getPrefillReplica()};
  handoff.so_far.request = read_whole_request(in.getRequest().getRequest());
  return handoff;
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

void to_wire(const Send& send, const Payload& payload, wire::Message::Builder out) {
  out.setArrival(send.stamp.arrival.ns());
  out.setSeq(send.stamp.seq);
  out.setChannel(send.stamp.channel);
  out.setDaemon(send.urgency == Urgency::daemon);
  if (const auto* request = std::get_if<Request>(&payload)) {
    write_whole_request(*request, out.initRequest());
  } else if (const auto* ending = std::get_if<RequestProgress>(&payload)) {
    write_ending(*ending, out.initEnding());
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
  } else if (const auto* handoff = std::get_if<Handoff>(&payload)) {
    write_handoff(*handoff, out.initHandoff());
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

std::size_t most_words(const Payload& payload) {
  constexpr std::size_t message_words = capnp::sizeInWords<wire::Message>();
  const auto content_words = [](const Request& request) {
    return 1 + request.content.size() * capnp::sizeInWords<wire::Stretch>();
  };
  if (const auto* request = std::get_if<Request>(&payload)) {
    return message_words + content_words(*request);
  }
  if (const auto* handoff = std::get_if<Handoff>(&payload)) {
    return 3 * message_words + capnp::sizeInWords<wire::Handoff>() +
           content_words(handoff->so_far.request);
  }
  if (const auto* slices = std::get_if<Slices>(&payload)) {
    return message_words + 1 + slices->size() * capnp::sizeInWords<wire::Slice>();
  }
  if (const auto* tokens = std::get_if<Tokens>(&payload)) {
    return message_words + 1 + tokens->size() * capnp::sizeInWords<wire::TokenCount>();
  }
  if (const auto* order = std::get_if<OrderRef>(&payload)) {
    return message_words + most_order_words(**order);
  }
  if (const auto* turn = std::get_if<TurnRef>(&payload)) {
    return message_words + most_turn_words(**turn);
  }
  return message_words + (std::holds_alternative<SampleRef>(payload) ? most_sample_words : 0);
}

bool is_flat(const Payload& payload) {
  const auto* request = std::get_if<Request>(&payload);
  return request != nullptr ? request->content.empty()
                            : most_words(payload) == capnp::sizeInWords<wire::Message>();
}

void from_wire(wire::Message::Reader in, LpId sender, Message& message) {
  message.stamp = {Time::from_ns(in.getArrival()), sender, in.getChannel(), in.getSeq()};
  message.urgency = in.getDaemon() ? Urgency::daemon : Urgency::essential;
  if (in.isRequest()) {
    message.payload.emplace<Request>(read_whole_request(in.getRequest()));
  } else if (in.isEnding()) {
    message.payload.emplace<RequestProgress>(read_ending(in.getEnding()));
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
  } else if (in.isHandoff()) {
    message.payload = read_handoff(in.getHandoff());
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
