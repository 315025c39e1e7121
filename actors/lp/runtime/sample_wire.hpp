#pragma once

#include <capnp/list.h>

#include <array>
#include <bit>

#include "lp/telemetry.hpp"

namespace orrery {

using SampleWords = std::array<std::uint64_t, sizeof(EngineSample) / sizeof(std::uint64_t)>;

/// Leaves out the zeros at its end.
template <class Builder>
void write_sample(const EngineSample& sample, Builder out) {
  const auto words = std::bit_cast<SampleWords>(sample);
  std::size_t count = words.size();
  while (count > 1 && words[count - 1] == 0) {
    --count;
  }
  out.setSample(kj::arrayPtr(words.data(), count));
}

inline SampleRef read_sample(capnp::List<std::uint64_t>::Reader in) {
  SampleWords words{};
  for (unsigned i = 0; i < in.size(); ++i) {
    words.at(i) = in[i];
  }
  return std::make_shared<const EngineSample>(std::bit_cast<EngineSample>(words));
}

}  // namespace orrery
