"""darts' covariates: remembered from `fit`, encoded, and handed to the core as tables."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any

import pandas as pd
from darts import TimeSeries
from darts.dataprocessing.encoders import SequentialEncoder
from darts.models.forecasting.forecasting_model import GlobalForecastingModel
from darts.utils.ts_utils import series2seq
from visionts_core.data.multivariate import MultivariateSeries

from .capabilities import Capabilities
from .covariate_checks import OneForEach, check_categorical, check_components, one_for_each
from .series import Series, values_of

KINDS = "past_covariates", "future_covariates"


class CovariateModel(Capabilities):
    """What darts leaves to each model that takes covariates."""

    _fitted_components: Mapping[str, list[str]] = MappingProxyType({})

    def __init__(self, add_encoders: dict[str, Any] | None) -> None:
        super().__init__(add_encoders=add_encoders)
        for name in (f"categorical_{kind}" for kind in KINDS):
            if (names := self.model_params.get(name)) is not None:
                self.model_params[name] = [names] if isinstance(names, str) else list(map(str, names))

    def stored_covariates(self, kind: str) -> TimeSeries | None:
        """The past_covariates or future_covariates that were fitted with a single series."""
        return self.past_covariate_series if kind == "past_covariates" else self.future_covariate_series

    def _fit_covariates(
        self, series: Sequence[TimeSeries], *given: Series | None
    ) -> tuple[SequentialEncoder, Sequence[OneForEach]]:
        """Fitted encoders, and both kinds of covariates with their encodings. The model is left as it is."""
        checked = [one_for_each(kind, each, series) for kind, each in zip(KINDS, given, strict=True)]
        encoders = self.initialize_encoders()
        both = encoders.encode_train(list(series), *checked)
        for kind, covariates in zip(KINDS, both, strict=True):
            for each in covariates or ():
                check_categorical(kind, each, self.model_params.get(f"categorical_{kind}"))
        return encoders, both

    def _remember(
        self, series: Series, past: Series | None, future: Series | None, encoders: SequentialEncoder
    ) -> None:
        # darts would keep what an earlier fit left.
        self.training_series = self.past_covariate_series = self.future_covariate_series = None
        self._uses_past_covariates = self._uses_future_covariates = False
        self._expect_past_covariates = self._expect_future_covariates = False
        GlobalForecastingModel.fit(self, series, past, future)
        self.encoders, self._fitted_components = encoders, {}
        for kind, covariates in zip(KINDS, (past, future), strict=True):
            if covariates is not None:
                self._fitted_components[kind] = min(
                    (each.components for each in series2seq(covariates)), key=len
                ).tolist()

    def _with_covariates(
        self, n: int, targets: list[MultivariateSeries], series: Sequence[TimeSeries], *given: Series | None
    ) -> list[MultivariateSeries]:
        """The targets with tables for `n` steps: the covariates given, or else stored, and encodings."""
        checked = []
        for kind, each in zip(KINDS, given, strict=True):
            covariates = one_for_each(kind, self.stored_covariates(kind) if each is None else each, series)
            if kind in self._fitted_components:
                check_components(kind, covariates, self._fitted_components[kind], series)
            checked.append(covariates)
        if self.encoders.encoding_available:
            checked = self.encoders.encode_train_inference(n, list(series), *checked)
        return self._with_tables(targets, checked)

    def _with_tables(
        self, targets: list[MultivariateSeries], both: Sequence[OneForEach]
    ) -> list[MultivariateSeries]:
        for kind, covariates in zip(KINDS, both, strict=True):
            if covariates is not None:
                categorical = self.model_params.get(f"categorical_{kind}")
                distinct = {id(each): each for each in covariates}
                tables = {key: _table(kind, each, categorical) for key, each in distinct.items()}
                targets = [
                    target._replace(**{kind: tables[id(each)]})
                    for target, each in zip(targets, covariates, strict=True)
                ]
        return targets


def _table(kind: str, covariates: TimeSeries, categorical: list[str] | None) -> pd.DataFrame:
    check_categorical(kind, covariates, categorical)
    table = pd.DataFrame(
        values_of(covariates, kind), covariates._time_index, covariates.components, copy=False
    )
    return table.astype(dict.fromkeys(categorical, "category")) if categorical else table
