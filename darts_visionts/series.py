"""From darts' TimeSeries to the core's arrays, and back."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from darts import TimeSeries
from darts.utils.likelihood_models.base import Likelihood, LikelihoodType, quantile_names
from darts.utils.timeseries_generation import _build_forecast_series
from darts.utils.utils import generate_index
from visionts_core.data.histories import check_columns


class QuantileLevels(Likelihood):
    """Tells darts which quantiles `predict_likelihood_parameters` gives."""

    def __init__(self, quantiles: list[float]) -> None:
        super().__init__(LikelihoodType.Quantile, quantile_names(quantiles))
        self.quantiles = quantiles


def check_series(series: Sequence[TimeSeries], shortest: int | None, *covariates: object) -> None:
    """Refuse what the model cannot use."""
    if any(each is not None for each in covariates):
        raise ValueError("VisionTSModel does not support past_covariates or future_covariates.")
    if not len(series):
        raise ValueError("series is empty.")
    for number, each in enumerate(series):
        if each.is_stochastic:
            raise ValueError(
                f"Series {number} is stochastic. Reduce it to one sample first, as with median()."
            )
        if not len(each):
            raise ValueError(f"Series {number} is empty.")
        if shortest and len(each) < shortest:
            raise ValueError(f"Series {number} has {len(each)} points, fewer than min_history={shortest}.")
        check_columns(each.values(copy=False), each.components, f"Series {number}")


def core_inputs(
    series: Sequence[TimeSeries], origins: Sequence[Sequence[int]]
) -> tuple[list[np.ndarray], list[Any]]:
    """A view of each component before each origin, and its frequency."""
    histories, freqs = [], []
    for each, stops in zip(series, origins, strict=True):
        columns = each.values(copy=False).T
        histories += [column[:stop] for stop in stops for column in columns]
        freqs += [each.freq if each.has_datetime_index else None] * (len(stops) * len(columns))
    return histories, freqs


def by_series(
    values: np.ndarray, series: Sequence[TimeSeries], origins: Sequence[Sequence[int]]
) -> list[np.ndarray]:
    """Regroup the core's (histories, steps, draws) as (origins, steps, components, draws) for each series."""
    sizes = [len(stops) * each.width for each, stops in zip(series, origins, strict=True)]
    parts = np.split(values, np.cumsum(sizes)[:-1])
    return [
        part.reshape(-1, each.width, *part.shape[1:]).swapaxes(1, 2)
        for each, part in zip(series, parts, strict=True)
    ]


def onward_index(series: TimeSeries, start: int, length: int, stride: int = 1) -> pd.Index:
    """The time index from a position in the series, or past its end."""
    index = series._time_index
    known = min(start, len(series) - 1)
    first = index[known] + (start - known) * series.freq if start > known else index[known]
    return generate_index(start=first, length=length, freq=series.freq * stride, name=index.name)


def to_series(
    values: np.ndarray, times: pd.Index, like: TimeSeries, likelihood: Likelihood | None
) -> TimeSeries:
    """A forecast of (steps, components, draws). With a likelihood, the draws are its quantiles."""
    if likelihood is None:
        return _build_forecast_series(np.ascontiguousarray(values), like, time_index=times)
    return _build_forecast_series(
        values.reshape(len(values), -1, 1),
        like,
        custom_columns=likelihood.component_names(like),
        with_static_covs=False,
        with_hierarchy=False,
        time_index=times,
    )
