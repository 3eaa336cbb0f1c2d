"""The data that the forecaster holds: all of y and X, since an update may move the cutoff back."""

from typing import Any

import numpy as np
import pandas as pd
from visionts_core.data.multivariate import check_values

from .alignment import check_first
from .covariates import names_in
from .inputs import ReadingForecaster
from .instances import Instance, frequency_of, latest_stamp, split, times_of
from .merging import merge_covariates, merge_targets
from .steps import to_series


class HistoryForecaster(ReadingForecaster):
    """Checks what `fit` and `update` bring, and merges it. Refused data changes nothing."""

    past_columns: Any
    _freq: pd.offsets.BaseOffset | None
    # The history's latest stamp and its instances, which spares each forecast the splitting. Not pickled.
    _split: tuple[pd.Index, list[Instance]] | None = None

    def _update_y_X(self, y: pd.DataFrame, X: pd.DataFrame | None = None, **options: Any) -> None:
        if y.empty:
            raise ValueError("y is empty.")
        history, freq = (merge_targets(self._history, y), self._freq) if self.is_fitted else (y.copy(), None)
        freq = freq or frequency_of(history)
        instances, covariates = checked_instances(history, freq), self._with_covariates(X, history)
        self._history, self._freq, self._covariates = history, freq, covariates
        self._split = latest_stamp(history.index), instances
        super()._update_y_X(y, X, **options)

    def _with_covariates(self, X: pd.DataFrame | None, y: pd.DataFrame) -> pd.DataFrame | None:
        """What would be held once X has come, beside this y."""
        held = self._covariates if self.is_fitted else None
        if X is not None and held is None:
            check_first(X, y, names_in(self.past_columns))
        elif X is not None and held is not None and (absent := [each for each in held if each not in X]):
            raise ValueError(
                f"X lacks the columns {absent} from {X.index[0]} on. Use NaN for unknown values."
            )
        return merge_covariates(held, X)

    def _set_cutoff_from_y(self, y: pd.DataFrame) -> None:
        """Keep the frequency on the cutoff: sktime loses it for panels, missing rows and one-row updates."""
        cutoff = latest_stamp(y.index).rename(y.index.names[-1])
        if isinstance(cutoff, pd.DatetimeIndex) and cutoff.freq != self._freq:
            on_offset = self._freq is not None and self._freq.is_on_offset(cutoff[0])
            cutoff = pd.DatetimeIndex(cutoff, freq=self._freq if on_offset else None)
        self._set_cutoff(cutoff)

    def _instances(self) -> tuple[pd.Index, list[Instance]]:
        """The history up to the cutoff: its index, and its instances."""
        if self._split is not None and self._split[0][0] == self.cutoff[0]:
            return self._history.index, self._split[1]
        known = times_of(self._history) <= self.cutoff[0]
        history = self._history if known.all() else self._history[known]
        return history.index, split(history, self._freq)


def checked_instances(y: pd.DataFrame, freq: pd.offsets.BaseOffset | None) -> list[Instance]:
    """The instances of y, if all can be forecast."""
    instances, columns = split(y, freq), y.columns.tolist()
    if not np.isfinite(y.to_numpy(np.float64, na_value=np.nan)).all():
        check_values([to_series(instance, columns) for instance in instances])
    return instances
