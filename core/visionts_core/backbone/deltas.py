"""Weight deltas as safetensors bytes: the format of the shipped adapters and of fine-tuned weights.

Tensors named `<layer>.up` and `<layer>.down` are a low-rank update of that layer. Any other replaces the
tensor of its name. The metadata holds the format's version and `base`, the fingerprint of the weights to
change. From version 2, fine-tuned weights also name their `preset`, and an adapter may name its `picture`
and, as `architecture`, how many of the first blocks it runs and with how many heads.
"""

import json
from dataclasses import replace
from typing import Any, NamedTuple

from safetensors.torch import load, save
from torch import Tensor

from .checkpoint import Checkpoint, fingerprint

FORMAT_VERSION = 2
MISMATCH = (
    "These fine-tuned weights belong to another preset or checkpoint. Restore the preset and "
    "model_path that they were trained with, or fine-tune again."
)


class Architecture(NamedTuple):
    """What the tensors of an adapter do not tell."""

    encoder_depth: int
    decoder_depth: int
    encoder_heads: int
    decoder_heads: int


def encode_delta(tensors: dict[str, Tensor], base: str, **metadata: str) -> bytes:
    """Serialise a delta to the weights whose fingerprint is `base`. Equal tensors give equal bytes."""
    stored = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    data = save(stored, {"format_version": str(FORMAT_VERSION), "base": base, **metadata})
    # safetensors writes the metadata in a random order.
    header, end = _header(data)
    ordered = json.dumps(header, sort_keys=True, separators=(",", ":")).encode()
    return data[:8] + ordered.ljust(end - 8) + data[end:]


def metadata_of(delta: bytes) -> dict[str, str]:
    """The metadata, unless a later release wrote it."""
    metadata = _header(delta)[0]["__metadata__"]
    if int(metadata["format_version"]) > FORMAT_VERSION:
        raise ValueError(
            f"These weights have format version {metadata['format_version']}, and this release reads up to "
            f"{FORMAT_VERSION}. Upgrade visionts-forecaster."
        )
    return metadata


def decode_delta(delta: bytes, base: str) -> dict[str, Tensor]:
    """The tensors in float32, if they are a delta to the weights whose fingerprint is `base`."""
    if metadata_of(delta)["base"] != base:
        raise ValueError(MISMATCH)
    return {name: tensor.float() for name, tensor in load(delta).items()}


def apply_delta(checkpoint: Checkpoint, delta: bytes) -> Checkpoint:
    """The changed checkpoint, under a fingerprint of its own."""
    tensors = decode_delta(delta, checkpoint.fingerprint)
    identity = f"{checkpoint.fingerprint}+{fingerprint(tensors)}"
    if architecture := metadata_of(delta).get("architecture"):
        checkpoint = cut(checkpoint, Architecture(**json.loads(architecture)))
    return replace(checkpoint, tensors=checkpoint.tensors | tensors, fingerprint=identity)


def cut(checkpoint: Checkpoint, architecture: Architecture) -> Checkpoint:
    """The checkpoint without the blocks that an architecture does not run."""
    depths = {"blocks": architecture.encoder_depth, "decoder_blocks": architecture.decoder_depth}
    tensors = {
        name: tensor
        for name, tensor in checkpoint.tensors.items()
        if (parts := name.split("."))[0] not in depths or int(parts[1]) < depths[parts[0]]
    }
    return Checkpoint(tensors, architecture.encoder_heads, architecture.decoder_heads, checkpoint.fingerprint)


def _header(data: bytes) -> tuple[dict[str, Any], int]:
    end = 8 + int.from_bytes(data[:8], "little")
    return json.loads(data[8:end]), end
