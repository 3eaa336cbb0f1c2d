"""The one trainer, for the shipped adapter and for fine-tuning alike."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..backbone.checkpoint import Checkpoint
from ..backbone.hardware import Hardware
from ..backbone.linear import TrainableLinear
from ..backbone.network import MaskedAutoencoder
from ..base.windows import ratio
from ..distribution.marginals import distance, parameters_of
from .batches import Batch, paint

_LEVELS = np.array([0.005, 0.025, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.975, 0.995])
# The median is the point forecast, and the tails would count for little if left unweighted.
_LEVEL_WEIGHTS = np.array([1.5, 1.5, 1, 1, 1, 3, 1, 1, 1, 1.5, 1.5]) / 11


class TrainingBatch(NamedTuple):
    """A batch, and what followed its tasks: `futures[position]` is (draws, steps), NaN where unknown.

    Errors are measured in `units[position]`, or in pixels if there are no units.
    """

    inputs: Batch
    futures: Sequence[np.ndarray]
    units: np.ndarray | None = None


def trainable_network(
    checkpoint: Checkpoint, hardware: Hardware, low_rank: bool = False
) -> MaskedAutoencoder:
    """A private network whose LayerNorms take gradients, and its low-rank updates too if `low_rank`."""
    if hardware.dtype == torch.float16:  # gradients underflow in it
        hardware = replace(hardware, dtype=torch.float32)

    def make_linear(name: str, hardware: Hardware) -> nn.Module:
        if not low_rank:
            return TrainableLinear(*checkpoint.linear(name), hardware, None)
        weight, bias, up, down = (
            checkpoint.tensors[f"{name}.{part}"] for part in ("weight", "bias", "up", "down")
        )
        return TrainableLinear(weight, bias, hardware, (up, down)).to(hardware.device)

    network = MaskedAutoencoder(checkpoint, hardware, make_linear)
    for module in network.modules():
        if isinstance(module, nn.LayerNorm):
            module.requires_grad_()
    return network


def trained_tensors(network: MaskedAutoencoder) -> dict[str, nn.Parameter]:
    """The tensors that training changes, by name."""
    return {name: tensor for name, tensor in network.named_parameters() if tensor.requires_grad}


class Trainer:
    """Adam with clipped gradients. The learning rate warms up, holds, and falls to zero at the last step."""

    def __init__(self, network: MaskedAutoencoder, learning_rates: dict[str, float], steps: int) -> None:
        self.network, self.steps = network, steps
        by_rate: dict[float, list[nn.Parameter]] = {}
        for name, tensor in trained_tensors(network).items():
            by_rate.setdefault(learning_rates[name], []).append(tensor)
        groups = [{"params": tensors, "peak": rate} for rate, tensors in by_rate.items()]
        self.optimiser = torch.optim.Adam(groups, betas=(0.9, 0.98), fused=True)

    def take_step(self, step: int, batches: Sequence[TrainingBatch], lr_scale: float = 1.0) -> float:
        """Descend the mean loss of all the batches' series, and return it.

        `step` counts from zero, and `lr_scale` scales the learning rate.
        """
        warm_up = (step + 1) / min(50, 1 + self.steps // 10)
        for group in self.optimiser.param_groups:
            group["lr"] = lr_scale * group["peak"] * min(warm_up, 1, 1.25 * (1 - step / self.steps))
        count, total = sum(len(batch.inputs) for batch in batches), 0.0
        self.optimiser.zero_grad()
        with torch.enable_grad():
            for batch in batches:
                loss = losses(self.network, batch)[0].sum() / count
                loss.backward()
                total += loss.item()
        nn.utils.clip_grad_norm_(trained_tensors(self.network).values(), 1.0)
        self.optimiser.step()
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
        targets = _float(
            ratio(futures - rendering.baseline[:, None], rendering.scale[:, None]).clip(-1e6, 1e6)
        )
        # A constant history has no scale, and its forecast does not depend on the network.
        known = targets.isfinite() & torch.from_numpy(rendering.scale[:, None] > 0)
        shares = known / known.sum((1, 2), keepdim=True).clamp(min=1)
        pixel = (
            1.0
            if batch.units is None
            else _float(ratio(rendering.scale[:, 0], batch.units[rendering.positions]))
        )
        if batch.inputs.preset.loss == "pinball":
            floors = np.stack([task.without_effects(task.floor) for task in tasks]) - rendering.baseline
            floor = _float(
                np.fmax(floors / np.where(rendering.scale > 0, rendering.scale, 1), -1e6).clip(max=1e6)
            )
            pinball, uncertainty = _pinball(maps, targets.nan_to_num(), floor)
            error = (pinball * shares).sum((1, 2))
            # Accuracy is judged relative to what is achievable, which the network's own spread estimates.
            results.append(torch.stack([error / (uncertainty + error.detach() + 0.1), error * pixel]))
        else:
            error = ((maps[:, None, :, 0] - targets.nan_to_num()) ** 2 * shares).sum((1, 2)) * pixel**2
            results.append(torch.stack([error, error]))
    loss, error = torch.cat(results, 1)
    return loss, error


def _pinball(maps: Tensor, targets: Tensor, floor: Tensor) -> tuple[Tensor, Tensor]:
    """The loss of each target, and the mean width of each series' 80% interval."""
    levels = _float(_LEVELS)
    median, widths, tails = parameters_of(maps)
    sides = (levels > 0.5).long()
    quantiles = median[..., None] + distance(
        widths[..., sides], tails[..., sides], torch.special.ndtri(levels)
    )
    # Forecasts are cut off at the floor, so an overshoot costs little, and can pin a median to it exactly.
    quantiles = quantiles + 0.9 * (floor[..., None] - quantiles).relu()
    misses = targets[..., None] - quantiles[:, None]
    pinball = (misses * (levels - (misses < 0).float())) @ _float(_LEVEL_WEIGHTS)
    return pinball, (quantiles[..., -3] - quantiles[..., 2]).detach().mean(1)


def _float(values: np.ndarray) -> Tensor:
    return torch.from_numpy(values).float()
