#pragma once

#include <boost/intrusive/list.hpp>

#include <cstdint>
#include <forward_list>
#include <unordered_map>
#include <vector>

#include "base/prefetch.hpp"

namespace orrery {

/// The KV blocks of one scheduler: which are free, in the order in which they will be taken again,
/// and which can be found by their content. It behaves as vLLM's pool of single blocks does, but
/// keeps runs of blocks, so that its time and memory do not grow with a prompt's length.
///
/// A block is *named* by a key and by its position in a request. Several blocks may have one name,
/// and a search finds the oldest. Blocks without a name are only counted.
class BlockPool {
 public:
  struct Run;
  /// The blocks of one key from position `first` up to `end`, which start within `run`.
  struct Range {
    Run* run = nullptr;
    std::int64_t first = 0;
    std::int64_t end = 0;

    std::int64_t size() const { return end - first; }
  };

  /// Evicted blocks move to a CPU tier of `cpu_blocks`, from which the oldest are dropped.
  BlockPool(std::int64_t blocks, std::int64_t cpu_blocks);

  void note(Footprint& footprint) const {
    if (!free_.empty()) {
      footprint.add(free_.front());
    }
  }
  std::int64_t free_blocks() const { return free_blocks_; }

  /// Takes blocks from the front of the free queue. There must be enough.
  void allocate(std::int64_t blocks) {
    if (blocks > 0) {
      take(blocks);
    }
  }
  /// Puts blocks without a name at the back of the free queue, or at its front.
  void release(std::int64_t blocks, bool at_front = false);

  /// Adds the key's blocks between two positions to `found`, in ascending order. Each range lies
  /// within one run, and is valid until blocks are allocated or released.
  void find(std::uint64_t key, std::int64_t first, std::int64_t end,
            std::vector<Range>& found) const;
  /// Gives allocated blocks their names. The caller holds the result.
  Range name(std::uint64_t key, std::int64_t first, std::int64_t end);
  /// Lets no search find the blocks that had the names of `newest` before it.
  void hide_older(Range newest);
  /// Holds blocks that were found. For those on the CPU, the caller must then allocate as many.
  Range hold(Range found);
  /// Lets go of the held blocks before `end`, the last one first, and leaves the rest in `held`.
  /// They keep their names until they are taken. Those of a range with no run are taken first.
  void let_go(Range& held, std::int64_t end);
  /// Takes the names from a key's blocks, which nobody holds or will look for again.
  void forget(std::uint64_t key);

 private:
  struct Strand;
  using Hook = boost::intrusive::list_member_hook<
      boost::intrusive::link_mode<boost::intrusive::normal_link>>;

 public:
  /// Consecutive blocks that have had the same holders. In a queue, the last is the first to go.
  struct Run {
    /// Null for blocks without a name.
    Strand* strand = nullptr;
    std::int64_t first = 0;
    std::int64_t end = 0;
    std::int32_t holders = 0;
    bool is_on_cpu = false;
    /// Whether it has its names only for its holders' sake, and loses them with the last.
    bool is_hidden = false;
    Hook in_strand;
    Hook in_queue;
  };

 private:
  template <Hook Run::*hook>
  using List = boost::intrusive::list<Run, boost::intrusive::member_hook<Run, Hook, hook>,
                                      boost::intrusive::constant_time_size<false>>;
  using Queue = List<&Run::in_queue>;
  /// The runs of one key, oldest first. The parts of a run that was split stay side by side.
  struct Strand {
    std::uint64_t key = 0;
    List<&Run::in_strand> runs;
  };

  void take(std::int64_t blocks);
  Queue& queue_of(const Run& run) { return run.is_on_cpu ? on_cpu_ : free_; }
  Run& make_run(Strand* strand, std::int64_t first, std::int64_t end);
  void leave_strand(Run& run);
  void drop_names(Run& run) {
    leave_strand(run);
    run.strand = nullptr;
    run.is_hidden = false;
  }
  /// Ends the run before `position`, and returns the rest as a run of its own.
  Run& split(Run& run, std::int64_t position);
  /// Joins a run in a queue with the one in front of it, if the two can be told as one.
  void merge_with_earlier(Run& run);
  void evict(Queue& queue, std::int64_t blocks);

  std::forward_list<Run> storage_;
  Queue spare_;
  Queue free_;
  std::int64_t free_blocks_ = 0;
  Queue on_cpu_;
  std::int64_t cpu_room_ = 0;
  bool has_cpu_tier_;
  std::unordered_map<std::uint64_t, Strand> strands_;
};

}  // namespace orrery
