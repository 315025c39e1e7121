"""Small seeded workloads on which requests share prefixes and the KV cache runs short."""

import itertools
import json
import math
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

FOLDER = Path(__file__).resolve().parents[2] / "tests" / "conformance"
# These two are as in topology.yaml of that folder.
STEP_MS = 10
HASH_TOKENS = 16


@dataclass
class Case:
    """A case is drawn feature by feature, so that results can be told by feature."""

    dice: random.Random
    #: No request has more tokens.
    longest: int
    #: A shape of tests/conformance/models.
    model: str = "dense"
    pool: dict[str, Any] = field(default_factory=dict)
    #: The rows of a trace. Without any, `traffic` has the keys of generated traffic.
    rows: list[dict[str, Any]] = field(default_factory=list)
    traffic: dict[str, Any] = field(default_factory=dict)
    features: set[str] = field(default_factory=set)

    def has(self, feature: str, chance: float) -> bool:
        if self.dice.random() < chance:
            self.features.add(feature)
        return feature in self.features

    def write(self, folder: Path) -> Path:
        """Returns the path of its topology."""
        topology = yaml.safe_load((FOLDER / "topology.yaml").read_text())
        topology["model"] = str(FOLDER / "models" / f"{self.model}.json")
        pool = {**topology["engines"]["main"], **self.pool}
        roles = ("prefill", "decode") if "split pools" in self.features else ()
        topology["engines"] = {role: {**pool, "role": role} for role in roles} or {"main": pool}
        if self.rows:
            (folder / "trace.jsonl").write_text("".join(json.dumps(r) + "\n" for r in self.rows))
            topology["traffic"]["trace"] = "trace.jsonl"
        else:
            topology["traffic"] = self.traffic
        path = folder / "topology.json"
        path.write_text(json.dumps(topology))
        return path


