"""Forecast the points of histories from the points before them.

Each of the latest points gets a forecast of its own. Earlier ones share a forecast of several steps, which
each then corrects by the errors before it, as a Kalman filter does.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..base.checks import check_result_size
from ..base.windows import stack_ends
from ..data.histories import History
from ..distribution.marginals import Distribution
from .paths import errors_of, with_paths
from .run import Runner
from .task import Task

EXACT_POINTS = 512
_STRIDES = (4, 16, 64)
_SHARED_FORECASTS = 512


def in_sample(
    runner: Runner, histories: Sequence[History], positions: Sequence[Sequence[int]] | None
) -> list[Distribution]:
    """For each history, the one-step forecasts at its positions, or at all of them."""
    if positions is None:
        positions = [range(len(history.values)) for history in histories]
    elif len(positions) != len(histories):
        raise ValueError(f"positions has {len(positions)} entries for {len(histories)} series.")
    check_result_size((sum(map(len, positions)), len(Distribution._fields)))
    wanted = [_checked(each, history) for each, history in zip(positions, histories, strict=True)]
    ends = np.cumsum([len(each) for each in wanted])

    # By horizon: the histories to forecast, each with its cells of the result and the steps that fill them.
    requests = defaultdict(list)
    for history, points, end in zip(histories, wanted, ends, strict=True):
        first = int(np.isnan(history.values).argmin())
        origins, horizons = _origins(points, first, len(history.values))
        order = np.argsort(origins, kind="stable")
        for cells in np.split(order, np.flatnonzero(np.diff(origins[order])) + 1) if len(order) else ():
            origin, horizon = int(origins[cells[0]]), int(horizons[cells[0]])
            requests[horizon].append(
                (
                    history.before(origin) if origin > first else _first_point(history, first),
                    history.values[origin : origin + horizon],
                    end - len(points) + cells,
                    np.maximum(points[cells] - origin, 0),
                )
            )

    result = np.empty((len(Distribution._fields), ends[-1]))
    for horizon, batch in requests.items():
        pasts, futures, targets, steps = zip(*batch, strict=True)
        for rows, tasks, forecast in runner.blocks(pasts, len(pasts), horizon):
            if horizon > 1:
                forecast = _step_by_step(forecast, tasks, stack_ends(futures[rows], horizon))
            sources = np.repeat(np.arange(len(tasks)), [len(each) for each in steps[rows]])
            result[:, np.concatenate(targets[rows])] = forecast.select((sources, np.concatenate(steps[rows])))
    return [Distribution._make(fields) for fields in np.split(result, ends[:-1], 1)]


def _checked(positions: Sequence[int], history: History) -> np.ndarray:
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


def _first_point(history: History, first: int) -> History:
    """Nothing precedes the first point, so it stands for its own past."""
    return History(history.name, history.values[first : first + 1], history.period, history.cycles)


def _step_by_step(forecast: Distribution, tasks: list[Task], actual: np.ndarray) -> Distribution:
    """The forecast of each step, given the actual values of the steps before it."""
    errors = errors_of(tasks)
    scale = (forecast.lower_width + forecast.upper_width) / 2
    if not scale.any():  # a point forecast
        scale = np.sqrt(errors.noise + errors.fast + errors.slow)
    scores = (actual - forecast.mean()) / np.where(scale > 0, scale, np.nan)
    means, deviations = with_paths(forecast, tasks, errors).copula().condition(scores)
    return forecast._replace(
        centre=forecast.centre + scale * means,
        lower_width=forecast.lower_width * deviations,
        upper_width=forecast.upper_width * deviations,
    )
