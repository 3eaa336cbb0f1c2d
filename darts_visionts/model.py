"""The darts model: parameters and darts' methods around the core."""

import functools
import inspect
import os
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
from darts import TimeSeries
from darts.models.forecasting.forecasting_model import GlobalForecastingModel
from darts.utils.serialization import add_safe_globals
from darts.utils.ts_utils import series2seq
from visionts_core import Explanation, VisionTS
from visionts_core.backbone.checkpoint import DEFAULT_CHECKPOINT
from visionts_core.base.checks import MAX_HORIZON, check_count, check_period
from visionts_core.base.state import VersionedState
from visionts_core.data.holidays import Holidays
from visionts_core.data.multivariate import MultivariateSeries, forecast_each
from visionts_core.estimators import finetune_weights, model_from, to_seed

from .backtest import backtest, origins_of, to_windows
from .capabilities import check_quantiles
from .covariates import CovariateModel
from .series import Series, read_series, to_forecasts

_HISTORICAL_FORECASTS = inspect.signature(GlobalForecastingModel.historical_forecasts)


class VisionTSModel(VersionedState, CovariateModel):
    """VisionTS, a foundation model that forecasts by inpainting an image of the series.

    Every component of every series is forecast by itself, and all in one batch.
    The effects of covariates are learnt from each history at the time of the forecast.

    Parameters
    ----------
    period : "auto" or int
        The seasonal period, 1 for none. "auto" finds one for each component.
    input_chunk_length : int, optional
        The most history to use. By default it follows from the period and the horizon.
    output_chunk_length : int, optional
        Any horizon is forecast in one pass. Set this only where darts asks for it; darts then refuses
        likelihood parameters for longer horizons. It is also the default horizon of fine-tuning.
    min_history : int, optional
        Refuse shorter series, and start backtests after this many points. By default any length is
        accepted, and backtests start after 16 points.
    quantiles : list of float, optional
        The levels that ``predict_likelihood_parameters`` gives; the deciles by default. "tuned" only.
    preset : {"tuned", "compact", "paper"}
        "tuned" is the most accurate, and the only one with probabilistic forecasts.
    norm_const, align_const, interpolation, nonnegative
        As for `visionts_core.VisionTS`.
    model_path, revision, device, dtype, batch_size, progress
        As for `visionts_core.VisionTS`.
    finetune : dict, optional
        Fine-tune in ``fit``, with these keywords of `visionts_core.VisionTS.finetune`; ``{}`` for its
        defaults.
    random_state : int, optional
        Seeds samples and fine-tuning.
    holidays, point, bounds
        As for `visionts_core.VisionTS`.
    add_encoders : dict, optional
        Covariates that darts derives from the time index, as for any darts model.
    categorical_past_covariates, categorical_future_covariates : str or list of str, optional
        The components whose numbers are codes of categories.

    Attributes
    ----------
    finetuned_weights : bytes or None
        The tensors that ``fit`` changed.

    Examples
    --------
    >>> from darts.utils.timeseries_generation import sine_timeseries
    >>> series = sine_timeseries(value_frequency=1 / 7, length=70, freq="D")
    >>> model = VisionTSModel().fit(series)
    >>> model.periods()
    [7]
    """

    def __init__(
        self,
        period: int | str = "auto",
        input_chunk_length: int | None = None,
        output_chunk_length: int | None = None,
        min_history: int | None = None,
        quantiles: Sequence[float] | None = None,
        preset: str = "tuned",
        norm_const: float | None = None,
        align_const: float | None = None,
        interpolation: str = "bilinear",
        model_path: str | os.PathLike[str] = DEFAULT_CHECKPOINT,
        revision: str | None = None,
        device: str = "auto",
        dtype: str = "auto",
        batch_size: int | None = None,
        nonnegative: bool | str = "auto",
        progress: bool | str = "auto",
        finetune: dict[str, Any] | None = None,
        random_state: int | None = None,
        holidays: Holidays = None,
        point: str = "median",
        bounds: tuple[float | None, float | None] | None = None,
        add_encoders: dict[str, Any] | None = None,
        categorical_past_covariates: str | Sequence[str] | None = None,
        categorical_future_covariates: str | Sequence[str] | None = None,
    ) -> None:
        super().__init__(add_encoders)
        self.finetuned_weights: bytes | None = None
        self._seed, self._draws = to_seed(random_state), 0
        check_period("period", period)
        for name in ("input_chunk_length", "output_chunk_length", "min_history"):
            if self.model_params[name] is not None:
                check_count(name, self.model_params[name])
        # darts' safe `load` takes plain values only.
        core = self._core()
        self.model_params.update(model_path=core.model_path, device=core.device, holidays=core.holidays)
        if random_state is not None:
            self.model_params.update(random_state=self._seed)
        if quantiles is not None:
            self.model_params.update(quantiles=check_quantiles(quantiles, preset))

    def fit(
        self,
        series: Series,
        past_covariates: Series | None = None,
        future_covariates: Series | None = None,
        verbose: bool | None = None,
    ) -> Self:
        """Remember the series and their covariates, and fine-tune on them if `finetune` is set.

        Parameters
        ----------
        series : TimeSeries or sequence of TimeSeries
        past_covariates, future_covariates : TimeSeries or sequence of TimeSeries, optional
            One for each series, or one that all share.
        verbose : bool, optional
            Overrides `progress`.

        Returns
        -------
        self
        """
        several, params = series2seq(series), self.model_params
        targets = read_series(several, params["min_history"])
        encoders, targets = self._fit_covariates(targets, several, past_covariates, future_covariates)
        if params["finetune"] is not None:
            self.finetuned_weights = finetune_weights(
                self._core(verbose).with_weights(None),
                targets,
                params["finetune"],
                horizon=self.output_chunk_length,
                period=params["period"],
                random_state=self._seed,
            )
        self._remember(series, past_covariates, future_covariates, encoders)
        return self

    def predict(
        self,
        n: int,
        series: Series | None = None,
        past_covariates: Series | None = None,
        future_covariates: Series | None = None,
        num_samples: int = 1,
        verbose: bool | None = None,
        predict_likelihood_parameters: bool = False,
        show_warnings: bool = True,
        random_state: int | None = None,
    ) -> Series:
        """Forecast `n` steps: the point forecast, samples, or quantiles.

        Parameters
        ----------
        n : int
            The horizon.
        series : TimeSeries or sequence of TimeSeries, optional
            By default, the single series that was fitted.
        past_covariates, future_covariates : TimeSeries or sequence of TimeSeries, optional
            Both cover the history, and the future ones the horizon too. By default, those that were fitted
            with a single series.
        num_samples : int
            Above 1, draws that many samples, independently for each step.
        verbose : bool, optional
            Overrides `progress`.
        predict_likelihood_parameters : bool
            Gives `quantiles` as components.
        show_warnings : bool
            Unused; darts passes it.
        random_state : int, optional
            Seeds the samples of this call alone.

        Returns
        -------
        TimeSeries or list of TimeSeries
        """
        method = self._method(n, num_samples, predict_likelihood_parameters, random_state, verbose)
        series = self._given_or_fitted(series)
        several = series2seq(series)
        values = forecast_each(method, self._targets(n, several, past_covariates, future_covariates))
        forecasts = to_forecasts(values, several, self.likelihood if predict_likelihood_parameters else None)
        return forecasts[0] if isinstance(series, TimeSeries) else forecasts

    def periods(self, series: TimeSeries | None = None) -> list[int]:
        """Tell which period each component is forecast with.

        Parameters
        ----------
        series : TimeSeries, optional
            By default, the series that was fitted.

        Returns
        -------
        list of int
        """
        (target,) = read_series([self._given_or_fitted(series)])
        return self._core().periods(target.variables(), self.model_params["period"]).tolist()

    def explain(
        self,
        n: int,
        series: TimeSeries | None = None,
        component: str | int = 0,
        past_covariates: TimeSeries | None = None,
        future_covariates: TimeSeries | None = None,
    ) -> Explanation:
        """Show what the model sees and paints for one component.

        Parameters
        ----------
        n : int
            The horizon.
        series : TimeSeries, optional
            By default, the series that was fitted.
        component : str or int
            Its name or position.
        past_covariates, future_covariates : TimeSeries, optional
            As for `predict`.

        Returns
        -------
        visionts_core.Explanation
            Its ``plot()`` draws the images and the forecast.
        """
        series = self._given_or_fitted(series).univariate_component(component)
        (target,) = self._targets(n, [series], past_covariates, future_covariates)
        tables = target.future_covariates, target.past_covariates
        return self._core().explain(target.variables()[0], n, self.model_params["period"], None, *tables)

    @functools.wraps(GlobalForecastingModel.historical_forecasts)
    def historical_forecasts(self, *args: Any, **kwargs: Any) -> Any:
        call = _HISTORICAL_FORECASTS.bind(self, *args, **kwargs)
        call.apply_defaults()
        return backtest(self, {name: value for name, value in call.arguments.items() if name != "self"})

    def save(self, path: Any = None, clean: bool = False, **pkl_kwargs: Any) -> None:
        """Save the model without the network's weights, for ``VisionTSModel.load``.

        Parameters
        ----------
        path, clean, **pkl_kwargs
            As for any darts model. The pickle protocol is 4 by default, since safe loading refuses 5.
        """
        super().save(path, clean, **{"protocol": 4} | pkl_kwargs)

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

    def _targets(
        self, n: int, series: Sequence[TimeSeries], past: Series | None, future: Series | None
    ) -> list[MultivariateSeries]:
        targets = read_series(series, self.model_params["min_history"])
        return self._with_covariates(n, targets, series, past, future)

    def _method(
        self, n: int, num_samples: int, quantiles: bool, random_state: int | None, verbose: bool | None
    ) -> Callable[..., np.ndarray]:
        """The core's method for a call, once darts has checked the call."""
        n, num_samples = check_count("n", n, MAX_HORIZON), check_count("num_samples", num_samples)
        self._check_call(n, num_samples, quantiles)
        core, options = self._core(verbose), {"horizon": n, "period": self.model_params["period"]}
        if quantiles and self.likelihood:
            return functools.partial(core.predict_quantiles, levels=self.likelihood.quantiles, **options)
        if num_samples > 1:
            return lambda *a, **k: core.predict_distribution(*a, **k, **options).sample(
                num_samples, self._rng(random_state)
            )
        return functools.partial(core.predict, **options)

    def _keywords(self) -> dict[str, Any]:
        return self.model_params

    def _rng(self, random_state: int | None) -> np.random.Generator:
        """The model's own stream moves on only in calls without a seed."""
        if random_state is not None:
            return np.random.default_rng(to_seed(random_state))
        self._draws += 1
        return np.random.default_rng([self._seed, self._draws])

    def _core(self, verbose: bool | None = None) -> VisionTS:
        params = self.model_params | {"context_length": self.input_chunk_length}
        return model_from(
            params if verbose is None else params | {"progress": verbose}, self.finetuned_weights
        )

    def _check_call(self, n: int, num_samples: int, quantiles: bool) -> None:
        # darts' global `predict` would also ask for covariates, which may yet come from `fit`.
        super(GlobalForecastingModel, self).predict(n, num_samples)
        if quantiles:
            self._sanity_check_predict_likelihood_parameters(n, self.output_chunk_length, num_samples)

    def _given_or_fitted(self, series: Series | None) -> Any:
        if series is None and self.training_series is None:
            raise ValueError(
                "Input `series` must be provided: the model holds a series only after `fit` on a single one, "
                "and not once saved with `clean=True`."
            )
        return self.training_series if series is None else series


add_safe_globals([VisionTSModel])
