"""Token ids for requests that have only lengths and a description of what they share."""

from orrery.engines.protocol import Arrival

# Ids fit in 31 bits, as the engines' arrays need, and stay clear of their special tokens.
_FIRST_ID = 1 << 10
_IDS = (1 << 30) - _FIRST_ID


def token_ids(arrival: Arrival) -> list[int]:
    """The request's prompt, followed by the output that it will be made to sample."""
    total = arrival.input_tokens + arrival.output_tokens
    ids: list[int] = []
    for key, end in arrival.content:
        ids += [_FIRST_ID + key % _IDS] * (min(end, total) - len(ids))
    own_id = _FIRST_ID + _IDS + arrival.id % _IDS
    return ids + [own_id] * (total - len(ids))
