"""The sktime forecaster: its parameters, its tags, and what `fit` and `pretrain` do."""

from collections.abc import Hashable, Sequence
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sktime.forecasting.base import ForecastingHorizon
from visionts_core import TINY_CHECKPOINT, Explanation
from visionts_core.backbone.cache import directory_for
from visionts_core.backbone.checkpoint import DEFAULT_CHECKPOINT
from visionts_core.base.checks import check_period
from visionts_core.base.state import VersionedState
from visionts_core.data.holidays import Holidays
from visionts_core.data.multivariate import histories_of
from visionts_core.estimators import finetune_weights
from visionts_core.pipeline.presets import gives_quantiles

from .covariates import CovariateTables, names_in
from .history import checked_instances
from .horizons import forecast_index, steps_of
from .inputs import FRAMES
from .instances import Instance, frequency_of
from .prediction import PredictingForecaster
from .steps import to_series


class VisionTSForecaster(VersionedState, PredictingForecaster):
    """VisionTS, a foundation model that forecasts by inpainting an image of the series.

    Every variable of every instance is forecast by itself, from its own end, and all in one batch.
    The effects of ``X`` are learnt from each history at the time of the forecast.

    Parameters
    ----------
    sp : "auto" or int
        The seasonal period, 1 for none. "auto" finds one for each series.
    context_length : int, optional
        The most history to use. By default it follows from the period and the horizon.
    preset : {"tuned", "small", "compact", "paper"}
        "tuned" and "small" are the most accurate, and give probabilistic forecasts. "small" is the faster.
    norm_const, align_const, interpolation, nonnegative
        As for `visionts_core.VisionTS`.
    model_path, revision, device, dtype, batch_size, progress
        As for `visionts_core.VisionTS`.
    finetune : dict, optional
        Fine-tune in ``fit``, with these keywords of `visionts_core.VisionTS.finetune`; ``{}`` for its
        defaults. ``pretrain`` uses them too, and fine-tunes even if this is None.
    random_state : int or RandomState, optional
        Seeds fine-tuning, and the samples of ``predict_proba``'s distribution.
    holidays, point, bounds
        As for `visionts_core.VisionTS`.
    past_columns : list of labels, optional
        The columns of ``X`` whose future is not known. No forecast sees their values after its cutoff.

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

    _tags: ClassVar = {
        "authors": "VisionTS forecaster developers",
        "maintainers": "VisionTS forecaster developers",
        "category": ["deep_learning", "foundation_model"],
        "y_inner_mtype": FRAMES,
        "X_inner_mtype": FRAMES,
        "X-y-must-have-same-index": False,
        "requires-fh-in-fit": False,
        "capability:multivariate": True,
        "capability:exogenous": True,
        "capability:missing_values": True,
        "capability:insample": True,
        "capability:pred_int": True,
        "capability:pred_int:insample": True,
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
        holidays: Holidays = None,
        point: str = "median",
        bounds: tuple[float | None, float | None] | None = None,
        past_columns: Sequence[Hashable] | None = None,
    ) -> None:
        self.sp, self.context_length, self.preset = sp, context_length, preset
        self.norm_const, self.align_const, self.interpolation = norm_const, align_const, interpolation
        self.model_path, self.revision = model_path, revision
        self.device, self.dtype, self.batch_size = device, dtype, batch_size
        self.nonnegative, self.progress = nonnegative, progress
        self.finetune, self.random_state = finetune, random_state
        self.holidays, self.point, self.bounds, self.past_columns = holidays, point, bounds, past_columns
        super().__init__()
        if directory := directory_for(model_path):  # in the config, which outlasts `reset` and `clone`
            self.set_config(model_directory=directory)

    def __dynamic_tags__(self) -> None:
        self.set_tags(**{"capability:pred_int": gives_quantiles(self.preset)})
        if self.finetune is not None:
            self.set_tags(**{"property:randomness": "derandomized"})

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_split"}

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

    def fit_predict(self, y: Any, X: Any = None, fh: Any = None, X_pred: Any = None) -> Any:
        """Fit, and forecast. Unlike sktime's default, this does not ask that `X` covers the horizon.

        Parameters
        ----------
        y, X, fh
            As for ``fit``.
        X_pred : optional
            The `X` of ``predict``.

        Returns
        -------
        The forecast, in the format of `y`.
        """
        return self.fit(y, X, fh).predict(X=X_pred)

    @property
    def sp_(self) -> int | pd.DataFrame:
        """The period in use for each series."""
        self.check_is_fitted()
        (index, instances), columns = self._instances(), self._history.columns.tolist()
        periods = self._model().periods(
            histories_of([to_series(each, columns) for each in instances]), self.sp
        )
        if len(periods) == 1:
            return int(periods[0])
        keys = index[[instance.row for instance in instances]].droplevel(-1) if index.nlevels > 1 else None
        return pd.DataFrame(periods.reshape(len(instances), -1), keys, self._history.columns)

    def explain(
        self, fh: Any = None, instance: Hashable = None, column: Hashable = None, X: Any = None
    ) -> Explanation:
        """Show what the model sees and paints for one fitted series.

        Parameters
        ----------
        fh : forecasting horizon, optional
            The forecast runs to its last step. By default, the one passed before.
        instance, column : label, optional
            The instance of a panel (a tuple in a hierarchy) and the variable. By default, the first.
        X : optional
            As for ``predict``.

        Returns
        -------
        visionts_core.Explanation
            Its ``plot()`` draws the images and the forecast.
        """
        self.check_is_fitted()
        fh, (index, instances) = self._check_fh(fh), self._instances()
        labels = forecast_index(index, instances, steps_of(fh, self.cutoff, instances))
        covariates = self._tables(self._at_horizon(self._check_X(X)[0], labels))
        if instance is not None:
            instances = [each for each in instances if each.key in (instance, (instance,))]
            if not instances:
                raise KeyError(f"The fitted y has no instance {instance!r}.")
        horizon = steps_of(fh, self.cutoff, instances[:1])[:, -1]
        (tables,) = covariates.up_to(instances[:1], horizon)
        variables = to_series(instances[0], self._history.columns).variables()
        history = variables[0 if column is None else self._history.columns.get_loc(column)]
        return self._model().explain(history, horizon.item(), self.sp, None, *tables)

    def _fit(self, y: pd.DataFrame, X: pd.DataFrame | None, fh: ForecastingHorizon | None) -> Self:
        check_period("sp", self.sp)
        self.finetuned_weights_ = getattr(self, "pretrained_weights_", None)
        self._model()
        return self._update(y)

    def _update(self, y: pd.DataFrame, X: pd.DataFrame | None = None, update_params: bool = True) -> Self:
        # `_update_y_X` has merged y and X into the history.
        if update_params and self.finetune is not None:
            instances = self._instances()[1]
            reach = 0 if self._fh is None else steps_of(self._fh, self.cutoff, instances)[:, -1].min()
            self.finetuned_weights_ = self._finetune(
                instances, self._history.columns, self._covariates, reach
            )
        return self

    def _update_predict_single(
        self,
        y: pd.DataFrame,
        fh: ForecastingHorizon,
        X: pd.DataFrame | None = None,
        update_params: bool = True,
    ) -> pd.DataFrame:
        # sktime's default goes through `update` again, which forgets that y was a Series.
        return self._update(y, X, update_params)._predict(fh, X)

    def _pretrain(
        self, y: pd.DataFrame, X: pd.DataFrame | None = None, fh: ForecastingHorizon | None = None
    ) -> Self:
        check_period("sp", self.sp)
        reach = fh.to_numpy().max() if fh is not None and fh.is_relative else 0
        self.pretrained_weights_ = self._finetune(checked_instances(y, frequency_of(y)), y.columns, X, reach)
        return self

    def _pretrain_update(
        self, y: pd.DataFrame, X: pd.DataFrame | None = None, fh: ForecastingHorizon | None = None
    ) -> Self:
        return self._pretrain(y, X, fh)

    def _finetune(
        self, instances: list[Instance], columns: pd.Index, X: pd.DataFrame | None, reach: int
    ) -> bytes | None:
        """Train for the horizon's `reach`, if that lies ahead."""
        tables = CovariateTables(X, None, names_in(self.past_columns)).up_to(
            instances, np.zeros(len(instances), int)
        )
        return finetune_weights(
            self._model_with(getattr(self, "pretrained_weights_", None)),
            [to_series(instance, columns, each) for instance, each in zip(instances, tables, strict=True)],
            {} if self.finetune is None else self.finetune,
            horizon=reach if reach > 0 else None,
            period=self.sp,
            random_state=self.random_state,
        )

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
