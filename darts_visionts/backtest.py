"""`historical_forecasts` as one batch, with its windows placed and returned as darts' own loop does."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from darts import TimeSeries
from darts.dataprocessing.transformers import Scaler
from darts.models.forecasting.forecasting_model import GlobalForecastingModel
from darts.utils.historical_forecasts.utils import _convert_data_transformers, _get_historical_forecasts_setup
from darts.utils.likelihood_models.base import Likelihood
from darts.utils.ts_utils import series2seq
from darts.utils.utils import n_steps_between
from visionts_core.data.multivariate import MultivariateSeries, check_values

from .covariates import KINDS, CovariateModel, OneForEach, one_for_each
from .series import onward_index, to_series


def backtest(model: CovariateModel, options: dict[str, Any]) -> Any:
    """Run darts' `historical_forecasts` with these arguments, on its batched path wherever that is exact."""
    series = series2seq(options["series"])
    options["data_transformers"] = options["data_transformers"] or None  # darts trips over gridsearch's {}
    for kind in KINDS:
        covariates = options[kind]
        # Stored covariates limit the windows as given ones do, but must not be transformed again.
        if covariates is None and not options["retrain"] and kind not in (options["data_transformers"] or ()):
            covariates = model.stored_covariates(kind)
        if covariates := one_for_each(kind, covariates, series):
            options[kind] = list(map(_from_start_of, series, covariates))
    if (
        options["retrain"] is True
        and options["enable_optimization"]
        and not _retraining_matters(model, options)
    ):
        model, options["retrain"] = model.untrained_model().fit(series, *map(options.get, KINDS)), False
    if not (options["last_points_only"] and _inverts_whole_windows(options["data_transformers"])):
        return GlobalForecastingModel.historical_forecasts(model, **options)
    windows = GlobalForecastingModel.historical_forecasts(model, **options | {"last_points_only": False})
    if isinstance(options["series"], TimeSeries):
        return _last_points(windows, options["stride"])
    return [_last_points(each, options["stride"]) for each in windows]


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


def _retraining_matters(model: CovariateModel, options: dict[str, Any]) -> bool:
    """Whether `fit` at each origin would do more than remember. Units, and so a Scaler, move no effect."""
    transformer = (model.add_encoders or {}).get("transformer")
    return (
        model.model_params["finetune"] is not None
        or not isinstance(transformer, Scaler | None)
        or options["sample_weight"] is not None
        or any(options[name] for name in ("data_transformers", "train_length", "val_length", "fit_kwargs"))
    )


def _from_start_of(series: TimeSeries, covariates: TimeSeries) -> TimeSeries:
    """Covariates that start late get gaps before them. darts would drop the target's early points instead."""
    if covariates.start_time() <= series.start_time():
        return covariates
    late = n_steps_between(covariates.start_time(), series.start_time(), series.freq)
    return covariates.prepend_values(np.full((late, covariates.width, 1), np.nan, covariates.dtype))


def _inverts_whole_windows(data_transformers: Any) -> bool:
    """A transformer such as Diff needs each forecast whole, and darts' batched path keeps the last point."""
    if not isinstance(data_transformers, dict):
        return False
    steps = _convert_data_transformers(data_transformers, copy=False).get("series", ())
    return any(getattr(step, "_uses_insample", False) for step in steps)


def _last_points(windows: Sequence[TimeSeries], stride: int) -> TimeSeries:
    first = windows[0]
    times = onward_index(first, len(first) - 1, len(windows), stride)
    return first.with_times_and_values(times, np.stack([each.all_values(copy=False)[-1] for each in windows]))
