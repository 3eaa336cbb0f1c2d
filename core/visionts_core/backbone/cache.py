"""Networks that are loaded once a process and shared, and fine-tuned variants of them."""

import copy
import os
import threading
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import torch
from torch import nn

from .adapters import EMPTY_CHECKPOINT, adapter_file
from .checkpoint import DEFAULT_CHECKPOINT, Checkpoint, read_checkpoint
from .deltas import apply_delta, decode_delta
from .hardware import Hardware
from .linear import FrozenLinear
from .network import MaskedAutoencoder

_LOADING = threading.Lock()


@dataclass(frozen=True)
class Source:
    """A checkpoint, with or without a shipped adapter."""

    model_path: str
    revision: str | None
    adapter: str | None

    def read(self) -> Checkpoint:
        _watch_forks()
        if self.adapter and (whole := adapter_file(self.adapter, EMPTY_CHECKPOINT.fingerprint)):
            return apply_delta(EMPTY_CHECKPOINT, whole.read_bytes())
        checkpoint = read_checkpoint(self.model_path, self.revision)
        if self.adapter is None:
            return checkpoint
        file = adapter_file(self.adapter, checkpoint.fingerprint)
        if file is None:
            raise ValueError(
                f"The 'tuned' preset was trained for the weights of {DEFAULT_CHECKPOINT!r}, and "
                f"{self.model_path!r} holds others. Use preset='compact' or 'paper' with this checkpoint."
            )
        return apply_delta(checkpoint, file.read_bytes())


def directory_for(model_path: object) -> str:
    """The working directory, if it may matter to `model_path`. An estimator remembers it."""
    return "" if model_path == DEFAULT_CHECKPOINT or os.path.isabs(str(model_path)) else os.getcwd()


def source_of(model_path: str, directory: str, revision: str | None, adapter: str | None) -> Source:
    """A relative path is sought from `directory`, and then from the working one, as on another machine."""
    path = Path(model_path).expanduser()
    found = [str(each.resolve()) for each in (directory / path, path) if each.exists()]
    return Source(found[0] if found else model_path, revision, adapter)


def shared_network(source: Source, hardware: Hardware, finetuned: bytes | None) -> MaskedAutoencoder:
    """The network for inference. Callers must not change it."""
    _watch_forks()
    with _LOADING:
        network = _load(source, hardware)
        return network if finetuned is None else _with_norms(network, finetuned)


@cache
def _load(source: Source, hardware: Hardware) -> MaskedAutoencoder:
    checkpoint = source.read()
    return MaskedAutoencoder(
        checkpoint, hardware, lambda name, on: FrozenLinear(*checkpoint.linear(name), on)
    )


@lru_cache(maxsize=16)
def _with_norms(network: MaskedAutoencoder, finetuned: bytes) -> MaskedAutoencoder:
    """A copy that has its own LayerNorms and shares everything large."""
    tensors = decode_delta(finetuned, network.fingerprint)
    shared: list[nn.Module | nn.Parameter] = [
        part for part in network.modules() if isinstance(part, FrozenLinear)
    ]
    shared += [tensor for name, tensor in network.named_parameters() if name not in tensors]
    variant = copy.deepcopy(network, {id(part): part for part in shared})
    variant.load_state_dict(tensors, strict=False)
    return variant


@cache
def _watch_forks() -> None:
    if hasattr(os, "register_at_fork"):  # Windows does not fork
        os.register_at_fork(after_in_child=_after_fork)


def _after_fork() -> None:
    """A child lacks its parent's threads, and would wait for ever for OpenMP's or for the lock's holder."""
    global _LOADING
    _LOADING = threading.Lock()
    torch.set_num_threads(1)
