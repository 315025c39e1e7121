"""The tokenizer of `orrery serve --tokenizer`."""

import importlib
import os
from collections.abc import Callable

from orrery.errors import InputError


def load(path: str) -> Callable[[str, bool], list[int]]:
    """Takes a tokenizer.json or its folder. Gives a function of a text and add_special_tokens."""
    try:
        tokenizers = importlib.import_module("tokenizers")
    except ImportError:
        raise InputError("--tokenizer needs another package", "pip install tokenizers") from None
    file = os.path.join(path, "tokenizer.json") if os.path.isdir(path) else path
    try:
        tokenizer = tokenizers.Tokenizer.from_file(file)
    except Exception as error:  # It raises nothing more exact.
        raise InputError(
            f"--tokenizer: cannot read {file!r}: {error}",
            "Name a model's tokenizer.json, which 'hf download MODEL tokenizer.json' fetches.",
        ) from None
    # Both are in use: pip gives release 1, but transformers holds it at 0.
    if tokenizers.__version__.startswith("0."):
        tokenizer.no_truncation()
        tokenizer.no_padding()
    else:
        tokenizer.truncation = tokenizer.padding = None
        tokenizer = tokenizer.compile()

    def encode(text: str, add_special_tokens: bool) -> list[int]:
        # Unlike `encode`, this lets other threads have the GIL.
        (encoding,) = tokenizer.encode_batch([text], add_special_tokens=add_special_tokens)
        return list(encoding.ids)

    return encode
