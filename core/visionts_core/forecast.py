"""Run tasks through the network, and put their forecasts back into the series' units."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from .distribution import Distribution, parameters_of
from .network import MaskedAutoencoder
from .pipeline import Batch, Scene, paint, plan_batches
from .presets import Preset
from .tasks import Task


def forecast(
    tasks: Sequence[Task],
    preset: Preset,
    network: MaskedAutoencoder,
    tokens: int,
    batch_size: int | None = None,
    advance: Callable[[int], object] = lambda _: None,
) -> Distribution:
    """Forecast tasks of one horizon, as (series, steps). A point forecast has no width."""
    fields = np.zeros((len(Distribution._fields), len(tasks), len(tasks[0].steps)))
    for batch in plan_batches(tasks, preset, network.canvas, tokens, batch_size):
        for scene, maps in _paint_within_memory(network, batch):
            for field, values in zip(fields, _to_units(scene, maps), strict=True):
                field[scene.positions] = values
        advance(len(batch))
    return Distribution(*fields)


def _paint_within_memory(network: MaskedAutoencoder, batch: Batch) -> Iterator[tuple[Scene, Tensor]]:
    """Halve the batch for as long as the GPU runs out of memory."""
    done, size = 0, len(batch)
    while done < len(batch):
        try:
            with torch.inference_mode():
                painted = list(paint(network, replace(batch, members=batch.members[done : done + size])))
        except torch.OutOfMemoryError:
            if size == 1:
                raise
            size //= 2
        else:
            done += size
            yield from painted


def _to_units(scene: Scene, maps: Tensor) -> list[np.ndarray | float]:
    """The fields of a Distribution."""
    if maps.shape[-1] == 1:
        return [scene.baseline + scene.scale * maps[..., 0].numpy(), 0, 0, 1, 1, scene.floor]
    median, widths, tails = (part.numpy() for part in parameters_of(maps))
    widths, tails = scene.scale * np.moveaxis(widths, -1, 0), np.moveaxis(tails, -1, 0)
    return [scene.baseline + scene.scale * median, *widths, *tails, scene.floor]
