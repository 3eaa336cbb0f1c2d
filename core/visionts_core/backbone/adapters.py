"""The shipped adapters. Each is a folder with a file for every checkpoint that it was trained on.

A file is named for the fingerprint of the adapted weights, `<checkpoint>+<delta>`.
"""

from functools import cache
from pathlib import Path

from .checkpoint import SHIPPED_WEIGHTS
from .deltas import MISMATCH


def adapter_file(adapter: str, checkpoint_fingerprint: str) -> Path | None:
    """The adapter's delta to a checkpoint, if it has one."""
    return next((SHIPPED_WEIGHTS / adapter).glob(f"{checkpoint_fingerprint}+*.safetensors"), None)


@cache
def adapter_with(fingerprint: str) -> str:
    """The adapter that gives the weights of this fingerprint, whether or not it is still a default."""
    for file in SHIPPED_WEIGHTS.glob("*/*.safetensors"):
        if file.stem == fingerprint:
            return file.parent.name
    raise ValueError(MISMATCH)
