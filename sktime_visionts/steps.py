"""Forecast chosen steps of many instances, in as few calls to the core as they allow."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from itertools import groupby

import numpy as np
from visionts_core.data.multivariate import MultivariateSeries, forecast_each
from visionts_core.data.time_axis import stamps_at

from .covariates import CovariateTables, Tables
from .instances import Instance
from .outputs import Output


def to_series(
    instance: Instance,
    columns: Sequence[Hashable],
    tables: Tables = (None, None),
    origins: Sequence[int] = (),
) -> MultivariateSeries:
    """An instance as the core takes it."""
    return MultivariateSeries(
        instance.name, instance.values, columns, instance.axis, instance.start, origins, *tables
    )


def forecast_steps(
    output: Output,
    instances: Sequence[Instance],
    columns: Sequence[Hashable],
    steps: np.ndarray,
    covariates: CovariateTables,
) -> np.ndarray:
    """The forecasts at each instance's `steps`, as (rows, columns, ...); NaN before its first row."""
    parts = [
        *_ahead(output.ahead, instances, columns, steps, covariates),
        *_in_sample(output.in_sample, instances, columns, steps, covariates),
    ]
    if parts and len(parts[0][1]) == steps.size:
        return parts[0][1]
    result = np.full((steps.size, len(columns), *output.cell), np.nan)
    for served, values in parts:
        result[served.ravel()] = values
    return result


def _in_sample(
    method: Callable[..., list[np.ndarray]],
    instances: Sequence[Instance],
    columns: Sequence[Hashable],
    steps: np.ndarray,
    covariates: CovariateTables,
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Which of the steps fall on the history, and their forecasts from the points before each."""
    if steps[:, 0].min() > 0:
        return
    positions = steps + np.array([instance.origin - 1 for instance in instances])[:, None]
    served = (steps <= 0) & (positions >= 0)
    if not len(rows := np.flatnonzero(served.any(1))):
        return
    members = [instances[row] for row in rows.tolist()]
    tables = covariates.up_to(members, steps.max(1, where=served, initial=steps.min())[rows])
    several = [
        to_series(member, columns, each, positions[row, served[row]])
        for row, member, each in zip(rows, members, tables, strict=True)
    ]

    def one_step(histories: list, origins: list, **tables: list) -> np.ndarray:
        return np.concatenate(method(histories, positions=origins, **tables))[:, None]

    yield served, np.concatenate(forecast_each(one_step, several))[:, 0]


def _ahead(
    method: Callable[..., np.ndarray],
    instances: Sequence[Instance],
    columns: Sequence[Hashable],
    steps: np.ndarray,
    covariates: CovariateTables,
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each length of horizon, which of the steps from 1 on it serves, and their forecasts."""
    ahead, last = steps > 0, steps[:, -1]
    if not ahead.any():
        return
    # For absolute dates, instances that end early wait for the others, so that one horizon serves all.
    first = steps.min(1, where=ahead, initial=last.max())
    waits = np.minimum(first - 1, last - last[last > 0].min())
    horizons = np.where(last > 0, last - waits, 0)
    for horizon in sorted(set(horizons.tolist()) - {0}):
        rows = np.flatnonzero(horizons == horizon)
        members = [instances[row] for row in rows.tolist()]
        known = covariates.up_to(members, last[rows])
        pairs = map(_waiting, members, known, waits[rows].tolist(), strict=True)
        several = []
        for _, run in groupby(pairs, key=lambda pair: (id(pair[0].values), *map(id, pair[1]))):
            cutoffs, tables = zip(*run, strict=True)
            several.append(to_series(cutoffs[0], columns, tables[0], [each.origin for each in cutoffs]))
        values = np.concatenate(forecast_each(partial(method, horizon=horizon), several))
        served = ahead & (horizons == horizon)[:, None]
        if np.count_nonzero(served) == len(rows) * horizon:
            yield served, values.reshape(-1, *values.shape[2:])
        else:
            member, point = np.nonzero(served[rows])
            yield served, values[member, steps[rows[member], point] - waits[rows[member]] - 1]


def _waiting(instance: Instance, tables: Tables, wait: int) -> tuple[Instance, Tables]:
    """The instance with `wait` unknown rows after its end, where its past covariates still stop."""
    if not wait:
        return instance, tables
    values = np.full((instance.origin + wait, instance.values.shape[1]), np.nan)
    values[: instance.origin] = instance.values[: instance.origin]
    future, past = tables
    if past is not None:
        past = past.loc[: stamps_at(instance.axis, np.array([instance.end]))[0]]
    return instance._replace(values=values, origin=len(values)), (future, past)
