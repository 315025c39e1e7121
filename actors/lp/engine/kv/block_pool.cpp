#include "lp/engine/kv/block_pool.hpp"

#include <algorithm>
#include <utility>

#include "base/invariant.hpp"

namespace orrery {
namespace {

/// Adds those blocks of `candidate` that no range of `found`, from `start` on, has already.
/// Returns how many that were.
std::int64_t fill_gaps(BlockPool::Range candidate, std::vector<BlockPool::Range>& found,
                       std::size_t start) {
  std::int64_t added = 0;
  auto next = std::ranges::upper_bound(found.begin() + static_cast<std::ptrdiff_t>(start),
                                       found.end(), candidate.first, {}, &BlockPool::Range::end);
  for (; candidate.first < candidate.end; candidate.first = (next++)->end) {
    const std::int64_t end =
        next == found.end() ? candidate.end : std::min(candidate.end, next->first);
    if (end > candidate.first) {
      added += end - candidate.first;
      next = found.insert(next, {candidate.run, candidate.first, end});
    }
  }
  return added;
}

}  // namespace

BlockPool::BlockPool(std::int64_t blocks, std::int64_t cpu_blocks)
    : cpu_room_(cpu_blocks), has_cpu_tier_(cpu_blocks > 0) {
  release(blocks);
}

void BlockPool::take(std::int64_t blocks) {
  if (blocks > free_blocks_) {
    throw InvariantError("an engine took more KV blocks than are free");
  }
  free_blocks_ -= blocks;
  if (Run& front = free_.front(); !has_cpu_tier_ && blocks < front.end - front.first) {
    front.end -= blocks;
    return;
  }
  evict(free_, blocks);
  if (cpu_room_ < 0) {
    evict(on_cpu_, -cpu_room_);
    cpu_room_ = 0;
  }
}

void BlockPool::evict(Queue& queue, std::int64_t blocks) {
  const bool moves_to_cpu = has_cpu_tier_ && &queue == &free_;
  while (blocks > 0) {
    Run& front = queue.front();
    const std::int64_t kept_end = std::max(front.first, front.end - blocks);
    blocks -= front.end - kept_end;
    if (moves_to_cpu) {
      Run& moved = kept_end > front.first ? split(front, kept_end) : front;
      free_.pop_front();
      moved.is_on_cpu = true;
      cpu_room_ -= moved.end - moved.first;
      on_cpu_.push_back(moved);
      merge_with_earlier(moved);
    } else if (kept_end > front.first) {
      front.end = kept_end;
    } else {
      queue.pop_front();
      leave_strand(front);
      spare_.push_front(front);
    }
  }
}

void BlockPool::release(std::int64_t blocks, bool at_front) {
  if (blocks == 0) {
    return;
  }
  free_blocks_ += blocks;
  Run* const neighbour = free_.empty() ? nullptr : at_front ? &free_.front() : &free_.back();
  if (neighbour != nullptr && neighbour->strand == nullptr) {
    neighbour->end += blocks;
  } else {
    free_.insert(at_front ? free_.begin() : free_.end(), make_run(nullptr, 0, blocks));
  }
}

void BlockPool::find(std::uint64_t key, std::int64_t first, std::int64_t end,
                     std::vector<Range>& found) const {
  const auto entry = strands_.find(key);
  if (entry == strands_.end()) {
    return;
  }
  const std::size_t start = found.size();
  std::int64_t missing = end - first;
  const auto search = [&](bool on_cpu) {
    const auto& runs = entry->second.runs;
    for (auto run = runs.begin(); run != runs.end() && missing > 0; ++run) {
      if (run->is_on_cpu == on_cpu && !run->is_hidden) {
        missing -= fill_gaps(
            {&*run.unconst(), std::max(first, run->first), std::min(end, run->end)}, found, start);
      }
    }
  };
  search(false);
  if (has_cpu_tier_) {
    search(true);
  }
}

BlockPool::Range BlockPool::name(std::uint64_t key, std::int64_t first, std::int64_t end) {
  Strand& strand = strands_[key];
  strand.key = key;
  Run& run = make_run(&strand, first, end);
  run.holders = 1;
  strand.runs.push_back(run);
  return {&run, first, end};
}

void BlockPool::hide_older(Range newest) {
  for (auto next = newest.run->strand->runs.begin(); &*next != newest.run;) {
    Run& run = *next;
    const bool overlaps = run.first < newest.end && newest.first < run.end;
    if (overlaps && (run.first < newest.first || newest.end < run.end)) {
      split(run, run.first < newest.first ? newest.first : newest.end);
      continue;
    }
    ++next;
    run.is_hidden = run.is_hidden || overlaps;
    if (run.is_hidden && run.holders == 0) {
      drop_names(run);
    }
  }
}

BlockPool::Range BlockPool::hold(Range found) {
  // Holding an earlier range of the same run has split it.
  auto part = found.run->strand->runs.iterator_to(*found.run);
  while (part->end <= found.first) {
    ++part;
  }
  Run& run = part->first < found.first ? split(*part, found.first) : *part;
  if (found.end < run.end) {
    split(run, found.end);
  }
  if (run.holders++ == 0) {
    queue_of(run).erase(Queue::s_iterator_to(run));
    (run.is_on_cpu ? cpu_room_ : free_blocks_) += run.is_on_cpu ? found.size() : -found.size();
    run.is_on_cpu = false;
  }
  return {&run, found.first, found.end};
}

void BlockPool::let_go(Range& held, std::int64_t end) {
  Run* const lowest = held.run;
  if (lowest == nullptr) {
    return release(end - std::exchange(held.first, end), true);
  }
  auto run = lowest->strand->runs.iterator_to(*lowest);
  while (run->end < end) {
    ++run;
  }
  held.run = end < run->end ? &split(*run, end) : end < held.end ? &*std::next(run) : nullptr;
  held.first = end;
  for (bool is_last = false; !is_last;) {
    Run& part = *run;
    is_last = &part == lowest;
    run = is_last ? run : std::prev(run);
    if (--part.holders == 0) {
      if (part.is_hidden) {
        drop_names(part);
      }
      free_blocks_ += part.end - part.first;
      free_.push_back(part);
      merge_with_earlier(part);
    }
  }
}

void BlockPool::forget(std::uint64_t key) {
  auto entry = strands_.extract(key);
  while (entry && !entry.mapped().runs.empty()) {
    Run& run = entry.mapped().runs.front();
    entry.mapped().runs.pop_front();
    run.strand = nullptr;
    const auto later = std::next(Queue::s_iterator_to(run));
    merge_with_earlier(run);
    if (later != queue_of(run).end() && later->strand == nullptr) {
      merge_with_earlier(*later);
    }
  }
}

BlockPool::Run& BlockPool::make_run(Strand* strand, std::int64_t first, std::int64_t end) {
  if (spare_.empty()) {
    return storage_.emplace_front(Run{strand, first, end});
  }
  Run& run = spare_.front();
  spare_.pop_front();
  return run = {strand, first, end};
}

void BlockPool::leave_strand(Run& run) {
  if (Strand* const strand = run.strand) {
    strand->runs.erase(strand->runs.iterator_to(run));
    if (strand->runs.empty()) {
      strands_.erase(std::uint64_t{strand->key});
    }
  }
}

BlockPool::Run& BlockPool::split(Run& run, std::int64_t position) {
  Run& rest = make_run(run.strand, position, run.end);
  rest.holders = run.holders;
  rest.is_on_cpu = run.is_on_cpu;
  rest.is_hidden = run.is_hidden;
  run.end = position;
  if (run.strand != nullptr) {
    run.strand->runs.insert(std::next(run.strand->runs.iterator_to(run)), rest);
  }
  if (run.holders == 0) {
    queue_of(run).insert(Queue::s_iterator_to(run), rest);
  }
  return rest;
}

void BlockPool::merge_with_earlier(Run& run) {
  Queue& queue = queue_of(run);
  if (&queue.front() == &run) {
    return;
  }
  const auto earlier = std::prev(Queue::s_iterator_to(run));
  Strand* const strand = run.strand;
  if (earlier->strand != strand ||
      (strand != nullptr &&
       (earlier->first != run.end ||
        std::next(strand->runs.iterator_to(run)) != strand->runs.iterator_to(*earlier)))) {
    return;
  }
  Run& gone = *earlier;
  run.end += gone.end - gone.first;
  queue.erase(earlier);
  leave_strand(gone);
  spare_.push_front(gone);
}

}  // namespace orrery
