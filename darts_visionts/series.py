"""From darts' TimeSeries to the core's series, and back."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd
from darts import TimeSeries
from darts.utils.likelihood_models.base import Likelihood, likelihood_component_names
from darts.utils.timeseries_generation import _build_forecast_series
from darts.utils.utils import generate_index
from visionts_core.data.multivariate import MultivariateSeries, check_values

type Series = TimeSeries | Sequence[TimeSeries]


def read_series(series: Sequence[TimeSeries], shortest: int | None = None) -> list[MultivariateSeries]:
    """Views of the series, each to be forecast from its end. Refuses what the model cannot use."""
    if not len(series):
        raise ValueError("series is empty.")
    targets = []
    for number, each in enumerate(series):
        values = values_of(each, name := f"Series {number}")
        if shortest and len(values) < shortest:
            raise ValueError(f"{name} has {len(values)} points, fewer than min_history={shortest}.")
        targets.append(MultivariateSeries(name, values, each.components, each._time_index, 0, [len(values)]))
    check_values(targets)
    return targets


def as_list(series: Series, name: str = "series") -> list[TimeSeries]:
    """One series or several as a list."""
    if isinstance(series, pd.Series | pd.DataFrame | np.ndarray):
        raise TypeError(
            f"{name} must be a darts TimeSeries or a list of them, not {type(series).__name__}. "
            "Convert it, as with TimeSeries.from_dataframe."
        )
    return [series] if isinstance(series, TimeSeries) else list(series)


def values_of(series: TimeSeries, name: str) -> np.ndarray:
    """A view of (time, components)."""
    if not isinstance(series, TimeSeries):
        raise TypeError(f"{name} must be a darts TimeSeries, not {type(series).__name__}.")
    values = series.all_values(copy=False)
    if values.shape[2] > 1:
        raise ValueError(f"{name} is stochastic. Reduce it to one sample first, as with median().")
    if not len(values):
        raise ValueError(f"{name} is empty.")
    return values[:, :, 0]


def to_forecasts(
    values: Sequence[np.ndarray], series: Sequence[TimeSeries], likelihood: Likelihood | None
) -> list[TimeSeries]:
    """The forecast after each series, from values of (1, steps, components, ...)."""
    forecasts, indices = [], {}
    for (forecast,), each in zip(values, series, strict=True):
        # An index is slow to build, and series that end together can share one.
        end = each.end_time(), each.freq, each._time_index.name, each._time_index.dtype
        if end not in indices:
            indices[end] = onward_index(each, len(each), len(forecast))
        forecasts.append(to_series(forecast, indices[end], each, likelihood))
    return forecasts


def onward_index(series: TimeSeries, start: int, length: int, stride: int = 1) -> pd.Index:
    """The time index from a position in the series, or past its end."""
    index = series._time_index
    known = min(start, len(series) - 1)
    first = index[known] + (start - known) * series.freq if start > known else index[known]
    return generate_index(start=first, length=length, freq=series.freq * stride, name=index.name)


def to_series(
    values: np.ndarray, times: pd.Index, like: TimeSeries, likelihood: Likelihood | None
) -> TimeSeries:
    """A forecast of (steps, components, ...). With a likelihood, the last axis holds its quantiles."""
    if likelihood is None:
        return _build_forecast_series(np.ascontiguousarray(values), like, time_index=times)
    return _build_forecast_series(
        values.reshape(len(values), -1, 1),
        like,
        custom_columns=_quantile_components(tuple(like.components), tuple(likelihood.parameter_names)),
        with_static_covs=False,
        with_hierarchy=False,
        time_index=times,
    )


@lru_cache(maxsize=16)
def _quantile_components(components: tuple[str, ...], levels: tuple[str, ...]) -> pd.Index:
    """Building this index takes longer than the rest of a TimeSeries, and most forecasts can share one."""
    return pd.Index(likelihood_component_names(components, levels))
