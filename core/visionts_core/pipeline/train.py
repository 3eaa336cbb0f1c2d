"""The one trainer, for the shipped weights and for fine-tuning alike."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import Adam, Optimizer

from ..backbone.checkpoint import Checkpoint
from ..backbone.hardware import Hardware
from ..backbone.linear import TrainableLinear
from ..backbone.network import MaskedAutoencoder
from ..base.windows import ratio
from ..distribution.marginals import distance, parameters_of
from .batches import Batch, paint

_LEVELS = torch.tensor([0.005, 0.025, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.975, 0.995])
# The median is the point forecast, and the tails would count for little if left unweighted.
_LEVEL_WEIGHTS = torch.tensor([1.5, 1.5, 1, 1, 1, 3, 1, 1, 1, 1.5, 1.5]) / 11
_MUON: dict[str, Any] = {
    "momentum": 0.93,
    "weight_decay": 0.05,
    "ns_steps": 4,
    "adjust_lr_fn": "match_rms_adamw",
}


class TrainingBatch(NamedTuple):
    """A batch, and what followed its tasks: `futures[position]` is (draws, steps), NaN where unknown.

    Errors are measured in `units[position]`, or in pixels if there are no units.
    """

    inputs: Batch
    futures: Sequence[np.ndarray]
    units: np.ndarray | None = None


def trainable_network(checkpoint: Checkpoint, hardware: Hardware) -> MaskedAutoencoder:
    """A private network whose LayerNorms take gradients."""
    if hardware.dtype == torch.float16:  # gradients underflow in it
        hardware = replace(hardware, dtype=torch.float32)
    network = MaskedAutoencoder(
        checkpoint, hardware, lambda name, on: TrainableLinear(*checkpoint.linear(name), on, None)
    )
    for module in network.modules():
        if isinstance(module, nn.LayerNorm):
            module.requires_grad_()
    return network


def trained_tensors(network: MaskedAutoencoder) -> dict[str, nn.Parameter]:
    """The tensors that training changes, by name."""
    return {name: tensor for name, tensor in network.named_parameters() if tensor.requires_grad}


class Trainer:
    """Adam with clipped gradients, and Muon for the tensors named in `matrices`.

    The learning rate warms up, holds, and falls to zero at the last step.
    """

    def __init__(
        self,
        network: MaskedAutoencoder,
        learning_rates: dict[str, float],
        steps: int,
        matrices: Collection[str] = (),
    ) -> None:
        self.network, self.steps, self.tensors = network, steps, trained_tensors(network)

        def groups(names: Collection[str]) -> list[dict[str, Any]]:
            by_rate = defaultdict(list)
            for name in names:
                by_rate[learning_rates[name]].append(self.tensors[name])
            return [{"params": tensors, "peak": rate} for rate, tensors in by_rate.items()]

        others = [name for name in self.tensors if name not in matrices]
        self.optimisers: list[Optimizer] = [Adam(groups(others), betas=(0.9, 0.98), fused=True)]
        if matrices:
            self.optimisers.append(torch.optim.Muon(groups(matrices), **_MUON))

    def take_step(self, step: int, batches: Sequence[TrainingBatch]) -> float:
        """Descend the mean loss of all the batches' series, and return it. `step` counts from zero."""
        count = sum(len(batch.inputs) for batch in batches)
        return self.descend(step, (losses(self.network, batch)[0].sum() / count for batch in batches))

    @torch.enable_grad()
    def descend(self, step: int, parts: Iterator[Tensor]) -> float:
        """Descend a sum of losses, of which only one is held in memory at a time."""
        total = 0.0
        for loss in parts:
            loss.backward()
            total += loss.item()
        nn.utils.clip_grad_norm_(self.tensors.values(), 1.0)
        warm_up = (step + 1) / min(50, 1 + self.steps // 10)
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * min(warm_up, 1, 1.25 * (1 - step / self.steps))
            optimiser.step()
            optimiser.zero_grad()
        return total


@torch.no_grad()
def errors(network: MaskedAutoencoder, batches: Sequence[TrainingBatch]) -> np.ndarray:
    """The error of each series: squared for a point forecast, the pinball loss for a distribution."""
    return torch.cat([losses(network, batch)[1] for batch in batches]).numpy()


def losses(network: MaskedAutoencoder, batch: TrainingBatch) -> tuple[Tensor, Tensor]:
    """For each series: the loss to descend, and the plain error."""
    results = []
    for rendering, maps in paint(network, batch.inputs):
        tasks = [batch.inputs.tasks[position] for position in rendering.positions]
        futures = np.stack(
            [
                task.without_effects(batch.futures[position])
                for task, position in zip(tasks, rendering.positions, strict=True)
            ]
        )
        scale = np.broadcast_to(rendering.scale, maps.shape[:2])
        # A constant history has no scale, and its forecast does not depend on the network.
        divisor = np.where(scale > 0, scale, np.nan)
        targets = _float(((futures - rendering.baseline[:, None]) / divisor[:, None]).clip(-1e6, 1e6))
        known = targets.isfinite()
        shares, targets = known / known.sum((1, 2), keepdim=True).clamp(min=1), targets.nan_to_num()
        size = 1.0 if batch.units is None else _float(ratio(scale, batch.units[rendering.positions, None]))
        if batch.inputs.preset.loss == "pinball":
            floors = np.stack([task.without_effects(task.floor) for task in tasks]) - rendering.baseline
            floor = _float(np.fmax(floors / divisor, -1e6).clip(max=1e6))
            loss, by_step = pinball_loss(maps, targets, floor, shares)
            results.append(torch.stack([loss, (by_step * size).sum(1)]))
        else:
            error = (((maps[:, None, :, 0] - targets) ** 2 * shares).sum(1) * size**2).sum(1)
            results.append(torch.stack([error, error]))
    loss, error = torch.cat(results, 1)
    return loss, error


def pinball_loss(maps: Tensor, targets: Tensor, floor: Tensor, shares: Tensor) -> tuple[Tensor, Tensor]:
    """The loss of each series, and what each step adds to its plain pinball loss.

    `targets` is (series, draws, steps), and `shares` weights them to a total of one for each series.
    """
    levels, weights = _LEVELS.to(maps.device), _LEVEL_WEIGHTS.to(maps.device)
    quantiles = quantiles_of(maps, torch.special.ndtri(levels))
    # Forecasts are cut off at the floor, so an overshoot costs little, and can pin a median to it exactly.
    quantiles = quantiles + 0.9 * (floor[:, None] - quantiles).relu()
    # The loss is linear in each quantile, so the draws can be summed outside the graph.
    with torch.no_grad():
        below = (targets[:, None] < quantiles[:, :, None]).float()
        slopes = (levels[:, None, None] - below) * shares[:, None]
        offsets, widths = (slopes * targets[:, None]).sum(2), quantiles[:, -3] - quantiles[:, 2]
    by_step = weights @ (offsets - slopes.sum(2) * quantiles)
    # Accuracy is judged relative to what is achievable, which the network's own spread estimates.
    relative = (by_step / (0.7 * widths + 0.3 * widths.mean(1, keepdim=True) + 0.15)).sum(1)
    return relative / (1 + relative.detach()), by_step


def quantiles_of(maps: Tensor, scores: Tensor) -> Tensor:
    """From (series, steps, maps) to (series, normal scores, steps)."""
    median, widths, tails = parameters_of(maps)
    sides = (scores > 0).long()
    return median[:, None] + distance(widths.mT[:, sides], tails.mT[:, sides], scores[:, None])


def _float(values: np.ndarray) -> Tensor:
    return torch.from_numpy(values).float()
