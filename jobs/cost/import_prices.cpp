#include "jobs/cost/import_prices.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/document.hpp"
#include "base/unpacked_file.hpp"
#include "cost/prices/price_import.hpp"
#include "jobs/files/output_file.hpp"
#include "jobs/topology_input.hpp"

namespace orrery {
namespace {

/// Gathers the timings in the files and folders that the user named.
class TimingSources {
 public:
  TimingSources(const ModelShape& model, const EngineSettings& settings, std::string output,
                JobContext& job)
      : model_(model), settings_(settings), output_(std::move(output)), job_(job) {}

  void add(const std::string& named) {
    collect(problems, [&] {
      std::error_code unknown;
      if (std::filesystem::is_directory(named, unknown)) {
        add_folder(folder_for_width(named));
      } else {
        add_file(named);
      }
    });
  }

  std::vector<Timing> timings;
  Node files = Node::list();
  /// A profile's meta.yaml, if there is one.
  Node meta;
  Problems problems;

 private:
  using Path = std::filesystem::path;

  /// The width in the name of a folder such as `tp2`.
  static std::optional<std::int64_t> width_named(const Path& folder) {
    const std::string name = folder.filename().string();
    return name.starts_with("tp") ? as_integer(name.substr(2)) : std::nullopt;
  }

  static std::vector<Path> entries_of(const Path& folder) {
    std::error_code error;
    std::vector<Path> entries(std::filesystem::directory_iterator(folder, error), {});
    if (error) {
      throw InputError({folder.string()}, "cannot be read: " + error.message(), "Check the path.");
    }
    std::sort(entries.begin(), entries.end());
    return entries;
  }

  /// A profile has a folder for each width.
  Path folder_for_width(const Path& folder) const {
    std::vector<std::int64_t> widths;
    for (const Path& entry : entries_of(folder)) {
      const auto width = width_named(entry);
      if (width == settings_.tensor_parallel_size) {
        return entry;
      }
      if (width) {
        widths.push_back(*width);
      }
    }
    if (!widths.empty()) {
      throw other_width(folder, fmt::format("{}", fmt::join(widths, " and ")));
    }
    return folder;
  }

  InputError other_width(const Path& folder, const std::string& widths) const {
    return {{folder.string()},
            fmt::format("was profiled at width {}, not {}", widths, settings_.tensor_parallel_size),
            "Give the --tensor-parallel-size that was profiled."};
  }

  void add_folder(const Path& folder) {
    for (const Path& entry : entries_of(folder)) {
      const Path type = entry.extension() == ".gz" ? entry.stem().extension() : entry.extension();
      if (type != ".csv" && type != ".CSV" && type != ".tsv" && type != ".txt") {
        continue;
      }
      collect(problems, [&] {
        try {
          add_file(entry);
        } catch (const UnknownTimings& unknown) {
          job_.warn({{{entry.string()}, "is not imported: " + unknown.problems().front().cause}});
        }
      });
    }
  }

  void add_file(const Path& path) {
    refuse_to_overwrite(path.string(), output_);
    const std::vector<Timing> more = read_timings(read_unpacked(path.string()), path.string());
    if (more.front().kind == TimingKind::profile_dense) {
      std::error_code unknown;
      check_profile_folder(
          std::filesystem::absolute(path, unknown).lexically_normal().parent_path());
    }
    timings.insert(timings.end(), more.begin(), more.end());
    files.append(path.filename().string());
  }

  void check_profile_folder(const Path& folder) {
    const auto width = width_named(folder);
    if (width && width != settings_.tensor_parallel_size) {
      throw other_width(folder, std::to_string(*width));
    }
    const Path path = folder.parent_path() / "meta.yaml";
    if (std::error_code unknown; width && std::filesystem::exists(path, unknown)) {
      refuse_to_overwrite(path.string(), output_);
      meta = read_document(path.string());
      check_profile(meta, model_, settings_);
    }
  }

  const ModelShape& model_;
  const EngineSettings& settings_;
  std::string output_;
  JobContext& job_;
};

Node import_provenance(const TimingSources& sources, const std::string& source) {
  std::string notes = "From " + source;
  for (const char* key : {"model", "gpu", "vllm_version", "profiled_at"}) {
    if (const Node* value = sources.meta.find(key)) {
      notes += fmt::format("; {} {}", key, value->text());
    }
  }
  return Node::map(
      {{"authored_by", "orrery cost import"}, {"notes", notes}, {"files", sources.files}});
}

std::string imported_text(const ListedTables& tables) {
  std::string text;
  for (std::size_t index = 0; index < listed::count; ++index) {
    const ListedTable& table = tables[index];
    if (table.from_law) {
      text += fmt::format("  {:<24}from the law\n", listed::kinds[index].name);
    } else if (!table.rows.empty()) {
      text += fmt::format("  {:<24}{} rows, {}\n", listed::kinds[index].name, table.rows.size(),
                          table.is_interpolated ? "interpolated" : "measured");
    }
  }
  return text;
}

}  // namespace

std::string import_prices(const PriceImportRequest& request, JobContext& job) {
  const Cluster cluster(topology_document(request.subject), job.cluster_options());
  const ModelShape& model = cluster.deployment().model;
  const Pool& pool = cluster.deployment().pools.front();
  const std::string& path = request.output;
  for (const char* spec : {"model", "machine"}) {
    refuse_to_overwrite(request.subject.flags.at(spec), path);
  }
  TimingSources sources(model, pool.settings, path, job);
  for (const std::string& named : request.paths) {
    sources.add(named);
  }
  throw_if_any(sources.problems);
  const ImportedTables imported = import_tables(sources.timings, model, pool.settings);
  job.warn(imported.warnings);
  const std::string text =
      to_yaml(to_node(PriceList{import_provenance(sources, imported.source),
                                subject_of(pool.machine, model, pool.settings), imported.tables}));
  // Half of the limit leaves room for the rest of a topology that holds the list inline.
  if (text.size() > max_document_bytes / 2) {
    throw InputError({}, "the price list would be larger than 8 MiB", "Import fewer rows.");
  }
  read_price_list(parse_document(text, "the imported list"));
  write_output(path, text);
  return fmt::format("Wrote {}: {} on {} at width {}, from {}.\n{}", path, model.name,
                     pool.machine.name, pool.settings.tensor_parallel_size, imported.source,
                     imported_text(imported.tables));
}

}  // namespace orrery
