"""The windows of a backtest, placed and returned as darts' own loop does."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from darts import TimeSeries
from darts.utils.historical_forecasts.utils import _get_historical_forecasts_setup
from darts.utils.likelihood_models.base import Likelihood
from visionts_core.data.multivariate import MultivariateSeries, check_values

from .covariate_checks import OneForEach
from .series import onward_index, to_series


def origins_of(
    targets: Sequence[MultivariateSeries],
    series: Sequence[TimeSeries],
    past_covariates: OneForEach,
    future_covariates: OneForEach,
    **setup: Any,
) -> list[range]:
    """For each series, the position of the first forecast step of each window."""
    origins, starts = [], []
    for number, (target, each) in enumerate(zip(targets, series, strict=True)):
        bounds, *_ = _get_historical_forecasts_setup(
            series=each,
            series_idx=number,
            past_covariates=past_covariates and past_covariates[number],
            future_covariates=future_covariates and future_covariates[number],
            retrain=False,
            train_length=None,
            val_length=0,
            **setup,
        )
        first, last = map(each._time_index.searchsorted, bounds)
        origins.append(range(first, last + 1, setup["stride"]))
        name = f"{target.name} before its first window (see `start`)"
        starts.append(target._replace(name=name, values=target.values[:first]))
    check_values(starts)
    return origins


def to_windows(
    values: np.ndarray,
    series: TimeSeries,
    origins: range,
    last_points_only: bool,
    likelihood: Likelihood | None,
) -> TimeSeries | list[TimeSeries]:
    """Forecasts of (origins, steps, components, ...) as a series each, or as one of their last points."""
    horizon = values.shape[1]
    if last_points_only:
        times = onward_index(series, origins[0] + horizon - 1, len(origins), origins.step)
        template = to_series(values[0], onward_index(series, origins[0], horizon), series, likelihood)
        last = values[:, -1].reshape(len(origins), template.width, -1).astype(template.dtype)
        return template.with_times_and_values(times, last)
    times = onward_index(series, origins[0], origins[-1] - origins[0] + horizon)
    starts = range(0, len(times), origins.step)
    return [
        to_series(window, times[start : start + horizon], series, likelihood)
        for window, start in zip(values, starts, strict=False)
    ]


def last_points(windows: Sequence[TimeSeries], stride: int) -> TimeSeries:
    first = windows[0]
    times = onward_index(first, len(first) - 1, len(windows), stride)
    return first.with_times_and_values(times, np.stack([each.all_values(copy=False)[-1] for each in windows]))
