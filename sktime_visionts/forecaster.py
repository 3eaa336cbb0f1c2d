"""The sktime forecaster: indices and tags around the core."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sktime.forecasting.base import BaseForecaster, ForecastingHorizon
from visionts_core import TINY_CHECKPOINT, Distribution, Explanation, VisionTS
from visionts_core.backbone.checkpoint import DEFAULT_CHECKPOINT
from visionts_core.base.checks import check_levels, check_period
from visionts_core.base.state import VersionedState
from visionts_core.data.histories import check_columns
from visionts_core.data.time_axis import stamps_at
from visionts_core.estimators import finetune_weights, model_from
from visionts_core.pipeline.presets import gives_quantiles

from .arrays import columns_of, forecast_steps, frequencies_of
from .instances import Instance, frequency_of, future_index, merge, split, steps_of, times_of
from .moving_cutoff import cutoffs_of, instances_at_cutoffs, lay_out

_FRAMES = ["pd.DataFrame", "pd-multiindex", "pd_multiindex_hier"]


class VisionTSForecaster(VersionedState, BaseForecaster):
    """VisionTS, a foundation model that forecasts by inpainting an image of the series.

    Every variable of every instance is forecast by itself, from its own end, and all in one batch.
    ``X`` is ignored.

    Parameters
    ----------
    sp : "auto" or int
        The seasonal period, 1 for none. "auto" finds one for each series.
    context_length : int, optional
        The most history to use. By default it follows from the period and the horizon.
    preset : {"tuned", "compact", "paper"}
        "tuned" is the most accurate, and the only one with probabilistic forecasts.
    norm_const, align_const, interpolation, nonnegative
        As for `visionts_core.VisionTS`.
    model_path, revision, device, dtype, batch_size, progress
        As for `visionts_core.VisionTS`.
    finetune : dict, optional
        Fine-tune in ``fit``, with these keywords of `visionts_core.VisionTS.finetune`; ``{}`` for its
        defaults. ``pretrain`` uses them too, and fine-tunes even if this is None.
    random_state : int or RandomState, optional
        Seeds fine-tuning. Nothing else is random.

    Attributes
    ----------
    sp_ : int or pandas.DataFrame
        The period in use; for several series, a frame of instances by variables.
    pretrained_weights_, finetuned_weights_ : bytes or None
        The changed tensors after ``pretrain``, and after ``fit``.

    Examples
    --------
    >>> from sktime.datasets import load_airline
    >>> from sktime_visionts import VisionTSForecaster
    >>> forecaster = VisionTSForecaster().fit(load_airline())
    >>> forecaster.sp_
    12
    >>> y_pred = forecaster.predict(fh=[1, 2, 3])  # doctest: +SKIP
    """

    _freq: pd.offsets.BaseOffset | None
    finetuned_weights_: bytes | None

    _tags: ClassVar = {
        "authors": "VisionTS forecaster developers",
        "maintainers": "VisionTS forecaster developers",
        "category": ["deep_learning", "foundation_model"],
        "y_inner_mtype": _FRAMES,
        "X_inner_mtype": _FRAMES,  # X is ignored, yet any other kind would start a loop over instances
        "requires-fh-in-fit": False,
        "capability:multivariate": True,
        "capability:exogenous": False,
        "capability:missing_values": True,
        "capability:insample": False,
        "capability:pred_int": True,
        "capability:pred_int:insample": False,
        "capability:update": True,
        "capability:pretrain": True,
        "capability:random_state": True,
        "property:randomness": "deterministic",
    }

    def __init__(
        self,
        sp: int | str = "auto",
        context_length: int | None = None,
        preset: str = "tuned",
        norm_const: float | None = None,
        align_const: float | None = None,
        interpolation: str = "bilinear",
        model_path: str = DEFAULT_CHECKPOINT,
        revision: str | None = None,
        device: str = "auto",
        dtype: str = "auto",
        batch_size: int | None = None,
        nonnegative: bool | str = "auto",
        progress: bool | str = "auto",
        finetune: dict[str, Any] | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.sp, self.context_length, self.preset = sp, context_length, preset
        self.norm_const, self.align_const, self.interpolation = norm_const, align_const, interpolation
        self.model_path, self.revision = model_path, revision
        self.device, self.dtype, self.batch_size = device, dtype, batch_size
        self.nonnegative, self.progress = nonnegative, progress
        self.finetune, self.random_state = finetune, random_state
        super().__init__()

    def __dynamic_tags__(self) -> None:
        self.set_tags(**{"capability:pred_int": gives_quantiles(self.preset)})
        if self.finetune is not None:
            self.set_tags(**{"property:randomness": "derandomized"})

    def set_params(self, **params: Any) -> Self:
        """Set parameters. Unlike sktime's default this keeps pretraining, which a grid search relies on.

        Parameters
        ----------
        **params
            New values, by name.

        Returns
        -------
        self
        """
        return self._set_params_at("pretrained", params)

    @property
    def sp_(self) -> int | pd.DataFrame:
        """The period in use for each series."""
        self.check_is_fitted()
        index, instances = self._instances()
        periods = self._model().periods(columns_of(instances), self.sp, frequencies_of(instances))
        if len(periods) == 1:
            return int(periods[0])
        keys = index[[instance.row for instance in instances]].droplevel(-1) if index.nlevels > 1 else None
        return pd.DataFrame(periods.reshape(len(instances), -1), keys, self._history.columns)

    def explain(self, fh: Any = None, instance: Hashable = None, column: Hashable = None) -> Explanation:
        """Show what the model sees and paints for one fitted series.

        Parameters
        ----------
        fh : forecasting horizon, optional
            The forecast runs to its last step. By default, the one passed before.
        instance, column : label, optional
            The instance of a panel (a tuple in a hierarchy) and the variable. By default, the first.

        Returns
        -------
        visionts_core.Explanation
            Its ``plot()`` draws the images and the forecast.
        """
        self.check_is_fitted()
        fh, (_, instances) = self._check_fh(fh), self._instances()
        if instance is not None:
            instances = [each for each in instances if each.key in (instance, (instance,))]
            if not instances:
                raise KeyError(f"The fitted y has no instance {instance!r}.")
        chosen = instances[0]
        values = chosen.values[:, 0 if column is None else self._history.columns.get_loc(column)]
        horizon = steps_of(fh, self.cutoff, [chosen]).max()
        explanation = self._model().explain(values, horizon, self.sp, chosen.freq)
        positions = chosen.end + 1 + np.arange(-len(explanation.history), horizon)
        return replace(explanation, times=stamps_at(chosen.axis, positions))

    def _fit(self, y: pd.DataFrame, X: pd.DataFrame | None, fh: ForecastingHorizon | None) -> Self:
        # All of it is kept, since an update may move the cutoff back.
        self._history, self.finetuned_weights_ = y.copy(), None
        self._learn(self._checked_instances(self._history, self._freq), fh)
        return self

    def _update(self, y: pd.DataFrame, X: pd.DataFrame | None = None, update_params: bool = True) -> Self:
        # `_set_cutoff_from_y` has merged y into the history.
        if update_params and self.finetune is not None:
            self._learn(self._instances()[1], self._fh)
        return self

    def _pretrain(
        self, y: pd.DataFrame, X: pd.DataFrame | None = None, fh: ForecastingHorizon | None = None
    ) -> Self:
        horizon = fh.to_numpy().max() if fh is not None and fh.is_relative else None
        instances = self._checked_instances(y, frequency_of(y))
        self.pretrained_weights_ = self._finetune(
            instances, horizon, {} if self.finetune is None else self.finetune
        )
        return self

    def _pretrain_update(
        self, y: pd.DataFrame, X: pd.DataFrame | None = None, fh: ForecastingHorizon | None = None
    ) -> Self:
        return self._pretrain(y, X, fh)

    def _predict(self, fh: ForecastingHorizon, X: pd.DataFrame | None) -> pd.DataFrame:
        index, values = self._forecast(self._model().predict, fh, *self._instances())
        return pd.DataFrame(values, index, self._history.columns)

    def _predict_quantiles(
        self, fh: ForecastingHorizon, X: pd.DataFrame | None, alpha: list[float]
    ) -> pd.DataFrame:
        index, values = self._forecast(
            self._model().predict_quantiles, fh, *self._instances(), levels=check_levels("alpha", alpha)
        )
        return pd.DataFrame(
            values.reshape(len(index), -1), index, self._get_columns("predict_quantiles", alpha=alpha)
        )

    def _predict_proba(self, fh: ForecastingHorizon, X: pd.DataFrame | None, marginal: bool = True) -> Any:
        from .distribution import VisionTSDistribution  # skpro is slow to import

        def fields(**inputs: Any) -> np.ndarray:
            return np.stack(self._model().predict_distribution(**inputs), -1)

        index, values = self._forecast(fields, fh, *self._instances())
        parameters = dict(zip(Distribution._fields, np.moveaxis(values, -1, 0), strict=True))
        return VisionTSDistribution(index=index, columns=pd.Index(self._get_varnames()), **parameters)

    def _predict_moving_cutoff(
        self,
        y: pd.DataFrame,
        cv: Any,
        X: pd.DataFrame | None = None,
        update_params: bool = True,
        reset_forecaster: bool = True,
    ) -> pd.DataFrame | pd.Series:
        """Serve all the cutoffs of `update_predict` with one call to the core."""
        fh, windows = cv.get_fh(), [window for window, _ in cv.split(y)]
        refits = update_params and self.finetune is not None
        counts_steps = fh.is_relative and fh.to_numpy().dtype.kind == "i" and fh.to_numpy().min() > 0
        if refits or not counts_steps or min(map(len, windows), default=0) == 0:
            return super()._predict_moving_cutoff(y, cv, X, update_params, reset_forecaster)
        cutoffs = cutoffs_of(y, windows)
        index, instances, numbers = instances_at_cutoffs(self._history, y, windows, cutoffs, self._freq)
        index, values = self._forecast(self._model().predict, fh, index, instances)
        forecasts = pd.DataFrame(values, index, y.columns)

        as_series = self._y_metadata["mtype"] == "pd.Series"
        name = self._converter_store_y.get("name")
        if not reset_forecaster:
            self._update_y_X(y.iloc[np.unique(np.concatenate(windows))])
            self._update_y_X(y.iloc[windows[-1]])
            self._check_fh(fh)
        if len(forecasts) == len(cutoffs):
            return forecasts.iloc[:, 0].rename(name).sort_index() if as_series else forecasts.sort_index()
        table = lay_out(forecasts, np.repeat(numbers, len(fh)), cutoffs)
        return table.droplevel(1, axis=1) if as_series else table

    def _check_X_y(self, X: Any = None, y: Any = None, **options: Any) -> tuple:
        """An array has no stamps, so in an update it continues from the cutoff instead of from zero."""
        X_inner, y_inner, *schemas = super()._check_X_y(X=X, y=y, **options)
        if isinstance(y, np.ndarray) and self.is_fitted and self.cutoff.dtype.kind == "i":
            y_inner = y_inner.rename(
                index=lambda step: step + self.cutoff[0] + 1, level=y_inner.index.nlevels - 1
            )
        return X_inner, y_inner, *schemas

    def _set_cutoff_from_y(self, y: pd.DataFrame) -> None:
        """Keep the frequency on the cutoff: sktime loses it for panels, missing rows and one-row updates.

        New data is merged here, so that a refused update leaves the cutoff where it was.
        """
        if y.empty:
            raise ValueError("y is empty.")
        if self.is_fitted:
            history = merge(self._history, y)
            self._checked_instances(history, self._freq)
            self._history, self._freq = history, self._freq or frequency_of(history)
        else:
            self._freq = frequency_of(y)
        times = times_of(y)
        cutoff = times[[times.argmax()]]
        if (
            isinstance(cutoff, pd.DatetimeIndex)
            and self._freq is not None
            and self._freq.is_on_offset(cutoff[0])
        ):
            cutoff = pd.DatetimeIndex(cutoff, freq=self._freq)
        self._set_cutoff(cutoff)

    def _model(self) -> VisionTS:
        return model_from(vars(self), self.finetuned_weights_)

    def _instances(self) -> tuple[pd.Index, list[Instance]]:
        """The history up to the cutoff: its index, and its instances."""
        known = times_of(self._history) <= self.cutoff[0]
        history = self._history if known.all() else self._history[known]
        return history.index, split(history, self._freq)

    def _checked_instances(self, y: pd.DataFrame, freq: pd.offsets.BaseOffset | None) -> list[Instance]:
        check_period("sp", self.sp)
        model_from(vars(self), None)
        instances = split(y, freq)
        for instance in instances:
            check_columns(instance.values, y.columns, instance.name)
        return instances

    def _learn(self, instances: list[Instance], fh: ForecastingHorizon | None) -> None:
        if self.finetune is None:
            self.finetuned_weights_ = getattr(self, "pretrained_weights_", None)
        else:
            horizon = None if fh is None else max(steps_of(fh, self.cutoff, instances).max(1).min(), 1)
            self.finetuned_weights_ = self._finetune(instances, horizon, self.finetune)

    def _finetune(self, instances: list[Instance], horizon: int | None, options: object) -> bytes | None:
        model = model_from(vars(self), getattr(self, "pretrained_weights_", None))
        defaults = {"horizon": horizon, "period": self.sp, "freq": frequencies_of(instances)}
        return finetune_weights(
            model, columns_of(instances), options, random_state=self.random_state, **defaults
        )

    def _forecast(
        self,
        method: Callable[..., np.ndarray],
        fh: ForecastingHorizon,
        index: pd.Index,
        instances: list[Instance],
        **options: Any,
    ) -> tuple[pd.Index, np.ndarray]:
        """Call a method of the core once. Returns an index, and values of shape (rows, variables, ...)."""
        steps = steps_of(fh, self.cutoff, instances)
        future = future_index(index, instances, steps)
        return future, forecast_steps(partial(method, period=self.sp, **options), instances, steps)

    @classmethod
    def get_test_params(cls, parameter_set: str = "default") -> list[dict[str, Any]]:
        """Return settings for sktime's conformance suite: each preset, and fine-tuning, on a tiny network.

        Parameters
        ----------
        parameter_set : str
            Ignored.

        Returns
        -------
        list of dict
        """
        variants: list[dict[str, Any]] = [
            {},
            {"preset": "paper", "sp": 4, "context_length": 24},
            {"preset": "compact", "finetune": {"max_steps": 1, "windows_per_step": 4}, "random_state": 0},
        ]
        return [
            {"model_path": TINY_CHECKPOINT, "device": "cpu", "dtype": "float32", **each} for each in variants
        ]
