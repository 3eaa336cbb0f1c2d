"""sktime's hooks for each kind of forecast, answered from the history that is held."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sktime.forecasting.base import ForecastingHorizon
from visionts_core import Distribution, VisionTS
from visionts_core.base.checks import check_levels, check_result_size
from visionts_core.estimators import model_from

from . import outputs
from .alignment import with_dates
from .covariates import CovariateTables, names_in
from .history import HistoryForecaster
from .horizons import forecast_index, steps_of
from .inputs import FRAMES, is_table
from .instances import grouped, time_codes
from .moving_cutoff import can_batch, cutoffs_of, instances_at_cutoffs, lay_out, windows_of
from .steps import forecast_steps
lazy from .distribution import VisionTSDistribution  # skpro is slow to import


def _with_warning(fallback: Callable[..., Any]) -> Callable[..., Any]:
    """sktime requires a point forecaster to answer as if it were certain, which must not pass unnoticed."""

    def hook(self: PredictingForecaster, **options: Any) -> Any:
        warnings.warn(
            f"preset={self.preset!r} gives point forecasts only, so this result has no spread. "
            "Use 'tuned' or 'small', or wrap the forecaster in ConformalIntervals.",
            stacklevel=3,
        )
        return fallback(self, **options)

    return hook


class PredictingForecaster(HistoryForecaster):
    """Points, quantiles, distributions and backtests, each from one call to the core."""

    sp: int | str
    preset: str
    finetune: dict[str, Any] | None
    random_state: int | np.random.RandomState | None
    finetuned_weights_: bytes | None

    _predict_quantiles_dummy = _with_warning(HistoryForecaster._predict_quantiles_dummy)
    _predict_interval_dummy = _with_warning(HistoryForecaster._predict_interval_dummy)
    _predict_var_dummy = _with_warning(HistoryForecaster._predict_var_dummy)
    _predict_proba_dummy = _with_warning(HistoryForecaster._predict_proba_dummy)

    def predict(self, fh: Any = None, X: Any = None) -> Any:
        """Forecast at a horizon: the median or the mean, as `point` says.

        Parameters
        ----------
        fh : int, list of int, pandas Index or ForecastingHorizon, optional
            The steps or stamps to forecast. By default, the horizon passed before.
        X : optional
            The covariates over the horizon, unless ``fit`` or ``update`` has had them.

        Returns
        -------
        The forecast, in the format of `y`.
        """
        self.check_is_fitted()
        mtype = self._y_metadata["mtype"]
        if mtype != "pd.Series" and mtype not in FRAMES:
            return super().predict(fh, X)
        # sktime would find the format of our own forecast by trying all its formats in turn.
        X, fh = self._check_X(X)[0], self._check_fh(fh)
        if mtype in FRAMES:
            return self._predict(fh, X)
        index, values = self._forecast(outputs.points(self._model(), self.sp), fh, X)
        return pd.Series(values[:, 0], index, name=self._converter_store_y.get("name"))

    def _predict(self, fh: ForecastingHorizon, X: pd.DataFrame | None) -> pd.DataFrame:
        index, values = self._forecast(outputs.points(self._model(), self.sp), fh, X)
        return pd.DataFrame(values, index, self._history.columns)

    def _predict_quantiles(
        self, fh: ForecastingHorizon, X: pd.DataFrame | None, alpha: list[float]
    ) -> pd.DataFrame:
        output = outputs.quantiles(self._model(), self.sp, check_levels("alpha", alpha))
        index, values = self._forecast(output, fh, X)
        return pd.DataFrame(
            values.reshape(len(index), -1), index, self._get_columns("predict_quantiles", alpha=alpha)
        )

    def _predict_proba(self, fh: ForecastingHorizon, X: pd.DataFrame | None, marginal: bool = True) -> Any:
        index, values = self._forecast(outputs.fields(self._model(), self.sp), fh, X)
        parameters = dict(zip(Distribution._fields, np.moveaxis(values, -1, 0), strict=True))
        columns = pd.Index(self._get_varnames())
        return VisionTSDistribution(
            index=index, columns=columns, random_state=self.random_state, **parameters
        )

    def _predict_var(self, fh: ForecastingHorizon, X: pd.DataFrame | None, cov: bool = False) -> pd.DataFrame:
        distribution = self._predict_proba(fh, X)
        return distribution.cov(fh.to_pandas()) if cov else distribution.var()

    def predict_residuals(self, y: Any = None, X: Any = None) -> Any:
        """Return y less its forecasts. Unlike sktime's default, this takes panels and any calendar.

        Parameters
        ----------
        y : optional
            By default, the history. Up to the cutoff, each point is forecast from those before it.
        X : optional
            As for ``predict``.

        Returns
        -------
        Series or DataFrame, with the index of `y`.
        """
        self.check_is_fitted()
        if y is None:
            as_series, name = self._y_metadata["mtype"] == "pd.Series", self._converter_store_y.get("name")
            y = self._history.iloc[:, 0].rename(name) if as_series else self._history
        if not is_table(y):
            return super().predict_residuals(y, X)
        y, (index, instances), columns = with_dates(y, "y"), self._instances(), self._history.columns
        fh = ForecastingHorizon(time_codes(y.index)[1], is_relative=False, freq=self.cutoff)
        steps = steps_of(fh, self.cutoff, instances)
        labels = forecast_index(index, instances, steps)
        # No instance is forecast past its last row in y, where it may have no covariates.
        last = steps.max(1, where=labels.isin(y.index).reshape(steps.shape), initial=steps.min())
        covariates = self._tables(self._at_horizon(self._check_X(X)[0], labels))
        output, steps = outputs.points(self._model(), self.sp), np.minimum(steps, last[:, None])
        values = forecast_steps(output, instances, columns.tolist(), steps, covariates)
        forecasts = pd.DataFrame(values, labels, columns).reindex(y.index)
        return y.sub(forecasts.to_numpy()[:, 0], axis=0) if len(columns) == 1 else y - forecasts[y.columns]

    def _predict_moving_cutoff(
        self,
        y: pd.DataFrame,
        cv: Any,
        X: pd.DataFrame | None = None,
        update_params: bool = True,
        reset_forecaster: bool = True,
    ) -> pd.DataFrame | pd.Series:
        """Serve all the cutoffs of `update_predict` with one call to the core."""
        fh, windows = cv.get_fh(), windows_of(cv, y.index)
        as_series, name = self._y_metadata["mtype"] == "pd.Series", self._converter_store_y.get("name")
        if (update_params and self.finetune is not None) or not can_batch(fh, windows):
            # sktime's splitters take rows of other instances unless each one's lie together.
            given = y.iloc[:, 0].rename(name) if as_series else grouped(y)
            return super()._predict_moving_cutoff(given, cv, X, update_params, reset_forecaster)
        cutoffs = cutoffs_of(y, windows)
        index, instances, numbers = instances_at_cutoffs(self._history, y, windows, cutoffs, self._freq)
        covariates = CovariateTables(self._with_covariates(X, y), X, names_in(self.past_columns))
        steps, output = steps_of(fh, self.cutoff, instances), outputs.points(self._model(), self.sp)
        values = forecast_steps(output, instances, y.columns.tolist(), steps, covariates)
        rows = pd.DataFrame(values, forecast_index(index, instances, steps), y.columns)
        table = lay_out(rows, np.repeat(numbers, len(fh)), cutoffs)
        if not reset_forecaster:
            self._update_y_X(y.iloc[np.unique(np.concatenate(windows))], X)
            self._update_y_X(y.iloc[windows[-1]])
            self._check_fh(fh)
        if not as_series:
            return table
        return table.droplevel(1, axis=1) if table.columns.nlevels > 1 else table.iloc[:, 0].rename(name)

    def _model(self) -> VisionTS:
        return self._model_with(self.finetuned_weights_)

    def _model_with(self, weights: bytes | None) -> VisionTS:
        return model_from(vars(self), self.get_config().get("model_directory", ""), weights)

    def _tables(self, X: pd.DataFrame | None) -> CovariateTables:
        return CovariateTables(self._covariates, X, names_in(self.past_columns))

    def _forecast(
        self, output: outputs.Output, fh: ForecastingHorizon, X: Any
    ) -> tuple[pd.Index, np.ndarray]:
        """The index of the forecast, and its values as (rows, variables, ...)."""
        (index, instances), columns = self._instances(), self._history.columns.tolist()
        check_result_size((len(instances) * len(columns), len(fh), *output.cell))
        steps = steps_of(fh, self.cutoff, instances)
        labels = forecast_index(index, instances, steps)
        covariates = self._tables(self._at_horizon(X, labels))
        return labels, forecast_steps(output, instances, columns, steps, covariates)
