@0xf5143995779a7ee1;
# What LPs send to each other, and what they report at the end. Times are nanoseconds.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("orrery::wire");

using import "cost.capnp".CostTally;
using import "document.capnp".Node;
using import "document.capnp".Problem;

struct Stretch {
  key @0 :UInt64;
  endToken @1 :Int64;
}

struct Slice {
  kind @0 :UInt8;
  start @1 :Int64;
  end @2 :Int64;
  tokens @3 :Int64;
  requests @4 :UInt64;
}

struct TokenCount {
  requestId @0 :UInt64;
  outputTokens @1 :Int32;
  cachedTokens @2 :Int32;
}

struct Histogram {
  counts @0 :List(Int64);
  sum @1 :Float64;
}

struct Sample {
  at @0 :Int64;
  running @1 :Int64;
  waiting @2 :Int64;
  usedBlocks @3 :Int64;
  usableBlocks @4 :Int64;
  # In the order of EngineTotals::fields.
  totals @5 :List(Int64);
  # Left out if all are empty.
  histograms @6 :List(Histogram);
}

struct Pair {
  first @0 :UInt64;
  second @1 :Int64;
}

struct RankOrder {
  struct Arrival {
    id @0 :UInt64;
    at @1 :Int64;
    inputTokens @2 :Int64;
    outputTokens @3 :Int64;
    content @4 :List(Pair);
    priority @5 :Int32;
    adapter @6 :UInt16;
  }

  restarts @0 :Bool;
  arrivals @1 :List(Arrival);
  endedTransfers @2 :List(UInt64);
  aborts @3 :List(UInt64);
}

struct RankTurn {
  decodeContexts @0 :List(Int64);
  prefills @1 :List(Pair);
  adapterTokens @2 :List(Pair);
  started @3 :List(Pair);
  preempted @4 :List(UInt64);
  pulls @5 :List(Pair);
  waited @6 :Bool;
  tokens @7 :List(UInt64);
  finished @8 :List(UInt64);
  hasWork @9 :Bool;
  running @10 :Int64;
  waiting @11 :Int64;
  usedBlocks @12 :Int64;
}

struct Handoff {
  request @0 :Message;
  soFar @1 :Message;
  prefillReplica @2 :UInt32;
}

struct Message {
  # Common payloads are groups, so that a list of messages is one flat block.
  arrival @0 :Int64;
  seq @1 :UInt64;
  channel @2 :UInt32;
  daemon @3 :Bool;
  union {
    departures :group {
      count @4 :Int64;
      holdsKv @41 :Bool;
      waiting @47 :Int64;
      running @48 :Int64;
      kvUsage @49 :Float64;
      rank @75 :UInt16;
    }
    request :group {
      id @5 :UInt64;
      sentAt @6 :Int64;
      inputTokens @7 :Int32;
      outputTokens @8 :Int32;
      conversation @23 :UInt64;
      content @24 :List(Stretch);
      capWait @38 :Int64;
      retries @40 :UInt32;
      priority @50 :Int32;
      turn @51 :UInt32;
      trafficClass @52 :UInt16;
      adapter @53 :UInt16;
      rank @54 :Int32 = -1;
      model @55 :UInt8;
      clientRetries @56 :UInt8;
      hasRetriesLeft @57 :Bool;
      isWarmup @58 :Bool;
      retryWait @59 :Int64;
      # 0, which is no replica, for none.
      replica @71 :UInt32;
    }
    ending :group {
      id @9 :UInt64;
      sentAt @10 :Int64;
      inputTokens @11 :Int32;
      outputTokens @12 :Int32;
      queueTime @13 :Int64;
      firstTokenAt @14 :Int64;
      cachedTokens @15 :Int64;
      preemptions @16 :Int32;
      outcome @17 :UInt8;
      conversation @36 :UInt64;
      capWait @39 :Int64;
      frontEndTime @42 :Int64;
      untilPrefillTime @43 :Int64;
      prefillTime @44 :Int64;
      transferTime @45 :Int64;
      decodeQueueTime @46 :Int64;
      turn @60 :UInt32;
      trafficClass @61 :UInt16;
      clientRetries @62 :UInt8;
      hasRetriesLeft @63 :Bool;
      isWarmup @64 :Bool;
      retryWait @65 :Int64;
      retries @66 :UInt32;
      prefilledTokens @67 :Int32;
      generatedTokens @68 :Int32;
    }
    notice @18 :UInt8;
    peerData :group {
      word0 @19 :UInt64;
      word1 @20 :UInt64;
      word2 @21 :UInt64;
      word3 @22 :UInt64;
    }
    reply :group {
      attempt @25 :UInt64;
      outcome @69 :UInt8;
    }
    abort @70 :UInt64;
    handoff @26 :Handoff;
    transfer :group {
      phase @27 :UInt8;
      attempt @28 :UInt64;
      tokens @29 :Int64;
      startedAt @30 :Int64;
    }
    stageWork :group {
      inLayers @31 :Int64;
      inHead @32 :Int64;
      perHop @33 :Int64;
    }
    sample @34 :Sample;
    slices @35 :List(Slice);
    tokens @72 :List(TokenCount);
    readiness :group {
      replica @73 :UInt32;
      isReady @74 :Bool;
    }
    order @76 :RankOrder;
    turn @77 :RankTurn;
    # In place of a payload, and only at the root of a frame.
    several @37 :List(Message);
  }
}

struct Distribution {
  count @0 :UInt64;
  origin @1 :Int64;
  sum @2 :Float64;
  sumOfSquares @3 :Float64;
  min @4 :Int64;
  max @5 :Int64;
  # Each is a count, above 16 bits of index. Those of all engines are under way at once.
  buckets @6 :List(UInt64);
}

struct CohortGaps {
  cohort @0 :UInt32;
  gaps @1 :Distribution;
}

struct Shift {
  replica @0 :UInt32;
  from @1 :Int64;
  until @2 :Int64;
}

struct Report {
  union {
    nothing @0 :Void;
    refused @1 :List(Problem);
    traffic :group {
      sent @2 :Int64;
      neverSent @20 :List(Int64);
    }
    engine :group {
      steps @3 :Int64;
      totals @4 :List(Int64);
      itl @5 :Distribution;
      cost @6 :CostTally;
      sample @17 :Sample;
      otherItl @18 :List(CohortGaps);
    }
    results :group {
      countByOutcome @7 :List(Int64);
      metSlo @8 :Int64;
      inputTokens @9 :Int64;
      outputTokens @10 :Int64;
      lastEndingAt @11 :Int64;
      ttft @12 :Distribution;
      tpot @13 :Distribution;
      e2el @14 :Distribution;
      capWait @21 :Distribution;
      missedByCapWait @22 :Int64;
      ttftPartSums @23 :List(Float64);
      retryWaitSum @24 :Float64;
      retriesByOutcome @25 :List(Int64);
      wastedInputTokens @26 :Int64;
      wastedOutputTokens @27 :Int64;
      warmupRequests @28 :Int64;
      classes @29 :List(Report);
    }
    inspection :group {
      state @15 :Node;
      cost @16 :CostTally;
    }
    router :group {
      shifts @19 :List(Shift);
    }
  }
}
