#include "jobs/plan/search/shared_files.hpp"

#include <filesystem>
#include <fstream>

namespace orrery {

SharedFiles::SharedFiles(const std::set<std::string>& traces) {
  for (const std::string& trace : traces) {
    const std::string name = "trace-" + std::to_string(trace_names_.children().size());
    trace_names_.set(trace, name);
    if (std::filesystem::is_directory(trace)) {
      add_folder(trace, name, ".json");
    } else {
      add(trace, name);
    }
  }
}

void SharedFiles::add(const std::string& path, const std::string& name) {
  paths_.push_back(path);
  names_.append(name);
}

void SharedFiles::add_folder(const std::string& folder, const std::string& name,
                             std::string_view kind) {
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string file = entry.path().filename();
    if (entry.is_regular_file() && file.find(kind) != std::string::npos) {
      add(entry.path(), std::filesystem::path(name) / file);
    }
  }
}

std::string SharedFiles::read_piece(const Node& request) const {
  constexpr std::size_t piece_bytes = std::size_t{1} << 20;
  const std::string& path = paths_.at(as_integer(request.at("file")).value());
  std::ifstream file(path, std::ios::binary);
  std::string piece(piece_bytes, '\0');
  file.seekg(as_integer(request.at("offset")).value()).read(piece.data(), std::ssize(piece));
  if (!file && !file.eof()) {
    throw InputError({path}, "cannot be read again, for a node", "Leave it in place.");
  }
  piece.resize(file.gcount());
  return piece;
}

}  // namespace orrery
