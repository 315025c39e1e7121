@0x8dc84838a12f62ce;
# What passes between the first host of a run and its guests: nodes, and commands such as inspect.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("orrery::wire");

using import "clock.capnp".Membership;
using import "document.capnp".Node;
using import "document.capnp".Problem;

struct Bundle {
  # Everything that one process has for another in one round.
  struct Parcel {
    from @0 :UInt32;
    to @1 :UInt32;
    frame @2 :Data;
  }

  parcels @0 :List(Parcel);
}

struct Control {
  # The first three fields must stay as they are, so that any two versions can refuse each other.
  version @0 :Text;  # With the digest of the build.
  kind @1 :UInt16;
  problems @2 :List(Problem);
  body @3 :Node;
  membership @4 :Membership;
}
