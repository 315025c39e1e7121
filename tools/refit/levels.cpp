#include "tools/refit/levels.hpp"

#include <fmt/core.h>

#include "base/document.hpp"
#include "spec/evidence/weigh.hpp"

namespace orrery::refit {

void print_levels(const std::string& evidence_path, const std::string& questions_path) {
  const EvidenceTable evidence = read_evidence_table(read_document(evidence_path));
  for (const MeasuredCell& question : read_evidence_table(read_document(questions_path)).cells) {
    const Weighed weighed = weigh(question.traits, MachineOrigin::shipped, std::nullopt, evidence);
    fmt::print("{}\n", evidence_level_names.at(static_cast<std::size_t>(weighed.level)));
  }
}

}  // namespace orrery::refit
