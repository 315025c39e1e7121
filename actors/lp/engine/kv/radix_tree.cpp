#include "lp/engine/kv/radix_tree.hpp"

#include <algorithm>
#include <utility>

namespace orrery {
namespace {

/// The key of the tokens that are the request's alone.
std::uint64_t own_key_of(const Request& request) {
  return ~request.attempt_id();
}

/// The stretch that has the token before `end_token`.
Content::const_iterator stretch_before(const Content& content, std::int64_t end_token) {
  return std::ranges::lower_bound(content, end_token, {}, &Stretch::end_token);
}

}  // namespace

RadixTree::Name RadixTree::name_of(const Content& content, std::uint16_t adapter,
                                   std::uint64_t own_key, std::int64_t block) const {
  const auto stretch = stretch_before(content, (block + 1) * block_tokens_);
  return {stretch == content.end() ? own_key : stretch->key_under(adapter), block};
}

RadixTree::Name RadixTree::name_of(const Request& request, std::int64_t block) const {
  return name_of(request.content, request.adapter, own_key_of(request), block);
}

std::int64_t RadixTree::shared_end(const Node& node, const Request& request,
                                   std::int64_t limit) const {
  const auto is_shared = [&](std::int64_t block) {
    return name_of(node, block) == name_of(request, block);
  };
  std::int64_t end = std::min(node.end, limit);
  // Who shares a block shares all before it, so a binary search finds the first that differs.
  for (std::int64_t shared = is_shared(end - 1) ? end : node.first + 1; shared < end;) {
    const std::int64_t middle = (shared + end) / 2;
    if (is_shared(middle)) {
      shared = middle + 1;
    } else {
      end = middle;
    }
  }
  return end;
}

Content RadixTree::part_of(const Content& content, std::int64_t first, std::int64_t end) const {
  const auto last = stretch_before(content, end * block_tokens_);
  return {stretch_before(content, (first + 1) * block_tokens_),
          last == content.end() ? last : std::next(last)};
}

template <class Change>
void RadixTree::update(Node& node, Change change) {
  const auto is_evictable = [&] { return node.children == 0 && node.holders == 0; };
  if (is_evictable()) {
    evictable_.erase(node.used_at);
  }
  change();
  if (is_evictable()) {
    evictable_.emplace_hint(evictable_.end(), node.used_at, &node);
  }
}

RadixTree::Found RadixTree::find(const Request& request, std::int64_t blocks) const {
  Found found;
  while (found.blocks < blocks) {
    const auto next = nodes_.find(name_of(request, found.blocks));
    if (next == nodes_.end()) {
      break;
    }
    const Node& node = next->second;
    found.blocks = shared_end(node, request, blocks);
    found.held_blocks = node.holders > 0 ? found.blocks : found.held_blocks;
    blocks = found.blocks < node.end ? found.blocks : blocks;
  }
  return found;
}

RadixTree::Node* RadixTree::match(const Request& request, std::int64_t blocks) {
  Node* last = nullptr;
  for (std::int64_t end = 0; end < blocks; end = last->end) {
    const auto next = nodes_.find(name_of(request, end));
    if (next == nodes_.end()) {
      break;
    }
    last = &next->second;
    // As in SGLang, this also renews the part of the node that did not match.
    update(*last, [&] { last->used_at = ++uses_; });
    if (const std::int64_t shared = shared_end(*last, request, blocks); shared < last->end) {
      return &split(*last, shared);
    }
  }
  return last;
}

RadixTree::Node* RadixTree::insert(const Request& request, std::int64_t blocks) {
  Node* const parent = match(request, blocks);
  const std::int64_t first = parent == nullptr ? 0 : parent->end;
  if (first == blocks) {
    return parent;
  }
  if (parent != nullptr) {
    update(*parent, [&] { ++parent->children; });
  }
  blocks_ += blocks - first;
  Node& leaf = add({.parent = parent,
                    .first = first,
                    .end = blocks,
                    .content = part_of(request.content, first, blocks),
                    .own_key = own_key_of(request),
                    .adapter = request.adapter,
                    .used_at = ++uses_});
  evictable_.emplace_hint(evictable_.end(), leaf.used_at, &leaf);
  return &leaf;
}

RadixTree::Node& RadixTree::add(Node node) {
  const Name name = name_of(node, node.first);
  return nodes_.emplace(name, std::move(node)).first->second;
}

RadixTree::Node& RadixTree::split(Node& node, std::int64_t position) {
  // The lower part keeps its address, which its children and its holders have.
  auto entry = nodes_.extract(name_of(node, node.first));
  Node& lower = entry.mapped();
  Node& upper = add({.parent = lower.parent,
                     .first = lower.first,
                     .end = position,
                     .content = part_of(lower.content, lower.first, position),
                     .own_key = lower.own_key,
                     .adapter = lower.adapter,
                     .children = 1,
                     .holders = lower.holders,
                     .used_at = ++uses_});
  lower.parent = &upper;
  lower.first = position;
  lower.content = part_of(lower.content, position, lower.end);
  entry.key() = name_of(lower, position);
  nodes_.insert(std::move(entry));
  return upper;
}

void RadixTree::hold(Node* last, std::int32_t holders) {
  for (Node* node = last; node != nullptr; node = node->parent) {
    if (node->holders == 0 || node->holders + holders == 0) {
      held_blocks_ += holders * (node->end - node->first);
    }
    update(*node, [&] { node->holders += holders; });
  }
}

void RadixTree::evict_down_to(std::int64_t unheld_blocks) {
  while (blocks_ - held_blocks_ > unheld_blocks && !evictable_.empty()) {
    const Node& leaf = *evictable_.extract(evictable_.begin()).mapped();
    blocks_ -= leaf.end - leaf.first;
    if (leaf.parent != nullptr) {
      update(*leaf.parent, [&] { --leaf.parent->children; });
    }
    nodes_.erase(name_of(leaf, leaf.first));
  }
}

std::int64_t RadixTree::unseen_blocks(const Node* last, std::unordered_set<const Node*>& seen) {
  std::int64_t blocks = 0;
  for (; last != nullptr && seen.insert(last).second; last = last->parent) {
    blocks += last->end - last->first;
  }
  return blocks;
}

}  // namespace orrery
