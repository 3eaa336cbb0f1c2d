"""Run tasks through the network, and put their forecasts back into the series' units."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from ..backbone.network import MaskedAutoencoder
from ..base.windows import ratio
from ..distribution.marginals import Distribution, parameters_of
from .batches import Batch, Rendering, paint, plan_batches
from .presets import Preset
from .sparse import correct_intermittent, correct_short
from .task import Task, effects_of


def forecast(
    tasks: Sequence[Task],
    preset: Preset,
    network: MaskedAutoencoder,
    tokens: int,
    batch_size: int | None = None,
    advance: Callable[[int], object] = lambda _: None,
) -> Distribution:
    """Forecast tasks of one horizon, as (series, steps) without dependence. A point forecast has no width."""
    result = Distribution._make(np.zeros((len(Distribution._fields), len(tasks), len(tasks[0].steps))))
    for batch in plan_batches(tasks, preset, network.canvas, tokens, batch_size):
        for rendering, maps in _paint_within_memory(network, batch):
            for name, values in _to_units(rendering, maps).items():
                getattr(result, name)[rendering.positions] = values
        advance(len(batch))
    _add_effects(result, tasks, preset.probabilistic)
    bounds = np.array([(task.floor, task.ceiling, task.rising) for task in tasks])
    result.floor[:], result.ceiling[:], result.rising[:] = bounds.T[..., None]
    if preset.probabilistic:
        correct_short(result, tasks)
        correct_intermittent(result, tasks)
    rising = result.rising[:, 0] > 0
    result.centre[rising] = np.maximum.accumulate(result.centre[rising], 1)
    return result


def on_horizon(tasks: list[Task], result: Distribution) -> tuple[list[Task], Distribution]:
    """Tasks and their forecasts at the steps that were asked for, where their grid has others."""
    picks = [task.picks for task in tasks]
    if all(each is None for each in picks):
        return tasks, result
    steps = np.array([np.arange(len(tasks[0].steps)) if each is None else each for each in picks])
    tasks = [
        task._replace(
            steps=range(task.steps.start, task.steps.start + len(own)),
            timeline=None,
            **{
                name: np.broadcast_to(getattr(task, name), len(task.steps))[own]
                for name in ("shift", "gain", "error")
            },
        )
        for task, own in zip(tasks, steps, strict=True)
    ]
    return tasks, result.select((np.arange(len(tasks))[:, None], steps))


def _paint_within_memory(network: MaskedAutoencoder, batch: Batch) -> Iterator[tuple[Rendering, Tensor]]:
    """Halve the batch for as long as the GPU runs out of memory."""
    done, size = 0, len(batch)
    while done < len(batch):
        try:
            with torch.inference_mode():
                painted = list(paint(network, replace(batch, members=batch.members[done : done + size])))
        except RuntimeError as error:
            # MPS has no error class of its own for it.
            if size == 1 or not (isinstance(error, torch.OutOfMemoryError) or "out of memory" in str(error)):
                raise
            size //= 2
        else:
            done += size
            yield from painted


def _to_units(rendering: Rendering, maps: Tensor) -> dict[str, np.ndarray | float]:
    """The fields of the residual's Distribution."""
    baseline, scale = rendering.baseline, rendering.scale
    if maps.shape[-1] == 1:
        return {"centre": baseline + scale * maps[..., 0].numpy(), "lower_tail": 1, "upper_tail": 1}
    median, widths, tails = (part.numpy() for part in parameters_of(maps))
    return {
        "centre": baseline + scale * median,
        "lower_width": scale * widths[..., 0],
        "upper_width": scale * widths[..., 1],
        "lower_tail": tails[..., 0],
        "upper_tail": tails[..., 1],
    }


def _add_effects(result: Distribution, tasks: Sequence[Task], probabilistic: bool) -> None:
    shift, gain, error = effects_of(tasks)
    result.centre[:] = shift + gain * result.centre
    if probabilistic:
        for width, tail in [(result.lower_width, result.lower_tail), (result.upper_width, result.upper_tail)]:
            width[:] = np.hypot(gain * width, error)
            # The error of the effects is normal, so its share of the variance takes no heavy tail.
            tail *= np.maximum(1 - ratio(error, width) ** 2, 0.01)
