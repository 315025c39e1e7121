"""Small seeded workloads on which requests share prefixes and the KV cache runs short."""

import itertools
import math
import random
from pathlib import Path
from typing import Any, NamedTuple

FOLDER = Path(__file__).resolve().parents[2] / "tests" / "vllm"
MODELS = sorted(path.stem for path in FOLDER.glob("models/*.json"))
# These two are as in topology.yaml of that folder.
STEP_US = 10_000
HASH_TOKENS = 16


class Sent(NamedTuple):
    arrival_us: int
    input_tokens: int
    output_tokens: int
    hash_ids: list[int]

    def prompt(self) -> list[int]:
        return [self.hash_ids[token // HASH_TOKENS] for token in range(self.input_tokens)]


class Served(NamedTuple):
    first_token_us: int
    last_token_us: int
    preemptions: int
    hit_tokens: int


class Case(NamedTuple):
    model: str
    engine: dict[str, Any]
    requests: list[Sent]

    @property
    def model_file(self) -> Path:
        return FOLDER / "models" / f"{self.model}.json"


def draw_requests(dice: random.Random, longest: int) -> list[Sent]:
    requests: list[Sent] = []
    new_ids = itertools.count()
    longest_gap_steps = dice.choice([1, 5, 40])
    step = 0
    for _ in range(dice.randint(3, 14)):
        whole_blocks = HASH_TOKENS * dice.randint(1, longest // HASH_TOKENS - 1)
        tokens = dice.choice([dice.randint(1, longest - 1), whole_blocks])
        shared = dice.choice(requests).hash_ids if requests and dice.random() < 0.7 else []
        shared = shared[:dice.choice([len(shared), dice.randint(0, len(shared))])]
        hashes = math.ceil(tokens / HASH_TOKENS)
        hash_ids = list(itertools.islice(itertools.chain(shared, new_ids), hashes))
        outputs = dice.randint(1, min(longest - tokens, dice.choice([3, 40, 200])))
        # Each comes at its own point within a step, so that none comes just as a step ends.
        arrival_us = step * STEP_US + 97 * len(requests)
        requests.append(Sent(arrival_us, tokens, outputs, hash_ids))
        step += dice.randint(0, longest_gap_steps)
    return requests


def draw_case(model: str, seed: int) -> Case:
    dice = random.Random(f"{model} {seed}")
    longest = dice.choice([96, 256, 512])
    block_size = dice.choice([16, 16, 32])
    # Linear attention needs chunks, and a budget of a whole block.
    is_chunked = model == "linear" or dice.random() < 0.85
    groups = {"window": 2, "chunked": 2, "narrow-full": 3}.get(model, 1)
    one_request = groups * (longest // block_size + 1) + (4 if model == "linear" else 0)
    blocks = 1 + int(one_request * dice.choice([1, 1, 1.2, 1.5, 2, 4]))
    engine = {
        "max_model_len": longest,
        "max_num_batched_tokens": dice.choice([32, 64, 100, 512]) if is_chunked else longest,
        "max_num_seqs": min(dice.choice([2, 4, 16]), blocks),
        "block_size": block_size,
        "num_gpu_blocks_override": blocks,
        "enable_prefix_caching": dice.random() < 0.8,
        "enable_chunked_prefill": is_chunked,
        "async_scheduling": dice.random() < 0.5,
    }
    requests = draw_requests(dice, longest)
    engine["long_prefill_token_threshold"] = dice.choice([0, 0, 32, 48])
    return Case(model, engine, requests)
