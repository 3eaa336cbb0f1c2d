"""The packages that speed is measured against. Each peer turns (histories, horizon, period) into a call."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import torch

from .timing import Work

Peer = Callable[[np.ndarray, int, int], Work]


def visionts(device: str) -> Peer:
    """The authors' package. Its weights stay random, which does not change its speed."""
    from visionts import VisionTS

    model = VisionTS(load_ckpt=False).to(device).eval()

    def prepare(histories: np.ndarray, horizon: int, period: int) -> Work:
        model.update_config(histories.shape[1], horizon, period)
        return torch.no_grad()(lambda: model(torch.tensor(histories[..., None]).float().to(device)).cpu())

    return prepare


def visionts_training(windows: np.ndarray, horizon: int, period: int, device: str) -> Work:
    """One step of the paper's fine-tuning in the authors' package. Each window ends with its future."""
    from visionts import VisionTS

    model, values = VisionTS(load_ckpt=False).to(device), torch.tensor(windows[..., None]).float().to(device)
    model.update_config(windows.shape[1] - horizon, horizon, period)
    optimiser = torch.optim.Adam(model.parameters(), 1e-4)

    def step() -> float:
        optimiser.zero_grad()
        loss = (model(values[:, :-horizon]) - values[:, -horizon:]).square().mean()
        loss.backward()
        optimiser.step()
        return loss.item()

    return step


def chronos(name: str, device: str) -> Peer:
    """A Chronos model, on the last 2,048 points."""
    from chronos import BaseChronosPipeline

    pipeline: Any = BaseChronosPipeline.from_pretrained(name, device_map=device)

    def prepare(histories: np.ndarray, horizon: int, period: int) -> Work:
        return lambda: pipeline.predict(list(torch.tensor(histories[:, -2048:]).float()), horizon)

    return prepare


@cache
def load_peers(device: str) -> dict[str, Peer]:
    return {
        "visionts": visionts(device),
        "Chronos-2": chronos("amazon/chronos-2", device),
        "Chronos-Bolt small": chronos("amazon/chronos-bolt-small", device),
    }
