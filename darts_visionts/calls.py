"""From the arguments of a darts forecast to a method of the core, and the series to call it on."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
from darts import TimeSeries
from darts.models.forecasting.forecasting_model import GlobalForecastingModel
from visionts_core import VisionTS
from visionts_core.backbone.cache import directory_for
from visionts_core.base.checks import MAX_HORIZON, check_count
from visionts_core.data.multivariate import MultivariateSeries
from visionts_core.estimators import model_from, to_seed

from .covariates import CovariateModel
from .series import Series, read_series


class CallingModel(CovariateModel):
    """What `predict` and the backtests share."""

    _directory = ""

    def __init__(self, add_encoders: dict[str, Any] | None, random_state: int | None) -> None:
        super().__init__(add_encoders)
        self.finetuned_weights: bytes | None = None
        self._seed, self._draws = to_seed(random_state), 0
        self._directory = directory_for(self.model_params["model_path"])

    def untrained_model(self) -> Self:
        """Return a new model with the same parameters, which finds a relative `model_path` as this does."""
        model = super().untrained_model()
        model._directory = self._directory
        return model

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
            rng = self._rng(random_state)
            return functools.partial(
                core.predict_samples, num_samples=num_samples, random_state=rng, **options
            )
        return functools.partial(core.predict, **options)

    def _rng(self, random_state: int | None) -> np.random.Generator:
        """The model's own stream moves on only in calls without a seed."""
        if random_state is not None:
            return np.random.default_rng(to_seed(random_state))
        self._draws += 1
        return np.random.default_rng([self._seed, self._draws])

    def _core(self, verbose: bool | None = None) -> VisionTS:
        params = self.model_params | {"context_length": self.input_chunk_length}
        shown = {} if verbose is None else {"progress": verbose}
        return model_from(params | shown, self._directory, self.finetuned_weights)

    def _check_call(self, n: int, num_samples: int, quantiles: bool) -> None:
        # darts' global `predict` would also ask for covariates, which may yet come from `fit`.
        super(GlobalForecastingModel, self).predict(n, num_samples)
        if quantiles:
            self._sanity_check_predict_likelihood_parameters(n, self.output_chunk_length, num_samples)
