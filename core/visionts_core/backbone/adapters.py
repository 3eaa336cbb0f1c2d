"""The shipped weights. Each adapter is a folder with a file for every checkpoint that it was trained on.

A file is named for the fingerprint of the adapted weights, `<checkpoint>+<delta>`. A network of our own is
an adapter of the empty checkpoint.
"""

from functools import cache
from pathlib import Path

from .checkpoint import SHIPPED_WEIGHTS, Checkpoint
from .deltas import MISMATCH, metadata_of

EMPTY_CHECKPOINT = Checkpoint({}, encoder_heads=0, decoder_heads=0, fingerprint="empty")


def adapter_file(adapter: str, checkpoint_fingerprint: str) -> Path | None:
    """The adapter's delta to a checkpoint, if it has one."""
    return next((SHIPPED_WEIGHTS / adapter).glob(f"{checkpoint_fingerprint}+*.safetensors"), None)


@cache
def adapter_with(fingerprint: str) -> tuple[str, str]:
    """The adapter that gives the weights of this fingerprint, current or not, and its picture."""
    for file in SHIPPED_WEIGHTS.glob("*/*.safetensors"):
        if file.stem == fingerprint:
            return file.parent.name, metadata_of(file.read_bytes()).get("picture", "folded")
    raise ValueError(MISMATCH)
