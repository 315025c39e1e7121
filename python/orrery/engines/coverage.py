"""What the adapters of SGLang and ATOM cover, and how they refuse the rest."""

from collections.abc import Mapping

from orrery.engines.protocol import Rank
from orrery.errors import InputError, Problem


def require_plain_rank(engine: str, rank: Rank, required: Mapping[str, object]) -> None:
    """Passes a lone rank with one kind of KV block, if its keys also have the `required` values."""
    plain: dict[str, object] = {
        "data_parallel_size": 1,
        "pipeline_parallel_size": 1,
        "role": None,
        "speculative": None,
        "kv_offloading_size": None,
        "enable_lora": False,
        "scheduler_cls": None,
    }
    problems = [
        Problem(
            f"the real scheduler of {engine} does not run with this pool's {key}",
            ("Remove the key" if value is None else f"Set {key} to {str(value).lower()}")
            + ", or set scheduler to modelled.",
        )
        for key, value in {**plain, **required}.items()
        if (rank.settings[key] or None) != (value or None)
    ]
    if rank.kv["state_blocks"] or [group["kind"] for group in rank.kv["groups"]] != ["full"]:
        problems.append(
            Problem(
                f"the real scheduler of {engine} runs only models whose layers share one KV cache",
                "Set scheduler to modelled.",
            )
        )
    if problems:
        raise InputError(problems)


def missing_module(engine: str, error: ModuleNotFoundError) -> InputError:
    return InputError(
        f"the scheduler of {engine} needs the module {error.name}, which is not installed",
        "Install it, or set scheduler to modelled.",
    )


def usable_blocks(rank: Rank) -> int:
    """Orrery sizes every cache with one block of padding, which is never handed out."""
    return int(rank.kv["blocks"]) - 1
