"""The windows of `historical_forecasts`, placed and returned as darts' own loop does."""

from typing import Any

import numpy as np
from darts import TimeSeries
from darts.utils.historical_forecasts.utils import _get_historical_forecasts_setup
from darts.utils.likelihood_models.base import Likelihood
from visionts_core.data.histories import check_columns

from .series import onward_index, to_series


def origins_of(series: TimeSeries, stride: int, **setup: Any) -> range:
    """The position of the first forecast step of each window."""
    bounds, *_ = _get_historical_forecasts_setup(
        series=series,
        stride=stride,
        past_covariates=None,
        future_covariates=None,
        retrain=False,
        train_length=None,
        val_length=0,
        **setup,
    )
    first, last = series._time_index.searchsorted(list(bounds))
    owner = f"Series {setup['series_idx']} before its first window (see `start`)"
    check_columns(series.values(copy=False)[:first], series.components, owner)
    return range(first, last + 1, stride)


def to_windows(
    values: np.ndarray,
    series: TimeSeries,
    origins: range,
    last_points_only: bool,
    likelihood: Likelihood | None,
) -> TimeSeries | list[TimeSeries]:
    """Forecasts of (origins, steps, components, draws) as a series each, or as one of their last points."""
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
