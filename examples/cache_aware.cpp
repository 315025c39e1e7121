// The orrery command, with a router policy that weighs a replica's cache against its load.
//
//   c++ -std=c++20 cache_aware.cpp $(pkg-config --cflags --libs orrery) -o cache-aware
//   ./cache-aware run topology.yaml --policy cache-aware

#include <orrery/main.hpp>

#include <algorithm>
#include <unordered_set>

namespace sdk = orrery::sdk;

class CacheAware : public sdk::RouterPolicy {
 public:
  bool reads_reports() const override { return true; }

  std::size_t pick(const sdk::Request& request, const sdk::RouterView& view) override {
    const std::vector<std::uint64_t> blocks = request.block_hashes(128);
    const auto cost = [&](const sdk::Replica& replica) {
      const auto is_new = [&sent = sent_[replica.name]](auto hash) { return !sent.contains(hash); };
      const auto hits = static_cast<double>(std::ranges::find_if(blocks, is_new) - blocks.begin());
      const sdk::Load reported = replica.reported.value();
      const double load =
          static_cast<double>(replica.outstanding + reported.waiting) / 8 + reported.kv_usage;
      return load - hits / std::max(1.0, static_cast<double>(blocks.size()));
    };
    const auto best = std::ranges::min_element(view.replicas, {}, cost);
    std::unordered_set<std::uint64_t>& sent = sent_[best->name];
    if (sent.size() > 100'000) {  // The replica has long since evicted most of them.
      sent.clear();
    }
    sent.insert(blocks.begin(), blocks.end());
    return best - view.replicas.begin();
  }

 private:
  /// As a real router does, it guesses what a replica has cached from what it has sent there.
  std::map<std::string, std::unordered_set<std::uint64_t>> sent_;
};

int main(int argc, char** argv) {
  sdk::Extensions extensions;
  extensions.router_policies["cache-aware"] = [] { return std::make_unique<CacheAware>(); };
  return sdk::main(argc, argv, extensions);
}
