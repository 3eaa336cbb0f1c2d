"""Fine-tune the LayerNorms on a user's series, and keep the result only if their tails gain."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from .backbone.cache import Source
from .backbone.deltas import decode_delta, encode_delta
from .backbone.grid import Canvas
from .backbone.hardware import Hardware
from .base.progress import progress_bar
from .base.windows import to_unit_range
from .data.histories import History, known_part
from .pipeline.batches import plan_batches
from .pipeline.prepare import prepare
from .pipeline.presets import Preset
from .pipeline.train import Trainer, TrainingBatch, errors, trainable_network, trained_tensors

_HELD_BACK_SHARE = 0.15
# Validation has as many windows as the training, within these bounds.
_VALIDATION_WINDOWS = 128, 512
# Windows overlap, so even one epoch can overfit, and validation also runs on the way.
_CHECKS = 4
# A backward pass keeps every activation, so a step is split into passes of this many tokens.
_TOKENS_PER_PASS = 1024


class TrainingConfig(NamedTuple):
    """The settings of one fine-tuning run."""

    horizon: int
    max_steps: int
    windows_per_step: int
    learning_rate: float
    random_state: int | None


class FinetuneReport(NamedTuple):
    """What fine-tuning did.

    Attributes
    ----------
    steps
        The steps taken: none if the series were too short to learn from.
    error_before, error_after
        The error on the held-back tails, for the starting weights and for those that were kept.
    """

    steps: int
    error_before: float
    error_after: float


class _Windows:
    """The forecasting problems that start at given origins in some series."""

    def __init__(
        self, histories: list[History], origins: list[range], units: np.ndarray, horizon: int
    ) -> None:
        self.histories, self.units, self.horizon = histories, units, horizon
        usable = []
        for history, candidates in zip(histories, origins, strict=True):
            starts = np.arange(candidates.start, min(candidates.stop, len(history.values)))
            usable.append(starts[~np.isnan(history.values[starts - 1])])
        self.series = np.repeat(np.arange(len(usable)), [len(each) for each in usable])
        self.origins = np.concatenate(usable)

    def __len__(self) -> int:
        return len(self.origins)

    def batches(self, chosen: np.ndarray, preset: Preset, canvas: Canvas) -> list[TrainingBatch]:
        pasts, futures = [], list(np.full((len(chosen), 1, self.horizon), np.nan))
        for future, series, origin in zip(futures, self.series[chosen], self.origins[chosen], strict=True):
            history = self.histories[series]
            pasts.append(history.before(origin))
            known = history.values[origin : origin + self.horizon]
            future[0, : len(known)] = known
        tasks = [task for block in prepare(pasts, self.horizon, preset) for task in block]
        futures = [task.on_grid(future) for task, future in zip(tasks, futures, strict=True)]
        batches = plan_batches(tasks, preset, canvas, _TOKENS_PER_PASS)
        units = self.units[self.series[chosen]]
        return [TrainingBatch(batch, futures, units) for batch in batches]


def _split(histories: Sequence[History], horizon: int) -> tuple[_Windows, _Windows]:
    """Windows to train on, which see nothing of the series' tails, and windows on those tails."""
    heads, wholes, training, held_back, deviations = [], [], [], [], []
    for history in histories:
        values, gap = known_part(history.values, history.name, len(history.values))
        lead = len(history.values) - gap - len(values)
        tail = min(max(horizon, int(_HELD_BACK_SHARE * len(values))), len(values) // 3)
        split = len(values) - tail
        # Windows with little history or little future are unlike those that will be forecast.
        first = max(min(4 * horizon, split // 2), 2)
        training.append(range(lead + first, lead + max(split - horizon, (first + split) // 2) + 1))
        held_back.append(range(lead + split, lead + len(values) - min(horizon, tail) + 1))
        heads.append(history.before(lead + split))
        wholes.append(history.before(lead + len(values)))
        scaled, _, peak = to_unit_range(known_part(values[:split], history.name, split)[0][None])
        deviations.append(np.nanstd(scaled) * peak.item())
    units = np.array(deviations)
    return _Windows(heads, training, units, horizon), _Windows(wholes, held_back, units, horizon)


@torch.inference_mode(False)
def finetune_norms(
    histories: Sequence[History],
    config: TrainingConfig,
    preset: Preset,
    source: Source,
    start: bytes | None,
    hardware: Hardware,
    progress: bool | str,
) -> tuple[bytes | None, FinetuneReport]:
    """Train from the weights `start` for one epoch at most, and return the best weights seen."""
    training, held_back = _split(histories, config.horizon)
    if not len(training) or not len(held_back):
        return start, FinetuneReport(0, math.nan, math.nan)
    network = trainable_network(source.read(), hardware)
    if start is not None:
        network.load_state_dict(decode_delta(start, network.fingerprint), strict=False)
    tensors = trained_tensors(network)

    rng = np.random.default_rng(config.random_state)
    count = min(len(training), config.max_steps * config.windows_per_step)
    tests = rng.choice(
        len(held_back), min(len(held_back), np.clip(count, *_VALIDATION_WINDOWS)), replace=False
    )
    order, steps = rng.choice(len(training), count, replace=False), math.ceil(count / config.windows_per_step)
    trainer = Trainer(network, dict.fromkeys(tensors, config.learning_rate), steps)

    # A short run is validated less often, so that validation costs less than its training.
    interval = math.ceil(max(steps / _CHECKS, len(tests) / config.windows_per_step))

    def validate(preset: Preset) -> float:
        return float(errors(network, held_back.batches(tests, preset, network.canvas)).mean())

    best, before = start, validate(preset)
    lowest, preset = before, preset.finetuned()
    with progress_bar(progress, steps, "Fine-tuning", "step") as bar:
        for step, chosen in enumerate(np.array_split(order, steps)):
            trainer.take_step(step, training.batches(chosen, preset, network.canvas))
            bar.update()
            due = (steps - 1 - step) % interval == 0
            if due and (error := validate(preset)) < lowest:
                best, lowest = encode_delta(dict(tensors), network.fingerprint, preset=preset.name), error
    return best, FinetuneReport(steps, before, lowest)
