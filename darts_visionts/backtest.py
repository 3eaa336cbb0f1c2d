"""`historical_forecasts` as one batch, wherever that equals darts' own loop."""

import functools
import inspect
from collections.abc import Sequence
from typing import Any

import numpy as np
from darts import TimeSeries
from darts.dataprocessing.transformers import Scaler
from darts.models.forecasting.forecasting_model import GlobalForecastingModel
from darts.utils.historical_forecasts.utils import _convert_data_transformers
from darts.utils.ts_utils import series2seq
from darts.utils.utils import n_steps_between
from visionts_core.data.multivariate import forecast_each

from .calls import CallingModel
from .covariate_checks import one_for_each
from .covariates import KINDS, CovariateModel
from .windows import last_points, origins_of, to_windows

_HISTORICAL_FORECASTS = inspect.signature(GlobalForecastingModel.historical_forecasts)


class BacktestingModel(CallingModel):
    """darts' hooks for a batched backtest."""

    @functools.wraps(GlobalForecastingModel.historical_forecasts)
    def historical_forecasts(self, *args: Any, **kwargs: Any) -> Any:
        call = _HISTORICAL_FORECASTS.bind(self, *args, **kwargs)
        call.apply_defaults()
        return _backtest(self, {name: value for name, value in call.arguments.items() if name != "self"})

    def _check_optimizable_historical_forecasts(self, retrain: Any) -> bool:
        # Never for retrain=True: darts would then skip the data transformers, yet still invert them.
        return not retrain

    def _optimized_historical_forecasts(
        self,
        series: Sequence[TimeSeries],
        past_covariates: Sequence[TimeSeries] | None,
        future_covariates: Sequence[TimeSeries] | None,
        num_samples: int,
        forecast_horizon: int,
        last_points_only: bool,
        verbose: bool,
        predict_likelihood_parameters: bool,
        random_state: int | None,
        predict_kwargs: dict[str, Any],
        **setup: Any,
    ) -> list:
        """All windows of all series in one call to the core."""
        inspect.signature(self.predict).bind(forecast_horizon, **predict_kwargs)
        shows = predict_kwargs.get("verbose", verbose or None)
        method = self._method(
            forecast_horizon, num_samples, predict_likelihood_parameters, random_state, shows
        )
        targets = self._targets(forecast_horizon, series, past_covariates, future_covariates)
        origins = origins_of(
            targets,
            series,
            past_covariates,
            future_covariates,
            model=self,
            forecast_horizon=forecast_horizon,
            **setup,
        )
        values = forecast_each(
            method, [target._replace(origins=each) for target, each in zip(targets, origins, strict=True)]
        )
        likelihood = self.likelihood if predict_likelihood_parameters else None
        return [
            to_windows(*each, last_points_only, likelihood)
            for each in zip(values, series, origins, strict=True)
        ]


def _backtest(model: CovariateModel, options: dict[str, Any]) -> Any:
    """Run darts' `historical_forecasts` with these arguments, on its batched path wherever that is exact."""
    series = series2seq(options["series"])
    options["data_transformers"] = options["data_transformers"] or None  # darts trips over gridsearch's {}
    for kind in KINDS:
        covariates = options[kind]
        # Stored covariates limit the windows as given ones do, but must not be transformed again.
        if covariates is None and not options["retrain"] and kind not in (options["data_transformers"] or ()):
            covariates = model.stored_covariates(kind)
        if covariates := one_for_each(kind, covariates, series):
            options[kind] = list(map(_from_start_of, series, covariates, strict=True))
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
        return last_points(windows, options["stride"])
    return [last_points(each, options["stride"]) for each in windows]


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
