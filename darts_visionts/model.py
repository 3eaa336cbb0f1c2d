"""The darts model: TimeSeries and flags around the core."""

import functools
import inspect
import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self, TypeAlias

import numpy as np
from darts import TimeSeries
from darts.models.forecasting.forecasting_model import GlobalForecastingModel
from darts.utils.serialization import add_safe_globals
from darts.utils.ts_utils import series2seq
from visionts_core import Explanation, VisionTS
from visionts_core.backbone.checkpoint import DEFAULT_CHECKPOINT
from visionts_core.base.checks import MAX_HORIZON, check_count, check_levels, check_period
from visionts_core.base.state import VersionedState
from visionts_core.estimators import finetune_weights, model_from, to_seed
from visionts_core.pipeline.presets import gives_quantiles

from .backtest import origins_of, to_windows
from .series import QuantileLevels, by_series, check_series, core_inputs, onward_index, to_series

Series: TypeAlias = TimeSeries | Sequence[TimeSeries]

_DECILES = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
_FIRST_ORIGIN = 16
_HISTORICAL_FORECASTS = inspect.signature(GlobalForecastingModel.historical_forecasts)


class VisionTSModel(VersionedState, GlobalForecastingModel):
    """VisionTS, a foundation model that forecasts by inpainting an image of the series.

    Every component of every series is forecast by itself, and all in one batch. Covariates are refused.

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
    ) -> None:
        super().__init__()
        self.finetuned_weights: bytes | None = None
        self._seed, self._draws = to_seed(random_state), 0
        check_period("period", period)
        for name in ("input_chunk_length", "output_chunk_length", "min_history"):
            if self.model_params[name] is not None:
                check_count(name, self.model_params[name])
        # darts' safe `load` takes plain values only.
        core = self._core()
        self.model_params.update(model_path=core.model_path, device=core.device)
        if random_state is not None:
            self.model_params.update(random_state=self._seed)
        if quantiles is not None:
            if not gives_quantiles(preset):
                raise ValueError(f"preset={preset!r} gives point forecasts only. Use 'tuned' for quantiles.")
            levels = check_levels("quantiles", quantiles).tolist()
            if len(set(QuantileLevels(levels).parameter_names)) < len(levels):
                raise ValueError(
                    f"quantiles must differ within three decimals, which name them: {quantiles!r}."
                )
            self.model_params.update(quantiles=levels)

    def fit(
        self,
        series: Series,
        past_covariates: None = None,
        future_covariates: None = None,
        verbose: bool | None = None,
    ) -> Self:
        """Remember the series, and fine-tune on it if `finetune` is set.

        Parameters
        ----------
        series : TimeSeries or sequence of TimeSeries
        past_covariates, future_covariates : None
        verbose : bool, optional
            Overrides `progress`.

        Returns
        -------
        self
        """
        several, params = series2seq(series), self.model_params
        check_series(several, params["min_history"], past_covariates, future_covariates)
        if params["finetune"] is not None:
            histories, freqs = core_inputs(several, [[len(each)] for each in several])
            self.finetuned_weights = finetune_weights(
                self._core(verbose).with_weights(None),
                histories,
                params["finetune"],
                horizon=self.output_chunk_length,
                period=params["period"],
                freq=freqs,
                random_state=self._seed,
            )
        self.training_series = None  # darts would keep the last single series after a fit on several
        return super().fit(series)

    def predict(
        self,
        n: int,
        series: Series | None = None,
        past_covariates: None = None,
        future_covariates: None = None,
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
        past_covariates, future_covariates : None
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
        self._check_call(n, num_samples, predict_likelihood_parameters)
        series = self._given_or_fitted(series)
        several = series2seq(series)
        check_series(several, self.model_params["min_history"], past_covariates, future_covariates)
        likelihood = self.likelihood if predict_likelihood_parameters else None
        ends = [[len(each)] for each in several]
        values = self._forecast(several, ends, n, num_samples, likelihood, random_state, verbose)
        forecasts = [
            to_series(value[0], onward_index(each, len(each), n), each, likelihood)
            for each, value in zip(several, values, strict=True)
        ]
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
        series = self._given_or_fitted(series)
        histories, freqs = core_inputs([series], [[len(series)]])
        return self._core().periods(histories, self.model_params["period"], freqs).tolist()

    def explain(self, n: int, series: TimeSeries | None = None, component: str | int = 0) -> Explanation:
        """Show what the model sees and paints for one component.

        Parameters
        ----------
        n : int
            The horizon.
        series : TimeSeries, optional
            By default, the series that was fitted.
        component : str or int
            Its name or position.

        Returns
        -------
        visionts_core.Explanation
            Its ``plot()`` draws the images and the forecast.
        """
        series = self._given_or_fitted(series).univariate_component(component)
        check_series([series], self.model_params["min_history"])
        (history,), (freq,) = core_inputs([series], [[len(series)]])
        explanation = self._core().explain(history, n, self.model_params["period"], freq)
        shown = len(explanation.history)
        return replace(explanation, times=onward_index(series, len(series) - shown, shown + n))

    @functools.wraps(GlobalForecastingModel.historical_forecasts)
    def historical_forecasts(self, *args: Any, **kwargs: Any) -> Any:
        call = _HISTORICAL_FORECASTS.bind(self, *args, **kwargs)
        call.apply_defaults()
        options = {name: value for name, value in call.arguments.items() if name != "self"}
        options["data_transformers"] = (
            options["data_transformers"] or None
        )  # darts trips over gridsearch's {}
        model = self
        # Where retraining would change nothing, skipping it opens darts' batched path.
        trains = self.model_params["finetune"] is not None or options["sample_weight"] is not None
        trains = trains or any(
            options[name] for name in ("data_transformers", "train_length", "val_length", "fit_kwargs")
        )
        if options["retrain"] is True and options["enable_optimization"] and not trains:
            model, options["retrain"] = self.untrained_model(), False
            model._fit_called = True
        return GlobalForecastingModel.historical_forecasts(model, **options)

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
        past_covariates: None,
        future_covariates: None,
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
        self._check_call(forecast_horizon, num_samples, predict_likelihood_parameters)
        check_series(series, None, past_covariates, future_covariates)
        origins = [
            origins_of(each, model=self, series_idx=number, forecast_horizon=forecast_horizon, **setup)
            for number, each in enumerate(series)
        ]
        likelihood = self.likelihood if predict_likelihood_parameters else None
        shows = predict_kwargs.get("verbose", verbose or None)
        values = self._forecast(
            series, origins, forecast_horizon, num_samples, likelihood, random_state, shows
        )
        return [
            to_windows(*each, last_points_only, likelihood)
            for each in zip(values, series, origins, strict=True)
        ]

    def _forecast(
        self,
        series: Sequence[TimeSeries],
        origins: Sequence[Sequence[int]],
        n: int,
        num_samples: int,
        likelihood: QuantileLevels | None,
        random_state: int | None,
        verbose: bool | None,
    ) -> list[np.ndarray]:
        core, period = self._core(verbose), self.model_params["period"]
        histories, freqs = core_inputs(series, origins)
        if likelihood is not None:
            values = core.predict_quantiles(histories, n, likelihood.quantiles, period, freqs)
        elif num_samples > 1:
            values = core.predict_distribution(histories, n, period, freqs).sample(
                num_samples, self._rng(random_state)
            )
        else:
            values = core.predict(histories, n, period, freqs)[..., None]
        return by_series(values, series, origins)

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

    def _check_call(self, n: int, num_samples: int, predict_likelihood_parameters: bool) -> None:
        check_count("n", n, MAX_HORIZON)
        check_count("num_samples", num_samples)
        super().predict(
            n, num_samples=num_samples, predict_likelihood_parameters=predict_likelihood_parameters
        )

    def _given_or_fitted(self, series: Series | None) -> Any:
        if series is None and self.training_series is None:
            raise ValueError(
                "Input `series` must be provided: the model holds a series only after `fit` on a single one, "
                "and not once saved with `clean=True`."
            )
        return self.training_series if series is None else series

    @property
    def input_chunk_length(self) -> int | None:
        """The most history to use."""
        return self.model_params["input_chunk_length"]

    @property
    def output_chunk_length(self) -> int | None:
        """None unless given: any horizon is forecast in one pass."""
        return self.model_params["output_chunk_length"]

    @property
    def likelihood(self) -> QuantileLevels | None:
        """The quantile levels, or None for a point preset."""
        levels = self.model_params["quantiles"] or _DECILES
        return QuantileLevels(list(levels)) if self.supports_probabilistic_prediction else None

    @property
    def supports_probabilistic_prediction(self) -> bool:
        """True for the "tuned" preset."""
        return gives_quantiles(self.model_params["preset"])

    @property
    def supports_multivariate(self) -> bool:
        """True: each component is forecast by itself."""
        return True

    @property
    def supports_sample_weight(self) -> bool:
        """False."""
        return False

    @property
    def min_train_samples(self) -> int:
        """One: the model needs no training."""
        return 1

    @property
    def extreme_lags(self) -> tuple:
        """The least history before a backtest's first window, any horizon, and no covariates."""
        return -self._target_window_lengths[0], -1, None, None, None, None, 0

    @property
    def _target_window_lengths(self) -> tuple[int, int]:
        return self.model_params["min_history"] or _FIRST_ORIGIN, 0

    @property
    def _model_encoder_settings(self) -> tuple:
        return None, None, False, False, None, None

    @property
    def _requires_training(self) -> bool:
        return False


add_safe_globals([VisionTSModel])
