#pragma once

#include "orrery/extensions.hpp"

namespace orrery::sdk {

/// The whole of the `orrery` command, with the extensions. Returns its exit status.
/// Pass the arguments on as they came: `--nodes` starts this program again with its own.
int main(int argc, char** argv, const Extensions& extensions);

}  // namespace orrery::sdk
