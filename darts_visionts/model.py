"""The darts model: parameters and darts' methods around the core."""

import os
from collections.abc import Sequence
from typing import Any, Self

from darts import TimeSeries
from darts.utils.serialization import add_safe_globals
from visionts_core import Explanation
from visionts_core.backbone.checkpoint import DEFAULT_CHECKPOINT
from visionts_core.base.checks import check_count, check_period
from visionts_core.base.state import VersionedState
from visionts_core.data.holidays import Holidays
from visionts_core.data.multivariate import forecast_each
from visionts_core.estimators import finetune_weights

from .backtest import BacktestingModel
from .capabilities import check_quantiles
from .series import Series, as_list, read_series, to_forecasts


class VisionTSModel(VersionedState, BacktestingModel):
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
        The levels that ``predict_likelihood_parameters`` gives; the deciles by default.
    preset : {"tuned", "small", "compact", "paper"}
        "tuned" and "small" are the most accurate, and give probabilistic forecasts. "small" is the faster.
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
        super().__init__(add_encoders, random_state)
        check_period("period", period)
        for name in ("input_chunk_length", "output_chunk_length", "min_history"):
            if self.model_params[name] is not None:
                check_count(name, self.model_params[name])
        # darts' safe `load` takes plain values only.
        core = self._core()
        self.model_params.update(
            model_path=core.model_path, device=core.device, holidays=core.holidays, bounds=core.bounds
        )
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
        several, params = as_list(series), self.model_params
        targets = read_series(several, params["min_history"])
        encoders, covariates = self._fit_covariates(several, past_covariates, future_covariates)
        if params["finetune"] is not None:
            self.finetuned_weights = finetune_weights(
                self._core(verbose).with_weights(None),
                self._with_tables(targets, covariates),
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
            Above 1, draws that many paths.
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
        several = as_list(series)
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
        if not isinstance(series := self._given_or_fitted(series), TimeSeries):
            raise TypeError(f"explain takes one TimeSeries, not {type(series).__name__}.")
        series = series.univariate_component(component)
        (target,) = self._targets(n, [series], past_covariates, future_covariates)
        tables = target.future_covariates, target.past_covariates
        return self._core().explain(target.variables()[0], n, self.model_params["period"], None, *tables)

    def save(self, path: Any = None, clean: bool = False, **pkl_kwargs: Any) -> None:
        """Save the model without the network's weights, for ``VisionTSModel.load``.

        Parameters
        ----------
        path, clean, **pkl_kwargs
            As for any darts model. The pickle protocol is 4 by default, since safe loading refuses 5.
        """
        super().save(path, clean, **{"protocol": 4} | pkl_kwargs)

    def _keywords(self) -> dict[str, Any]:
        return self.model_params

    def _given_or_fitted(self, series: Series | None) -> Any:
        if series is None and self.training_series is None:
            raise ValueError(
                "Input `series` must be provided: the model holds a series only after `fit` on a single one, "
                "and not once saved with `clean=True`."
            )
        return self.training_series if series is None else series


add_safe_globals([VisionTSModel])
