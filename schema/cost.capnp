@0xddf6743f1ee8f289;
# What steps cost, and what the cost resolver is asked.

using Cxx = import "/capnp/c++.capnp";
using Document = import "document.capnp";
$Cxx.namespace("orrery::wire");

struct CostRefusal {
  source @0 :Text;
  reason @1 :Text;
}

struct CostProvenance {
  enum Species {
    analytical @0;
    measured @1;
    fitted @2;
    interpolated @3;
    extrapolated @4;
  }
  species @0 :Species;
  detail @1 :Text;
  source @2 :Text;
  refusals @3 :List(CostRefusal);
}

struct StepCost {
  struct Term {
    name @0 :Text;
    seconds @1 :Float64;
    provenance @2 :CostProvenance;
  }
  terms @0 :List(Term);
}

struct ListedTable {
  struct Row {
    keys @0 :List(Int64);
    seconds @1 :Float64;
  }
  rows @0 :List(Row);
  isInterpolated @1 :Bool;
  fromLaw @2 :Bool;
}

# The coefficients that price a step. actors/cost/law/step_law.hpp says what each means.
struct StepLaw {
  struct Line {
    fixedS @0 :Float64;
    eachS @1 :Float64;
  }
  struct Roofline {
    floorS @0 :Float64;
    weightsS @1 :Float64;
    memorySPerRow @2 :Float64;
    computeSPerRow @3 :Float64;
    serialShare @4 :Float64;
  }
  struct ExpertsLaw {
    routing @0 :Line;
    weightsS @1 :Float64;
    computeSPerToken @2 :Float64;
    serialShare @3 :Float64;
    chances @4 :List(Float64);
    lead @5 :Float64;
    held @6 :Float64;
    choicesPerToken @7 :Float64;
    popularityVariance @8 :Float64;
    movingSPerToken @9 :Float64;
  }
  struct ChunkAttention {
    windowTokens @0 :Float64;
    memorySPerToken @1 :Float64;
    computeSPerPair @2 :Float64;
    sPerNewToken @3 :Float64;
    sPerCachedToken @4 :Float64;
  }
  struct DecodeAttention {
    byRequest @0 :Line;
    sPerContextToken @1 :Float64;
    sPerWindowToken @2 :Float64;
    sPerMeanContextToken @3 :Float64;
  }
  struct AllReduceLaw {
    direct @0 :Line;
    ring @1 :Line;
  }
  struct ExchangeLaw {
    latencyS @0 :Float64;
    sPerOwnToken @1 :Float64;
    sPerOtherToken @2 :Float64;
  }
  struct LoraLaw {
    floorS @0 :Float64;
    sPerAdapter @1 :Float64;
    memorySPerToken @2 :Float64;
    computeSPerToken @3 :Float64;
    gpuLoadS @4 :Float64;
    diskLoadS @5 :Float64;
    expertsSPerAdapter @6 :Float64;
    expertsSPerToken @7 :Float64;
  }
  struct StepRange {
    maxStepTokens @0 :Int64;
    maxRequests @1 :Int64;
    maxContextTokens @2 :Int64;
  }
  struct PassLaw {
    elementwise @0 :Line;
    attentionProjection @1 :Roofline;
    mlp @2 :Roofline;
    experts @3 :ExpertsLaw;
    allReduce @4 :AllReduceLaw;
    allToAll @5 :ExchangeLaw;
    lmHead @6 :Roofline;
    sampling @7 :Line;
    prefillFloorS @8 :Float64;
    fullPrefill @9 :ChunkAttention;
    windowPrefill @10 :ChunkAttention;
    attentionDecode @11 :DecodeAttention;
    prefillAllToAll @12 :ExchangeLaw;
  }
  model @0 :PassLaw;
  drafter @1 :PassLaw;
  draftTokens @2 :Int64;
  otherRanks @3 :Int64;
  pipelineSend @4 :Line;
  sPerLoadedToken @5 :Float64;
  exposedHost @6 :Line;
  overlappedHost @7 :Line;
  eagerLaunchS @8 :Float64;
  frontEnd @9 :Line;
  maxDecodeGraphTokens @10 :Int64;
  maxPrefillGraphTokens @11 :Int64;
  range @12 :StepRange;
  minSplitDecodeTokens @13 :Int64;
  minSplitPrefillTokens @14 :Int64;
  frontEndDelayS @15 :Float64;
  lora @16 :LoraLaw;
}

struct PricePlan {
  law @0 :StepLaw;
  paths @1 :List(CostProvenance);
  usualRequests @2 :Int64;
  list @3 :List(ListedTable);  # absent if no price list answers
}

struct CostTally {
  nsByTerm @0 :List(Int64);
  stepsByPath @1 :List(Int64);
  nsByPath @2 :List(Int64);
  firstRefusedPath @3 :Int8;
  ownSteps @4 :Int64;
  ownNsBySpecies @5 :List(Int64);
  ownRefusals @6 :List(CostMix.RefusalCount);
}

struct CostMix {
  struct RefusalCount {
    refusal @0 :CostRefusal;
    count @1 :Int64;
  }
  steps @0 :Int64;
  refusedSteps @1 :Int64;
  totalNs @2 :Float64;
  refusedNs @3 :Float64;
  nsBySpecies @4 :List(Float64);
  nsByTerm @5 :List(Float64);
  refusals @6 :List(RefusalCount);
}

struct BatchView {
  struct PrefillChunk {
    newTokens @0 :Int64;
    cachedTokens @1 :Int64;
  }
  decodeRequests @0 :Int64;
  decodeContextTokens @1 :Int64;
  prefills @2 :List(PrefillChunk);
  decodeWindowTokens @3 :Int64;
  loadedTokens @4 :Int64;
  groupTokens @5 :Int64;
}

struct ResolverRequest {
  union {
    plan @0 :Void;
    price @1 :BatchView;
    mix @2 :List(CostTally);
  }
}

struct ResolverReply {
  union {
    plan @0 :PricePlan;
    price @1 :StepCost;
    mix @2 :CostMix;
    problems @3 :List(Document.Problem);  # the user can put these right
    failure @4 :Text;
  }
}
