#pragma once

#include "base/fields.hpp"
#include "orrery/job.hpp"

namespace orrery {

/// A key of the topology that has a flag of its own.
struct KeyFlag {
  /// Empty at the top level. A key of `engines` is one of every pool.
  std::string section;
  Key key;

  /// Such as `--max-num-seqs`.
  std::string flag() const;
};

std::vector<KeyFlag> key_flags();

/// The file or text, or else an empty map. Throws InputError.
Node document_as_written(const sdk::TopologyInput& input);

/// That document, with the flags and each `set` laid over it.
/// Throws InputError.
Node topology_document(const sdk::TopologyInput& input);

}  // namespace orrery
