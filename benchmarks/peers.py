"""The packages that speed is measured against. Each peer turns (histories, horizon, period) into a call."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import torch

Peer = Callable[[np.ndarray, int, int], Callable[[], object]]


def visionts(device: str) -> Peer:
    """The authors' package. Its weights stay random, which does not change its speed."""
    from visionts import VisionTS

    model = VisionTS(load_ckpt=False).to(device).eval()

    def prepare(histories: np.ndarray, horizon: int, period: int) -> Callable[[], object]:
        model.update_config(histories.shape[1], horizon, period)
        return torch.no_grad()(lambda: model(torch.tensor(histories[..., None]).float().to(device)).cpu())

    return prepare


def chronos(name: str, device: str) -> Peer:
    """A Chronos model, on the last 2,048 points."""
    from chronos import BaseChronosPipeline

    pipeline: Any = BaseChronosPipeline.from_pretrained(name, device_map=device)

    def prepare(histories: np.ndarray, horizon: int, period: int) -> Callable[[], object]:
        return lambda: pipeline.predict(list(torch.tensor(histories[:, -2048:]).float()), horizon)

    return prepare


@cache
def load_peers(device: str) -> dict[str, Peer]:
    return {
        "visionts": visionts(device),
        "Chronos-2": chronos("amazon/chronos-2", device),
        "Chronos-Bolt small": chronos("amazon/chronos-bolt-small", device),
    }
