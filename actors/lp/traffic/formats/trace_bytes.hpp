#pragma once

#include <istream>
#include <memory>
#include <string>

#include "base/problem.hpp"

struct gzFile_s;
struct XXH3_state_s;

namespace orrery {

/// Reads regular files, gzipped or not, and keeps one digest of all their unpacked bytes.
class TraceBytes : private std::streambuf {
 public:
  TraceBytes();

  /// Closes the file before. The stream serves only `read`. Both throw InputError.
  std::istream& open(const std::string& path, const Location& named_at);
  std::string digest() const;

 private:
  std::streamsize xsgetn(char* bytes, std::streamsize wanted) override;

  struct Closer {
    void operator()(gzFile_s* file) const;
    void operator()(XXH3_state_s* hash) const;
  };

  std::string path_;
  std::unique_ptr<gzFile_s, Closer> file_;
  std::unique_ptr<XXH3_state_s, Closer> hash_;
  std::istream stream_{this};
};

}  // namespace orrery
