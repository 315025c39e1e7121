#pragma once

#include <boost/container_hash/hash.hpp>

#include <cstdint>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "lp/message.hpp"

namespace orrery {

/// SGLang's cache of prefixes. A node is a stretch of blocks that was always used as a whole, so
/// each search or insertion that ends inside a node splits it. Eviction takes whole leaves, the
/// least recently used first, and so may free more than was asked for.
class RadixTree {
 public:
  struct Node {
    /// Null for a node that starts a request.
    Node* parent = nullptr;
    /// Its blocks, by their position in a request.
    std::int64_t first = 0;
    std::int64_t end = 0;
    /// The stretches that have its blocks. Blocks past the last have the key `own_key`.
    Content content;
    std::uint64_t own_key = 0;
    std::uint16_t adapter = 0;
    std::int32_t children = 0;
    /// The requests that hold it, or a node below it.
    std::int32_t holders = 0;
    std::uint64_t used_at = 0;
  };
  struct Found {
    std::int64_t blocks = 0;
    std::int64_t held_blocks = 0;
  };

  explicit RadixTree(std::int64_t block_tokens) : block_tokens_(block_tokens) {}

  std::int64_t held_blocks() const { return held_blocks_; }

  /// How many of the request's first `blocks` it has. This changes nothing.
  Found find(const Request& request, std::int64_t blocks) const;
  /// The node at which those end, or null if there are none. They count as just used.
  Node* match(const Request& request, std::int64_t blocks);
  /// The same, after adding the ones that are missing.
  Node* insert(const Request& request, std::int64_t blocks);
  /// Adds 1 or -1 to the holders of a node and of all above it.
  void hold(Node* last, std::int32_t holders);
  /// Evicts until it has at most this many blocks that nobody holds.
  void evict_down_to(std::int64_t unheld_blocks);

  /// The blocks of a node and those above it that are not in `seen`, to which it adds them.
  static std::int64_t unseen_blocks(const Node* last, std::unordered_set<const Node*>& seen);

 private:
  /// The key and the position of a node's first block, which tell all the tokens up to there.
  using Name = std::pair<std::uint64_t, std::int64_t>;

  Name name_of(const Content& content, std::uint16_t adapter, std::uint64_t own_key,
               std::int64_t block) const;
  Name name_of(const Node& node, std::int64_t block) const {
    return name_of(node.content, node.adapter, node.own_key, block);
  }
  Name name_of(const Request& request, std::int64_t block) const;
  /// The position at which the request, which has the node's first block, parts from it.
  std::int64_t shared_end(const Node& node, const Request& request, std::int64_t limit) const;
  /// The stretches that have the blocks between two positions.
  Content part_of(const Content& content, std::int64_t first, std::int64_t end) const;
  Node& add(Node node);
  /// Returns the part of the node before `position`, as a new node above it.
  Node& split(Node& node, std::int64_t position);
  /// Changes a node, and with that whether and when it can be evicted.
  template <class Change>
  void update(Node& node, Change change);

  std::int64_t block_tokens_;
  std::unordered_map<Name, Node, boost::hash<Name>> nodes_;
  /// The leaves that nobody holds, by when they were used.
  std::map<std::uint64_t, Node*> evictable_;
  std::uint64_t uses_ = 0;
  std::int64_t blocks_ = 0;
  std::int64_t held_blocks_ = 0;
};

}  // namespace orrery
