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

struct Message {
  # Common payloads are groups of numbers, which need no pointer. Such a message is sent without the
  # zeros at its end, so the fields of small payloads are numbered first, and those that are seldom set last.
  arrival @0 :Int64;
  seq @1 :UInt64;
  channel @2 :UInt32;
  daemon @3 :Bool;
  union {
    notice @4 :UInt8;
    abort @5 :UInt64;
    departures :group {
      count @6 :Int64;
      waiting @7 :Int64;
      running @8 :Int64;
      kvUsage @9 :Float64;
      rank @10 :UInt16;
      holdsKv @11 :Bool;
    }
    reply :group {
      attempt @12 :UInt64;
      outcome @13 :UInt8;
    }
    transfer :group {
      phase @14 :UInt8;
      attempt @15 :UInt64;
      tokens @16 :Int64;
      startedAt @17 :Int64;
    }
    stageWork :group {
      inLayers @18 :Int64;
      inHead @19 :Int64;
      perHop @20 :Int64;
    }
    peerData :group {
      word0 @21 :UInt64;
      word1 @22 :UInt64;
      word2 @23 :UInt64;
      word3 @24 :UInt64;
    }
    readiness :group {
      replica @25 :UInt32;
      isReady @26 :Bool;
    }
    request :group {
      journey @27 :Journey;
      id @28 :UInt64;
      sentAt @29 :Int64;
      inputTokens @30 :Int32;
      outputTokens @31 :Int32;
      conversation @32 :UInt64;
      capWait @33 :Int64;
      retryWait @34 :Int64;
      retries @35 :UInt32;
      priority @36 :Int32;
      turn @37 :UInt32;
      rank @38 :Int32 = -1;
      # 0, which is no replica, for none.
      replica @39 :UInt32;
      trafficClass @40 :UInt16;
      adapter @41 :UInt16;
      model @42 :UInt8;
      clientRetries @43 :UInt8;
      hasRetriesLeft @44 :Bool;
      isWarmup @45 :Bool;
      # The rest is what has become of it, once a replica has had it.
      outcome @46 :UInt8;
      prefillReplica @47 :UInt32;
      queueTime @48 :Int64;
      firstTokenAt @49 :Int64;
      frontEndTime @50 :Int64;
      untilPrefillTime @51 :Int64;
      prefillTime @52 :Int64;
      transferTime @53 :Int64;
      decodeQueueTime @54 :Int64;
      cachedTokens @55 :Int64;
      preemptions @56 :Int32;
      prefilledTokens @57 :Int32;
      generatedTokens @58 :Int32;
    }
    sample @59 :Sample;
    slices @60 :List(Slice);
    tokens @61 :List(TokenCount);
    order @62 :RankOrder;
    turn @63 :RankTurn;
  }
  # Of a request on its way to a replica. In the group, it would be cleared for every request.
  content @64 :List(Stretch);
  # 0 for none.
  inPlaceOf @65 :UInt32;

  enum Journey {
    fresh @0;
    handoff @1;
    ending @2;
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
