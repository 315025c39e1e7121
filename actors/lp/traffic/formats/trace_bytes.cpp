#include "lp/traffic/formats/trace_bytes.hpp"

#include <fmt/core.h>
#include <xxhash.h>
#include <zlib.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

namespace orrery {

TraceBytes::TraceBytes() : hash_(XXH3_createState()) {
  XXH3_64bits_reset(hash_.get());
  // Otherwise the stream would swallow what `xsgetn` throws.
  stream_.exceptions(std::ios::badbit);
}

std::istream& TraceBytes::open(const std::string& path, const Location& named_at) {
  // Before opening, which would wait for ever on a pipe that has no writer.
  if (std::error_code unknown; std::filesystem::is_other(path, unknown)) {
    throw InputError(named_at, fmt::format("the trace {:?} is a pipe or a device", path),
                     "Save it to a file: a trace is read twice, to check it and to replay it.");
  }
  file_.reset();
  file_.reset(gzopen(path.c_str(), "rbe"));
  if (!file_) {
    throw InputError(named_at,
                     fmt::format("cannot read the trace {:?}: {}", path, std::strerror(errno)),
                     "Check the path.");
  }
  path_ = path;
  stream_.clear();
  return stream_;
}

std::string TraceBytes::digest() const {
  return fmt::format("xxh3:{:016x}", XXH3_64bits_digest(hash_.get()));
}

std::streamsize TraceBytes::xsgetn(char* bytes, std::streamsize wanted) {
  const int count = gzread(file_.get(), bytes, static_cast<unsigned>(wanted));
  int error = Z_OK;
  gzerror(file_.get(), &error);
  if (error == Z_ERRNO) {
    throw InputError({path_}, fmt::format("reading the file failed: {}", std::strerror(errno)),
                     "Check the disk, and try again.");
  }
  if (error != Z_OK) {
    throw InputError({path_}, "the gzip data is truncated or damaged",
                     "Copy or compress the trace again.");
  }
  XXH3_64bits_update(hash_.get(), bytes, count);
  return count;
}

void TraceBytes::Closer::operator()(gzFile_s* file) const {
  gzclose(file);
}

void TraceBytes::Closer::operator()(XXH3_state_s* hash) const {
  XXH3_freeState(hash);
}

}  // namespace orrery
