@0xc193db293f823e1f;
# Parsed files, and what is wrong with them.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("orrery::wire");

struct Location {
  file @0 :Text;
  line @1 :Int32;
}

struct Node {
  key @0 :Text;
  # Left out if it is that of the map or list that has this node.
  file @1 :Text;
  line @2 :Int32;
  union {
    null @3 :Void;
    plain @4 :Text;
    text @5 :Text;
    list @6 :List(Node);
    map @7 :List(Node);
  }
}

struct Problem {
  where @0 :Location;
  cause @1 :Text;
  remedy @2 :Text;
}
