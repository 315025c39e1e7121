#include "spec/machine/machine_fields.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "base/schema_version.hpp"
#include "spec/engine/engine_settings.hpp"
#include "spec/evidence/measured_cells.hpp"
#include "spec/machine/fragment.hpp"

namespace orrery {
namespace {

using Type = Key::Type;
using Spec = MachineSpec;
using Role = MachineField::Role;
using Table = MachineField::Table;

constexpr double most_bytes = 0x1p50;
constexpr std::size_t most_listed = 1024;

void assign(std::int64_t& member, const Node& value) {
  member = as_integer(value).value_or(0);
}
void assign(double& member, const Node& value) {
  member = as_number(value).value_or(0);
}
void assign(std::optional<double>& member, const Node& value) {
  member = as_number(value);
}
void assign(std::string& member, const Node& value) {
  member = value.text();
}
void assign(Spec::WidthTable& member, const Node& table) {
  for (const Node& entry : table.children()) {
    assign(member[as_integer(Node(entry.key())).value_or(0)], entry);
  }
}

/// Stores into the member that a chain of member pointers leads to.
template <auto... Path>
void into(Spec& spec, const Node& value) {
  assign((spec.*....*Path), value);
}

void check_method(const Fields& fields, std::string_view path) {
  const std::vector<std::string> methods{"datasheet", "probed", "fitted", "assumed", "mixed"};
  const std::string& method = fields.node(path)->text();
  if (std::ranges::count(methods, method) == 0 &&
      (!method.starts_with(transfer_method_prefix) || method == transfer_method_prefix)) {
    fields.refuse(path, "cannot be " + in_quotes(method),
                  "Use datasheet, probed, fitted, assumed, mixed or transferred-from:NAME.");
  }
}

void check_date(const Fields& fields, std::string_view path) {
  // In this form the latest date is also the last in the alphabet.
  std::string form = fields.node(path)->text().substr(0, 10);
  std::ranges::replace_if(
      form, [](char c) { return c >= '0' && c <= '9'; }, '0');
  if (form != "0000-00-00") {
    fields.refuse(path, "cannot be " + in_quotes(fields.node(path)->text()),
                  "Write the year, month and day, such as 2026-12-25.");
  }
}

bool is_word(const Node& node) {
  return !node.text().empty();
}

bool is_list_of_words(const Node& list, std::size_t most = most_listed) {
  return list.is_list() && list.children().size() <= most &&
         std::ranges::all_of(list.children(), is_word);
}

void check_fragments(const Fields& fields, std::string_view path) {
  if (!is_list_of_words(*fields.node(path))) {
    fields.refuse(path, "is not a list of up to 1024 file names",
                  "Write it as [host.yaml, device.yaml].");
  }
}

void check_overrides(const Fields& fields, std::string_view path) {
  if (!is_list_of_words(*fields.node(path))) {
    fields.refuse(path, "is not a list of up to 1024 fields or sections",
                  "Write it as [host, device.memory.derate].");
    return;
  }
  for (const Node& item : fields.node(path)->children()) {
    const std::string listed = normal_key(item.text());
    std::vector<std::string_view> known;
    bool is_known = is_machine_section(listed);
    for (const MachineField& field : machine_fields()) {
      if (field.role != Role::header) {
        known.emplace_back(field.key.name);
        is_known = is_known || listed == known.back() ||
                   (field.table != Table::none && is_within(listed, known.back()));
      }
    }
    if (!is_known) {
      fields.refuse(path, "lists " + in_quotes(item.text()) + ", which is no field or section",
                    suggest(listed, {known.begin(), known.end()}));
    }
  }
}

void check_suppliers(const Fields& fields, std::string_view path) {
  const auto is_supplier = [](const Node& row) {
    const auto has_word = [&](std::string_view key) {
      return row.find(key) != nullptr && is_word(row.at(key));
    };
    return has_word("fragment") && has_word("method") && row.find("fields") != nullptr &&
           is_list_of_words(row.at("fields"), 4 * most_listed) &&
           row.children().size() == (has_word("notes") ? 4 : 3);
  };
  const Node& rows = *fields.node(path);
  if (!rows.is_list() || rows.children().size() > most_listed ||
      !std::ranges::all_of(rows.children(), is_supplier)) {
    fields.refuse(path, "is not as 'orrery spec merge' writes it", "Remove it, or merge again.");
  }
}

void check_pins(const Fields& fields, std::string_view path) {
  const Node& pins = *fields.node(path);
  if (!pins.is_map() || pins.children().size() > most_listed ||
      !std::ranges::all_of(pins.children(), is_word)) {
    fields.refuse(path, "is not a map of up to 1024 versions",
                  "Write it as {cuda: '12.8', nccl: '2.27.3'}.");
  }
}

void check_calibration(const Fields& fields, std::string_view path) {
  read_own_runs(fields, path);
}

void check_width_table(const Fields& fields, std::string_view path) {
  const Node& table = *fields.node(path);
  if (!table.is_map() || table.children().empty()) {
    fields.refuse(path, "is not a table by width", "Write it as {1: 268435456, 2: 2233382994}.");
    return;
  }
  Spec::WidthTable seen;
  for (const Node& entry : table.children()) {
    const std::int64_t width = as_integer(Node(entry.key())).value_or(0);
    const std::int64_t bytes = as_integer(entry).value_or(-1);
    if (width < 1 || width > max_tensor_parallel_size || !seen.emplace(width, bytes).second) {
      fields.refuse(path, "cannot have the width " + in_quotes(entry.key()),
                    "Give each width once, as a whole number from 1 to " +
                        std::to_string(max_tensor_parallel_size) + ".");
    } else if (bytes < 0 || static_cast<double>(bytes) > most_bytes) {
      fields.refuse(path, "cannot be " + in_quotes(entry.text()) + " at width " + entry.key(),
                    "Write a whole number of bytes, from 0 to 2^50.");
    }
  }
}

constexpr Key text(std::string_view path, std::string_view help, bool required = false) {
  return {.name = path, .type = Type::text, .help = help, .required = required};
}
constexpr Key count(std::string_view path, std::string_view help, double max = 0x1p20) {
  return {path, Type::integer, help, 1, max, {}, true};
}
constexpr Key seconds(std::string_view path, std::string_view help, double min = 0) {
  return {path, Type::number, help, min, 60, {}, true};
}
constexpr Key peak(std::string_view path, std::string_view help, bool required = true) {
  return {path, Type::number, help, 1e6, 1e24, {}, required};
}
constexpr Key derate(std::string_view path) {
  return {.name = path, .type = Type::positive, .help = "the share of the peak reached", .max = 1};
}

constexpr Key not_required(Key key) {
  key.required = false;
  return key;
}

constexpr MachineField header(Key key, decltype(MachineField::check) check = nullptr) {
  return {.key = key, .check = check, .role = Role::header};
}
template <auto... Path>
constexpr MachineField own(Key key, std::string_view derated_by = {}) {
  return {.key = key, .derate = derated_by, .store = into<Path...>, .role = Role::own};
}
template <auto... Path>
constexpr MachineField constant(Key key) {
  return {.key = key, .store = into<Path...>};
}

// A latency becomes a channel's lookahead, which must be at least one tick of the clock.
constexpr double one_tick_s = 1e-9;

constexpr auto field_table = std::to_array<MachineField>({
    header(schema_version_key),
    header(text("name", "the machine's name", true)),
    header(text("provenance.authored_by", "who wrote the spec")),
    header(text("provenance.date", "when it was written"), check_date),
    header(text("provenance.method",
                "datasheet, probed, fitted, assumed, mixed or transferred-from:NAME", true),
           check_method),
    header(text("provenance.notes", "where each figure comes from")),
    header({.name = "provenance.overrides",
            .help = "the fields or sections in which it replaces other fragments"},
           check_overrides),
    header({.name = "provenance.fragments", .help = "the files merged"}, check_fragments),
    header({.name = "provenance.saved_merges", .help = "those that were merges themselves"},
           check_fragments),
    header({.name = "provenance.suppliers", .help = "who supplied each field"}, check_suppliers),
    own<&Spec::host, &Spec::Host::cores>(count("host.cores", "CPU cores in a node")),
    constant<&Spec::host, &Spec::Host::front_end_s_per_request>(
        seconds("host.front_end_s_per_request", "front-end seconds for a request, such as 1e-3")),
    constant<&Spec::host, &Spec::Host::front_end_s_per_token>(seconds(
        "host.front_end_s_per_token", "front-end seconds for an input token, such as 2e-6")),
    constant<&Spec::host, &Spec::Host::step_s>(
        seconds("host.step_s", "host seconds for an engine step, such as 1.5e-3")),
    constant<&Spec::host, &Spec::Host::step_s_per_request>(not_required(
        seconds("host.step_s_per_request", "host seconds for each request in a step"))),
    own<&Spec::device, &Spec::Device::vendor>({.name = "device.vendor",
                                               .type = Type::text,
                                               .help = "the GPU's maker",
                                               .choices = "nvidia amd"}),
    own<&Spec::device, &Spec::Device::compute_capability>(
        {"device.compute_capability", Type::number, "as PyTorch reports it, such as 9.0", 1, 50}),
    own<&Spec::device, &Spec::Device::architecture>(
        {.name = "device.architecture",
         .type = Type::text,
         .help = "the GPU's generation",
         .choices = "ampere ada hopper blackwell blackwell-rtx cdna3 cdna4"}),
    own<&Spec::device, &Spec::Device::count_per_node>(
        count("device.count_per_node", "GPUs in a node")),
    constant<&Spec::device, &Spec::Device::kernel_launch_s>(not_required(
        seconds("device.kernel_launch_s", "the least seconds for a kernel in a CUDA graph"))),
    own<&Spec::device, &Spec::Device::memory, &Spec::Memory::capacity_bytes>(count(
        "device.memory.capacity_bytes", "one GPU's bytes, as the driver reports", most_bytes)),
    own<&Spec::device, &Spec::Device::memory, &Spec::Memory::bandwidth_bytes_per_s>(
        peak("device.memory.bandwidth_bytes_per_s", "peak memory bandwidth"),
        "device.memory.derate"),
    constant<&Spec::device, &Spec::Device::memory, &Spec::Memory::derate>(
        derate("device.memory.derate")),
    own<&Spec::device, &Spec::Device::compute, &Spec::Compute::bf16_flops>(
        peak("device.compute.bf16_flops", "peak dense BF16 flops per second"),
        "device.compute.derate"),
    own<&Spec::device, &Spec::Device::compute, &Spec::Compute::fp8_flops>(
        peak("device.compute.fp8_flops", "peak dense FP8 flops per second", false),
        "device.compute.derate"),
    own<&Spec::device, &Spec::Device::compute, &Spec::Compute::fp4_flops>(
        peak("device.compute.fp4_flops", "peak dense FP4 flops per second", false),
        "device.compute.derate"),
    constant<&Spec::device, &Spec::Device::compute, &Spec::Compute::derate>(
        derate("device.compute.derate")),
    {.key = {.name = reserve_path,
             .help = "bytes per GPU held outside the framework, by tensor-parallel width",
             .required = true},
     .store = into<&Spec::device, &Spec::Device::driver_and_collective_reserve_bytes>,
     .check = check_width_table,
     .table = Table::by_width},
    {.key = {.name = pins_path, .help = "the versions that the constants hold for"},
     .check = check_pins,
     .role = Role::own,
     .table = Table::by_component},
    own<&Spec::nvlink_domain_gpus>(not_required(
        count("interconnect.nvlink_domain_gpus", "GPUs that the intra-node links join"))),
    own<&Spec::intra_node, &Spec::Link::link_bandwidth_bytes_per_s>(
        peak("interconnect.intra_node.link_bandwidth_bytes_per_s", "peak per GPU, one way"),
        "interconnect.intra_node.derate"),
    constant<&Spec::intra_node, &Spec::Link::link_latency_s>(seconds(
        "interconnect.intra_node.link_latency_s", "seconds for a tiny all-reduce", one_tick_s)),
    constant<&Spec::intra_node, &Spec::Link::derate>(derate("interconnect.intra_node.derate")),
    own<&Spec::inter_node, &Spec::Link::link_bandwidth_bytes_per_s>(
        peak("interconnect.inter_node.link_bandwidth_bytes_per_s", "peak per GPU, one way"),
        "interconnect.inter_node.derate"),
    constant<&Spec::inter_node, &Spec::Link::link_latency_s>(seconds(
        "interconnect.inter_node.link_latency_s", "seconds for a tiny all-reduce", one_tick_s)),
    constant<&Spec::inter_node, &Spec::Link::derate>(derate("interconnect.inter_node.derate")),
    own<&Spec::host_link, &Spec::Link::link_bandwidth_bytes_per_s>(
        peak("interconnect.host_link.link_bandwidth_bytes_per_s", "peak from CPU memory to one GPU",
             false),
        "interconnect.host_link.derate"),
    constant<&Spec::host_link, &Spec::Link::derate>(derate("interconnect.host_link.derate")),
    constant<&Spec::router_relay_s>(seconds("interconnect.router_relay_s",
                                            "seconds for a hop to or from the router", one_tick_s)),
    {.key = {.name = calibration_path, .help = "the runs that 'orrery calibrate' was given"},
     .check = check_calibration,
     .role = Role::own},
});

const std::unordered_map<std::string_view, const MachineField*>& fields_by_path() {
  static const auto by_path = [] {
    std::unordered_map<std::string_view, const MachineField*> all;
    for (const MachineField& field : machine_fields()) {
      all.emplace(field.key.name, &field);
    }
    return all;
  }();
  return by_path;
}

}  // namespace

std::span<const MachineField> machine_fields() {
  static const std::vector<MachineField> all = [] {
    std::vector<MachineField> fields(field_table.begin(), field_table.end());
    fields.push_back({{bare_path, Type::boolean,
                       "whether the engine's software stack adjusts this fragment's times"}});
    for (const LawField& field : law_fields()) {
      fields.push_back({field.key});
    }
    return fields;
  }();
  return all;
}

const MachineField* find_machine_field(std::string_view path) {
  const auto found = fields_by_path().find(path);
  return found == fields_by_path().end() ? nullptr : found->second;
}

bool is_machine_section(std::string_view path) {
  return std::ranges::any_of(machine_fields(), [&](const MachineField& field) {
    return field.key.name.size() > path.size() && is_within(field.key.name, path);
  });
}

}  // namespace orrery
