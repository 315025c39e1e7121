#pragma once

#include <utility>

#include "base/byte_buffer.hpp"
#include "schema/wire.hpp"

namespace orrery {

/// Writes messages that have only numbers into one buffer. Each is copied there only when the next
/// is begun: a processor is slow to copy what it has only just written field by field.
template <class Root>
class FormWriter {
 public:
  void clear() {
    bytes_.clear();
    is_filled_ = false;
  }
  /// A blank message, to be filled in before any other call.
  typename Root::Builder& next() {
    bytes();
    is_filled_ = true;
    return form_.blank();
  }
  /// All the messages so far. The caller may add others.
  ByteBuffer& bytes() {
    if (std::exchange(is_filled_, false)) {
      append(form_.frame(), bytes_);
    }
    return bytes_;
  }

 private:
  FlatForm<Root> form_;
  bool is_filled_ = false;
  ByteBuffer bytes_;
};

}  // namespace orrery