def draw_trace(case: Case) -> None:
    dice = case.dice
    new_ids = itertools.count()
    longest_gap_steps = dice.choice([1, 5, 40])
    step = 0
    for index in range(dice.randint(3, 14)):
        whole_blocks = HASH_TOKENS * dice.randint(1, case.longest // HASH_TOKENS - 1)
        tokens = dice.choice([dice.randint(1, case.longest - 1), whole_blocks])
        shared = dice.choice(case.rows)["hash_ids"] if case.rows and dice.random() < 0.7 else []
        shared = shared[:dice.choice([len(shared), dice.randint(0, len(shared))])]
        hashes = math.ceil(tokens / HASH_TOKENS)
        case.rows.append({
            # Each comes at its own point within a step, so that none comes just as a step ends.
            "timestamp": (1000 * step * STEP_MS + 97 * index) / 1000,
            "input_length": tokens,
            "output_length": dice.randint(1, min(case.longest - tokens, dice.choice([3, 40, 200]))),
            "hash_ids": list(itertools.islice(itertools.chain(shared, new_ids), hashes))})
        step += dice.randint(0, longest_gap_steps)


def draw_conversations(case: Case) -> None:
    """Unlike a trace's rows, these can hit what was once an output."""
    dice = case.dice
    turns = dice.randint(2, 4)
    prefix = dice.choice([0, dice.randint(1, case.longest // 4)])
    most = (case.longest - prefix) // (2 * turns)
    case.traffic = {
        "requests": turns * dice.randint(2, 5), "turns": turns, "rate": dice.choice([2, 20]),
        "think_time": f"{dice.randint(1, 300)}.5ms", "prefix_tokens": prefix,
        "input_tokens": dice.randint(1, most), "output_tokens": dice.randint(1, most)}


def draw_priorities(case: Case) -> None:
    case.pool["scheduling_policy"] = "priority"
    for row in case.rows:
        row["priority"] = case.dice.randint(0, 3)


def draw_aborts(case: Case) -> None:
    for row in case.rows:
        row["timeout_ms"] = case.dice.choice([STEP_MS * case.dice.randint(0, 60) + 3, 1_000_000])


def draw_vllm(case: Case) -> None:
    dice, pool, longest = case.dice, case.pool, case.longest
    case.model = dice.choice(["dense", "dense", "dense", "window", "all-window", "narrow-full",
                              "chunked", "linear"])
    case.features.add(f"model {case.model}")
    block_size = dice.choice([16, 16, 32, 64])
    # Linear attention needs chunks, and a budget of a whole block.
    is_chunked = case.model == "linear" or not case.has("no chunked prefill", 0.1)
    budget = dice.choice([32, 64, 100, 512]) if is_chunked else longest
    pool.update(
        max_model_len=longest, block_size=block_size, max_num_seqs=dice.choice([2, 4, 16]),
        max_num_batched_tokens=max(budget, block_size), enable_chunked_prefill=is_chunked,
        enable_prefix_caching=case.has("prefix caching", 0.8),
        async_scheduling=case.has("async scheduling", 0.6))
    if case.has("long prefill threshold", 0.3):
        pool["long_prefill_token_threshold"] = block_size + dice.choice([0, 16, 21])
    drafts = dice.choice([1, 2, 3, 5]) if case.has("drafts", 0.3) else 0
    if drafts:
        pool["speculative"] = {"num_speculative_tokens": drafts,
                               "acceptance_length": round(dice.uniform(1, drafts + 1), 2)}
        if case.has("separate draft model", 0.2):
            pool["speculative"].update(method="draft_model",
                                       model=str(FOLDER / "models" / f"{case.model}.json"))
    if case.rows and case.has("priority", 0.3):
        draw_priorities(case)
    if case.rows and case.has("aborts", 0.2):
        draw_aborts(case)
    if case.rows and case.has("LoRA", 0.15):
        pool.update(enable_lora=True, max_loras=dice.randint(1, 2),
                    max_num_seqs=min(pool["max_num_seqs"], budget // (1 + drafts)))
        for row in case.rows:
            row["adapter"] = dice.choice("abc")
    if case.has("data parallelism", 0.1):
        pool["data_parallel_size"] = 2
    case.has("split pools", 0.1)
    # A drafter adds a layer of full attention.
    groups = {"window": 2, "chunked": 2, "narrow-full": 3, "all-window": 7 if drafts else 1}.get(
        case.model, 1)
    states = 2 * (2 + drafts) if case.model == "linear" else 0
    one_request = groups * (longest // block_size + 2) + states
    blocks = 1 + int(one_request * dice.choice([1, 1, 1.2, 1.5, 2, 4]))
    pool.update(num_gpu_blocks_override=blocks, max_num_seqs=min(pool["max_num_seqs"], blocks))


def draw_prefill_first(case: Case, block_size: int) -> None:
    """What SGLang and ATOM have in common."""
    dice, longest = case.dice, case.longest
    is_chunked = not case.has("no chunked prefill", 0.1)
    case.pool.update(
        max_model_len=longest, block_size=block_size, max_num_seqs=dice.choice([2, 4, 16]),
        max_num_batched_tokens=dice.choice([64, 128, 192, 512]) if is_chunked else longest,
        enable_chunked_prefill=is_chunked, enable_prefix_caching=case.has("prefix caching", 0.8),
        num_gpu_blocks_override=int((longest / block_size + 3) * dice.choice([1, 1, 1.2, 2, 4])))
    if case.rows and case.has("aborts", 0.2):
        draw_aborts(case)


def draw_sglang(case: Case) -> None:
    dice, pool = case.dice, case.pool
    draw_prefill_first(case, dice.choice([4, 16, 64]) if case.has("pages", 0.5) else 1)
    pool.update(async_scheduling=case.has("overlap", 0.7),
                enable_mixed_chunk=case.has("mixed chunks", 0.2))
    if case.has("receive interval", 0.1):
        pool["scheduler_recv_interval"] = dice.choice([2, 10])
    if case.has("prefill token limit", 0.1):
        pool["max_prefill_tokens"] = dice.choice([32, 100])
    if case.rows and case.has("priority", 0.3):
        draw_priorities(case)
        pool["priority_preemption_threshold"] = dice.choice([0, 0, 1, 10])


def draw_atom(case: Case) -> None:
    block_size = case.dice.choice([1, 16, 16, 16, 32])
    draw_prefill_first(case, block_size)
    if case.has("long prefill threshold", 0.3):
        case.pool["long_prefill_token_threshold"] = 32 + case.dice.choice([0, 16, 21, 64])


#: By engine: what draws a pool's keys, and the labels that they need in the trace.
DRAW_POOL: dict[str, Callable[[Case], None]] = {
    "vllm": draw_vllm, "sglang": draw_sglang, "atom": draw_atom}


def draw_case(engine: str, seed: int) -> Case:
    dice = random.Random(f"{engine} {seed}")
    case = Case(dice, dice.choice([96, 256, 512]), pool={"engine": engine})
    (draw_conversations if case.has("conversations", 0.15) else draw_trace)(case)
    DRAW_POOL[engine](case)
    return case
