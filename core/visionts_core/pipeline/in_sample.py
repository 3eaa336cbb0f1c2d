"""Forecast the points of histories from the points before them.

Each of the latest points gets a forecast of its own. Earlier ones share a forecast of several steps, which
each then corrects by the errors before it, as a Kalman filter does.
"""

from collections.abc import Sequence

import numpy as np

from ..base.checks import check_result_size
from ..data.histories import History, Origins
from ..distribution.dependence import with_copula
from ..distribution.marginals import Distribution
from .paths import errors_of
from .run import Runner
from .task import Task, effects_of

EXACT_POINTS = 512
_STRIDES = (4, 16, 64)
_SHARED_FORECASTS = 512


def in_sample(runner: Runner, histories: Sequence[History], positions: Origins | None) -> list[Distribution]:
    """For each history, the one-step forecasts at its positions, or at all of them."""
    if positions is None:
        positions = [np.arange(len(history.values)) for history in histories]
    elif len(positions) != len(histories):
        raise ValueError(f"positions has {len(positions)} entries for {len(histories)} series.")
    check_result_size((sum(map(np.size, positions)), len(Distribution._fields)))
    wanted = [_checked(each, history) for each, history in zip(positions, histories, strict=True)]
    firsts = [int(np.isnan(history.values).argmin()) for history in histories]
    lengths = [len(history.values) for history in histories]
    origins, horizons = np.hstack(list(map(_origins, wanted, firsts, lengths, strict=True)))
    counts = [len(each) for each in wanted]
    keys = np.stack([np.repeat(np.arange(len(wanted)), counts), origins], 1)
    steps = np.maximum(np.concatenate(wanted) - origins, 0)

    result = np.empty((len(Distribution._fields), len(steps)))
    for horizon in np.unique(horizons).tolist():
        cells = np.flatnonzero(horizons == horizon)
        starts, sources = np.unique(keys[cells], axis=0, return_inverse=True)
        pasts = (_before(histories[series], origin, firsts[series]) for series, origin in starts)
        for rows, tasks, forecast in runner.blocks(pasts, len(starts), horizon):
            if horizon > 1:
                actual = [histories[series].values[at : at + horizon] for series, at in starts[rows]]
                forecast = _step_by_step(forecast, tasks, np.array(actual, float))
            served = (rows.start <= sources) & (sources < rows.stop)
            result[:, cells[served]] = forecast.select((sources[served] - rows.start, steps[cells[served]]))
    return [Distribution._make(fields) for fields in np.split(result, np.cumsum(counts[:-1], dtype=int), 1)]


def _checked(positions: Sequence[int] | np.ndarray, history: History) -> np.ndarray:
    array, length = np.asarray(positions), len(history.values)
    if array.ndim != 1 or (
        array.size and (array.dtype.kind not in "iu" or array.min() < 0 or array.max() >= length)
    ):
        raise ValueError(
            f"positions of {history.name} must be integers from 0 to {length - 1}, not {positions!r:.200}."
        )
    return array.astype(np.int64)


def _origins(positions: np.ndarray, first: int, length: int) -> tuple[np.ndarray, np.ndarray]:
    """Where the forecast of each position starts, and its steps. Other positions play no part."""
    early = length - first - EXACT_POINTS
    longest = next((stride for stride in _STRIDES if early <= stride * _SHARED_FORECASTS), _STRIDES[-1])
    offsets, horizons = np.maximum(positions - first, 0), np.ones(len(positions), int)
    for stride in _STRIDES:
        # A shared forecast needs a history several times its length, and ends before the latest points.
        starts = offsets // stride * stride
        horizons[(stride <= longest) & (starts >= 8 * stride) & (starts + stride <= early)] = stride
    return first + offsets // horizons * horizons, horizons


def _before(history: History, origin: int, first: int) -> History:
    if origin > first:
        return history.before(int(origin))
    # Nothing precedes the first point, so it stands for its own past.
    return History(history.name, history.values[first : first + 1], history.period, history.cycles)


def _step_by_step(forecast: Distribution, tasks: list[Task], actual: np.ndarray) -> Distribution:
    """The forecast of each step, given the actual values of the steps before it."""
    errors = errors_of(forecast, tasks)
    scale = (forecast.lower_width + forecast.upper_width) / 2
    if not scale.any():  # a point forecast
        scale = np.sqrt(errors.noise + errors.fast + errors.slow)
    mean = forecast.mean()
    scores = (actual - mean) / np.where(scale > 0, scale, np.nan)
    means, deviations = with_copula(forecast, errors, effects_of(tasks)[2]).copula().condition(scores)
    return forecast._replace(
        centre=mean + scale * means + deviations * (forecast.centre - mean),
        lower_width=forecast.lower_width * deviations,
        upper_width=forecast.upper_width * deviations,
    )
