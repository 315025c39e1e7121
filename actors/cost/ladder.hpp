#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cost/backend.hpp"

namespace orrery {

/// Cost sources in order of preference. It asks each in turn and takes the first answer.
/// A source may itself be a ladder.
class Ladder : public Backend {
 public:
  /// Adds a source below the others. Throws std::invalid_argument for a blank or repeated name.
  void add(std::string name, std::shared_ptr<const Backend> backend);

  /// The first answer, marked with its source and the earlier refusals; or else every refusal.
  Answer price(const BatchView& batch) const override;

  /// The first answer. If there is none, throws an InputError that lists every refusal.
  StepCost require_price(const BatchView& batch) const;

 private:
  struct Source {
    std::string name;
    std::shared_ptr<const Backend> backend;
  };

  std::vector<Source> sources_;
};

}  // namespace orrery
