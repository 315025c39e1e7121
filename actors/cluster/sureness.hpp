#pragma once

#include "cluster/deployment.hpp"
#include "orrery/evidence.hpp"

namespace orrery {

/// What a run served, on average.
struct ServedLoad {
  /// Requests in flight, over all replicas.
  double concurrency = 0;
  double input_tokens = 0;
  double output_tokens = 0;
};

struct Sureness {
  sdk::Evidence evidence;
  /// What a prediction is multiplied by to give its expected range. Every figure has them.
  sdk::ExpectedRange factors;
};

/// How sure a result of this deployment is: as sure as that of its least sure pool. The measured
/// runs are those that ship, or those of the file that ORRERY_EVIDENCE names. A model that
/// is not in `by_model` is taken to have an even share of the `load` on each replica.
Sureness sureness_of(const Deployment& deployment, const ServedLoad& load,
                     const std::map<std::string, ServedLoad>& by_model = {});

/// Absent if the prediction is.
std::optional<sdk::Range> range_around(const std::optional<double>& predicted,
                                       const std::optional<sdk::Range>& factors);

}  // namespace orrery
