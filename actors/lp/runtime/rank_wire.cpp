#include "lp/runtime/rank_wire.hpp"

#include "orrery/real_engine.hpp"
#include "schema/wire.hpp"

namespace orrery {
namespace {

template <class Number>
kj::ArrayPtr<const Number> as_array(const std::vector<Number>& numbers) {
  return {numbers.data(), numbers.size()};
}

template <class Number>
std::vector<Number> read_numbers(typename capnp::List<Number>::Reader in) {
  std::vector<Number> numbers(in.size());
  for (unsigned i = 0; i < in.size(); ++i) {
    numbers[i] = in[i];
  }
  return numbers;
}

template <class Pairs>
void write_pairs(const Pairs& pairs, capnp::List<wire::Pair>::Builder out) {
  for (unsigned i = 0; i < out.size(); ++i) {
    out[i].setFirst(pairs[i].first);
    out[i].setSecond(pairs[i].second);
  }
}

template <class Pairs = sdk::TokenCounts>
Pairs read_pairs(capnp::List<wire::Pair>::Reader in) {
  Pairs pairs;
  for (const auto pair : in) {
    pairs.emplace_back(pair.getFirst(), pair.getSecond());
  }
  return pairs;
}

/// A list of structs begins with a word of its own.
template <class... Lists>
std::size_t words_in(const Lists&... lists) {
  return (... + (1 + lists.size() * sizeof(typename Lists::value_type) / sizeof(capnp::word)));
}

}  // namespace

void write_order(const sdk::RankOrder& order, wire::RankOrder::Builder out) {
  out.setRestarts(order.restarts);
  auto arrivals = out.initArrivals(list_size(order.arrivals));
  for (unsigned i = 0; i < arrivals.size(); ++i) {
    const sdk::RankOrder::Arrival& arrival = order.arrivals[i];
    arrivals[i].setId(arrival.id);
    arrivals[i].setAt(arrival.at.count());
    arrivals[i].setInputTokens(arrival.input_tokens);
    arrivals[i].setOutputTokens(arrival.output_tokens);
    write_pairs(arrival.content, arrivals[i].initContent(list_size(arrival.content)));
    arrivals[i].setPriority(arrival.priority);
    arrivals[i].setAdapter(arrival.adapter);
  }
  out.setEndedTransfers(as_array(order.ended_transfers));
  out.setAborts(as_array(order.aborts));
}

OrderRef read_order(wire::RankOrder::Reader in) {
  sdk::RankOrder order{.restarts = in.getRestarts(),
                       .ended_transfers = read_numbers<std::uint64_t>(in.getEndedTransfers()),
                       .aborts = read_numbers<std::uint64_t>(in.getAborts())};
  for (const auto arrival : in.getArrivals()) {
    order.arrivals.push_back({arrival.getId(), sdk::Time(arrival.getAt()), arrival.getInputTokens(),
                              arrival.getOutputTokens(), read_pairs(arrival.getContent()),
                              arrival.getPriority(), arrival.getAdapter()});
  }
  return std::make_shared<const sdk::RankOrder>(std::move(order));
}

std::size_t most_order_words(const sdk::RankOrder& order) {
  std::size_t words =
      capnp::sizeInWords<wire::RankOrder>() + 1 + words_in(order.ended_transfers, order.aborts);
  for (const sdk::RankOrder::Arrival& arrival : order.arrivals) {
    words += capnp::sizeInWords<wire::RankOrder::Arrival>() + words_in(arrival.content);
  }
  return words;
}

void write_turn(const sdk::RankTurn& turn, wire::RankTurn::Builder out) {
  out.setDecodeContexts(as_array(turn.decode_contexts));
  write_pairs(turn.prefills, out.initPrefills(list_size(turn.prefills)));
  write_pairs(turn.adapter_tokens, out.initAdapterTokens(list_size(turn.adapter_tokens)));
  write_pairs(turn.started, out.initStarted(list_size(turn.started)));
  out.setPreempted(as_array(turn.preempted));
  write_pairs(turn.pulls, out.initPulls(list_size(turn.pulls)));
  out.setWaited(turn.waited);
  out.setTokens(as_array(turn.tokens));
  out.setFinished(as_array(turn.finished));
  out.setHasWork(turn.has_work);
  out.setRunning(turn.running);
  out.setWaiting(turn.waiting);
  out.setUsedBlocks(turn.used_blocks);
}

TurnRef read_turn(wire::RankTurn::Reader in) {
  return std::make_shared<const sdk::RankTurn>(sdk::RankTurn{
      read_numbers<std::int64_t>(in.getDecodeContexts()),
      read_pairs<decltype(sdk::RankTurn::prefills)>(in.getPrefills()),
      read_pairs(in.getAdapterTokens()), read_pairs(in.getStarted()),
      read_numbers<std::uint64_t>(in.getPreempted()), read_pairs(in.getPulls()), in.getWaited(),
      read_numbers<std::uint64_t>(in.getTokens()), read_numbers<std::uint64_t>(in.getFinished()),
      in.getHasWork(), in.getRunning(), in.getWaiting(), in.getUsedBlocks()});
}

std::size_t most_turn_words(const sdk::RankTurn& turn) {
  return capnp::sizeInWords<wire::RankTurn>() +
         words_in(turn.decode_contexts, turn.prefills, turn.adapter_tokens, turn.started,
                  turn.preempted, turn.pulls, turn.tokens, turn.finished);
}

}  // namespace orrery
