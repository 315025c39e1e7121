#include "cost/cost_wire.hpp"

#include <stdexcept>

#include "cost/prices/list_prices.hpp"
#include "cost/step_law_wire.hpp"
#include "schema/wire.hpp"

namespace orrery {
namespace {

template <class Values>
auto as_list(const Values& values) {
  return kj::arrayPtr(values.data(), values.size());
}

template <class List, class Value, std::size_t size>
void read_list(List in, std::array<Value, size>& values) {
  if (in.size() != size) {
    throw std::invalid_argument("a list of costs has the wrong length");
  }
  for (unsigned i = 0; i < size; ++i) {
    values[i] = in[i];
  }
}

void write(const Refusal& refusal, wire::CostRefusal::Builder out) {
  out.setSource(refusal.source());
  out.setReason(refusal.reason());
}

Refusal read(wire::CostRefusal::Reader in) {
  return {to_string(in.getSource()), to_string(in.getReason())};
}

void write(const std::vector<RefusalCount>& counts,
           capnp::List<wire::CostMix::RefusalCount>::Builder out) {
  for (unsigned i = 0; i < out.size(); ++i) {
    write(counts[i].refusal, out[i].initRefusal());
    out[i].setCount(counts[i].count);
  }
}

std::vector<RefusalCount> read(capnp::List<wire::CostMix::RefusalCount>::Reader in) {
  std::vector<RefusalCount> counts;
  for (const auto entry : in) {
    counts.push_back({read(entry.getRefusal()), entry.getCount()});
  }
  return counts;
}

void write(const Provenance& provenance, wire::CostProvenance::Builder out) {
  out.setSpecies(static_cast<wire::CostProvenance::Species>(provenance.species()));
  out.setDetail(provenance.detail());
  out.setSource(provenance.source());
  auto refusals = out.initRefusals(list_size(provenance.refusals()));
  for (unsigned i = 0; i < refusals.size(); ++i) {
    write(provenance.refusals()[i], refusals[i]);
  }
}

Provenance read(wire::CostProvenance::Reader in) {
  Refusals refusals;
  for (const auto refusal : in.getRefusals()) {
    refusals.push_back(read(refusal));
  }
  return {static_cast<Species>(in.getSpecies()), to_string(in.getDetail()),
          to_string(in.getSource()), std::move(refusals)};
}

void write(const ListedTable& table, wire::ListedTable::Builder out) {
  auto rows = out.initRows(list_size(table.rows));
  for (unsigned i = 0; i < rows.size(); ++i) {
    rows[i].setKeys(as_list(table.rows[i].keys));
    rows[i].setSeconds(table.rows[i].seconds);
  }
  out.setIsInterpolated(table.is_interpolated);
  out.setFromLaw(table.from_law);
}

ListedTable read(wire::ListedTable::Reader in) {
  ListedTable table{{}, in.getIsInterpolated(), in.getFromLaw()};
  for (const auto row : in.getRows()) {
    table.rows.push_back({.seconds = row.getSeconds()});
    read_list(row.getKeys(), table.rows.back().keys);
  }
  return table;
}

std::shared_ptr<const ListPrices> read(capnp::List<wire::ListedTable>::Reader in) {
  ListedTables tables;
  for (unsigned i = 0; i < in.size(); ++i) {
    tables.at(i) = read(in[i]);
  }
  return std::make_shared<const ListPrices>(std::move(tables));
}

}  // namespace

void to_wire(const CostTally& tally, wire::CostTally::Builder out) {
  out.setNsByTerm(as_list(tally.ns_by_term));
  out.setStepsByPath(as_list(tally.steps_by_path));
  out.setNsByPath(as_list(tally.ns_by_path));
  out.setFirstRefusedPath(tally.first_refused_path);
  out.setOwnSteps(tally.own.steps);
  out.setOwnNsBySpecies(as_list(tally.own.ns_by_species));
  write(tally.own.refusals, out.initOwnRefusals(list_size(tally.own.refusals)));
}

CostTally from_wire(wire::CostTally::Reader in) {
  CostTally tally;
  read_list(in.getNsByTerm(), tally.ns_by_term);
  read_list(in.getStepsByPath(), tally.steps_by_path);
  read_list(in.getNsByPath(), tally.ns_by_path);
  tally.first_refused_path = in.getFirstRefusedPath();
  tally.own.steps = in.getOwnSteps();
  read_list(in.getOwnNsBySpecies(), tally.own.ns_by_species);
  tally.own.refusals = read(in.getOwnRefusals());
  return tally;
}

void to_wire(const StepCost& cost, wire::StepCost::Builder out) {
  auto terms = out.initTerms(list_size(cost.terms()));
  for (unsigned i = 0; i < terms.size(); ++i) {
    terms[i].setName(cost.terms()[i].name);
    terms[i].setSeconds(cost.terms()[i].seconds);
    write(cost.terms()[i].provenance, terms[i].initProvenance());
  }
}

StepCost from_wire(wire::StepCost::Reader in) {
  std::vector<CostTerm> terms;
  for (const auto part : in.getTerms()) {
    terms.push_back({to_string(part.getName()), part.getSeconds(), read(part.getProvenance())});
  }
  return StepCost(std::move(terms));
}

void to_wire(const PricePlan& plan, wire::PricePlan::Builder out) {
  to_wire(plan.law(), out.initLaw());
  auto paths = out.initPaths(list_size(plan.paths()));
  for (unsigned i = 0; i < paths.size(); ++i) {
    write(plan.paths()[i], paths[i]);
  }
  out.setUsualRequests(plan.usual_requests());
  if (plan.list() != nullptr) {
    auto tables = out.initList(listed::count);
    for (unsigned i = 0; i < tables.size(); ++i) {
      write(plan.list()->tables()[i], tables[i]);
    }
  }
}

PricePlan from_wire(wire::PricePlan::Reader in) {
  std::vector<Provenance> paths;
  for (const auto path : in.getPaths()) {
    paths.push_back(read(path));
  }
  return {from_wire(in.getLaw()), std::move(paths), in.getUsualRequests(),
          in.hasList() ? read(in.getList()) : nullptr};
}

void to_wire(const CostMix& mix, wire::CostMix::Builder out) {
  out.setSteps(mix.steps);
  out.setRefusedSteps(mix.refused_steps);
  out.setTotalNs(mix.total_ns);
  out.setRefusedNs(mix.refused_ns);
  out.setNsBySpecies(as_list(mix.ns_by_species));
  out.setNsByTerm(as_list(mix.ns_by_term));
  write(mix.refusals, out.initRefusals(list_size(mix.refusals)));
}

CostMix from_wire(wire::CostMix::Reader in) {
  CostMix mix{.steps = in.getSteps(),
              .refused_steps = in.getRefusedSteps(),
              .total_ns = in.getTotalNs(),
              .refused_ns = in.getRefusedNs()};
  read_list(in.getNsBySpecies(), mix.ns_by_species);
  read_list(in.getNsByTerm(), mix.ns_by_term);
  mix.refusals = read(in.getRefusals());
  return mix;
}

}  // namespace orrery
