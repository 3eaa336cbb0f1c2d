"""Changes to a checkpoint, as safetensors bytes: the format of the shipped adapter and of fine-tuned weights.

Tensors named `<layer>.up` and `<layer>.down` are a low-rank update of that layer. Any other replaces the
tensor of its name. The metadata holds the format's version and the fingerprint of the weights to change.
"""

import json
from dataclasses import replace

from safetensors.torch import load, save
from torch import Tensor

from .checkpoint import Checkpoint, fingerprint

FORMAT_VERSION = "1"


def encode_changes(tensors: dict[str, Tensor], base: str) -> bytes:
    """Serialise changes to the weights whose fingerprint is `base`."""
    stored = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    return save(stored, {"format_version": FORMAT_VERSION, "base": base})


def decode_changes(data: bytes, base: str) -> dict[str, Tensor]:
    """The tensors in float32, if they are changes to the weights whose fingerprint is `base`."""
    header_size = int.from_bytes(data[:8], "little")
    metadata = json.loads(data[8 : 8 + header_size])["__metadata__"]
    if metadata["format_version"] != FORMAT_VERSION:
        raise ValueError(
            f"These weights have format version {metadata['format_version']}, and this release reads "
            f"{FORMAT_VERSION}. Upgrade visionts-forecaster."
        )
    if metadata["base"] != base:
        raise ValueError(
            "These fine-tuned weights belong to another preset or checkpoint. Restore the preset and "
            "model_path that they were trained with, or fine-tune again."
        )
    return {name: tensor.float() for name, tensor in load(data).items()}


def apply_changes(checkpoint: Checkpoint, data: bytes) -> Checkpoint:
    """The changed checkpoint, under a fingerprint of its own."""
    changes = decode_changes(data, checkpoint.fingerprint)
    identity = f"{checkpoint.fingerprint}+{fingerprint(changes)}"
    return replace(checkpoint, tensors=checkpoint.tensors | changes, fingerprint=identity)
