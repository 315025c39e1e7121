#pragma once

#include <stdexcept>

namespace orrery {

/// A rule of the simulation was broken: a fault of the program, never of the user's input.
class InvariantError : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

}  // namespace orrery
