"""A router policy that weighs a replica's cache against its load.

    orrery run topology.yaml --plugin cache_aware.py --policy cache-aware
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile

import orrery


class CacheAware(orrery.RouterPolicy):
    reads_reports = True

    def __init__(self) -> None:
        # As a real router does, it guesses what a replica has cached from what it has sent there.
        self.sent: dict[str, set[int]] = defaultdict(set)

    def pick(self, request: orrery.Request, replicas: Sequence[orrery.Replica]) -> int:
        blocks = request.block_hashes(128)

        def cost(replica: orrery.Replica) -> float:
            hits = len(list(takewhile(self.sent[replica.name].__contains__, blocks)))
            load = (replica.outstanding + replica.waiting) / 8 + replica.kv_usage
            return load - hits / max(1, len(blocks))

        best = min(range(len(replicas)), key=lambda index: cost(replicas[index]))
        sent = self.sent[replicas[best].name]
        if len(sent) > 100_000:  # The replica has long since evicted most of them.
            sent.clear()
        sent.update(blocks)
        return best
