@0xda8c6e4cc5569eaf;
# The time protocol. Times are nanoseconds, and the greatest Int64 is infinity.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("orrery::wire");

struct ToAuthority {
  enum Kind {
    tar @0;
    ner @1;
    end @2;
  }

  union {
    # A request's frame has one of these for each message that the LP has sent, and then the request.
    send :group {
      arrival @0 :Int64;
      seq @1 :UInt64;
      receiver @2 :UInt32;
      channel @3 :UInt32;
      daemon @4 :Bool;
    }
    request :group {
      kind @5 :Kind;
      clock @6 :Int64;
      target @7 :Int64;
      daemonTarget @8 :Int64;
      unhandled @9 :UInt64;
    }
    abort @10 :Text;
    interrupt @11 :Void;
    abandon @12 :Void;
    pause @13 :Void;
    resume @14 :Int64;
    # The time of the next pause.
    askStatus @15 :Bool;
    # Whether with the table.
    pace :group {
      present @16 :Int64;
      arrivals @17 :List(Int64);
    }
  }
}

struct ToLp {
  # From the authority or the driver. From another LP comes a Message of lp.capnp.
  union {
    grant :group {
      time @0 :Int64;
      until @1 :Int64;
      horizon @2 :Int64;
      sendBudget @3 :UInt32;
      released @4 :UInt64;
    }
    finish @5 :Int64;
    inspect @6 :Int64;
    # Every event before this time is done.
  }
}

struct ClockNews {
  # From the authority to whoever started the run.
  enum Kind {
    over @0;
    aborted @1;
    paused @2;
    status @3;
  }
  struct LpStatus {
    name @0 :Text;
    state @1 :Text;
    clock @2 :Int64;
    target @3 :Int64;
    next @4 :Int64;
    bound @5 :Int64;
    boundedBy @6 :Text;
    host @7 :Text;
  }

  kind @0 :Kind;
  abortMessage @1 :Text;
  complete @2 :Bool;
  time @3 :Int64;
  grants @4 :UInt64;
  recoveries @5 :UInt64;
  messages @6 :UInt64;
  table @7 :List(LpStatus);
  commands @8 :UInt32;
}

struct Membership {
  # Without the hosts: a node reaches every LP but its own through the first host.
  struct LpClass {
    name @0 :Text;
    members @1 :List(Text);
    joinsAt @2 :Int64;
    leavesAt @3 :Int64;
    # An earlier class, or else this one.
    partOf @4 :UInt32;
  }
  struct Channel {
    from @0 :UInt32;
    to @1 :UInt32;
    kind @2 :Text;
    lookahead @3 :Int64;
    isPassive @4 :Bool;
  }

  classes @0 :List(LpClass);
  channels @1 :List(Channel);
}
