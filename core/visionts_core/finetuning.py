"""Fine-tune the LayerNorms on a user's series, and keep the result only if their tails clearly gain."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy.special import stdtr

from .backbone.cache import Source
from .backbone.deltas import decode_delta, encode_delta
from .backbone.grid import Canvas
from .backbone.hardware import Hardware
from .base.progress import progress_bar
from .base.windows import ratio, to_unit_range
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
# A tail is cut into at most this many stretches, of a horizon or more, which count as independent trials.
_STRETCHES, _FEWEST_TRIALS = 8, 3
# One-sided, and shared among the checks.
_SIGNIFICANCE = 0.025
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
        The steps taken: none if the series were too short to learn from, or to test a gain on.
    error_before, error_after
        The error on the held-back tails, for the starting weights and for those that were kept.
    outcome
        "improved" if new weights were kept; else "no evidence of a gain" or "too little data".
    p_value
        The chance of so steady a gain from weights that are no better. New weights need under 0.025.
    """

    steps: int
    error_before: float
    error_after: float
    outcome: str = "not tested"
    p_value: float = math.nan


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

    def trials(self) -> np.ndarray:
        """Number the windows so that those whose errors move together share a number.

        Neighbouring windows overlap, and series may share their shocks. Where the tails are long enough,
        one stretch of all series is therefore a single trial.
        """
        counts = np.bincount(self.series)[self.series]
        stretches = np.clip(counts // self.horizon, 1, _STRETCHES)
        stretch = (np.arange(len(self)) - np.searchsorted(self.series, self.series)) * stretches // counts
        return stretch + _STRETCHES * np.where(stretches < _STRETCHES, self.series + 1, 0)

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
    testable = horizon * (1 + _STRETCHES // len(histories))  # few series must each give several trials
    for history in histories:
        values, gap = known_part(history.values, history.name, len(history.values))
        lead = len(history.values) - gap - len(values)
        tail = min(max(testable, int(_HELD_BACK_SHARE * len(values))), len(values) // 3)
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
    """Train from the weights `start` for one epoch at most, and return the best that clearly beat them."""
    training, held_back = _split(histories, config.horizon)
    rng = np.random.default_rng(config.random_state)
    count = min(len(training), config.max_steps * config.windows_per_step)
    tests = rng.choice(
        len(held_back), min(len(held_back), np.clip(count, *_VALIDATION_WINDOWS)), replace=False
    )
    trials = held_back.trials()[tests]
    if not count or len(set(trials)) < _FEWEST_TRIALS:
        return start, FinetuneReport(0, math.nan, math.nan, "too little data")

    network = trainable_network(source.read(), hardware)
    if start is not None:
        network.load_state_dict(decode_delta(start, network.fingerprint), strict=False)
    tensors = trained_tensors(network)
    order, steps = rng.choice(len(training), count, replace=False), math.ceil(count / config.windows_per_step)
    trainer = Trainer(network, dict.fromkeys(tensors, config.learning_rate), steps)
    # A short run is validated less often, so that validation costs less than its training.
    checks = range(steps - 1, -1, -math.ceil(max(steps / _CHECKS, len(tests) / config.windows_per_step)))

    def validate(preset: Preset) -> np.ndarray:
        batches = held_back.batches(tests, preset, network.canvas)
        positions = [position for batch in batches for _, position in batch.inputs.members]
        return errors(network, batches)[np.argsort(positions)].astype(float)

    before, preset = validate(preset), preset.finetuned()
    best, report = (
        start,
        FinetuneReport(steps, float(before.mean()), float(before.mean()), "no evidence of a gain", 1.0),
    )
    with progress_bar(progress, steps, "Fine-tuning", "step") as advance:
        for step, chosen in enumerate(np.array_split(order, steps)):
            trainer.take_step(step, training.batches(chosen, preset, network.canvas))
            advance(1)
            if step not in checks:
                continue
            after = validate(preset)
            p_value = len(checks) * chance_of_gain(before - after, trials)
            if p_value < _SIGNIFICANCE and after.mean() < report.error_after:
                best = encode_delta(dict(tensors), network.fingerprint, preset=preset.name)
                report = report._replace(error_after=float(after.mean()), outcome="improved", p_value=p_value)
            elif best is start and p_value < report.p_value:
                report = report._replace(p_value=p_value)
    return best, report


def chance_of_gain(gains: np.ndarray, trials: np.ndarray) -> float:
    """The one-sided p-value of a Diebold-Mariano test, with the standard error clustered by trial."""
    trials = np.unique(trials, return_inverse=True)[1]
    departures = np.bincount(trials, gains - gains.mean())
    freedom = len(departures) - 1
    error = np.sqrt(departures @ departures * (freedom + 1) / freedom)
    return float(stdtr(freedom, -ratio(gains.sum(), error)))
