#pragma once

// What an extension that is written in Python is shown. Python has times in seconds.

#include <thread>

#include "python/bindings/bindings.hpp"

namespace orrery::python {

/// An LP's context, which Python may keep. It works only during that LP's handlers.
class LentContext {
 public:
  /// Lends it to this thread, or with null takes it back. Needs the GIL.
  void lend(sdk::Context* context) {
    context_ = context;
    borrower_ = std::this_thread::get_id();
  }
  /// Throws unless it is lent to this thread.
  sdk::Context& get() const;

 private:
  sdk::Context* context_ = nullptr;
  std::thread::id borrower_;
};

/// Throws std::invalid_argument unless it is a finite number that a Time can hold.
sdk::Time time_of_seconds(double seconds);

void bind_extension_views(nb::module_& module);

}  // namespace orrery::python
