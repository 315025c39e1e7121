#include "base/json.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cluster/topology/topology_schema.hpp"
#include "sdk/extensions.hpp"

namespace orrery {

Command schema_command() {
  return {"schema",
          "Print a JSON Schema of the topology file, for editors",
          "orrery schema > orrery.schema.json",
          {plugin_option()},
          [](const Arguments& arguments) {
            print(to_json(topology_schema(adapted(*arguments.extensions))));
            return ExitStatus::done;
          }};
}

}  // namespace orrery
