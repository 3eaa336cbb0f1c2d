"""From y and X in any of sktime's formats to frames with stamps."""

from typing import Any

import numpy as np
import pandas as pd
from sktime.datatypes import check_is_mtype
from sktime.datatypes._dtypekind import DtypeKind
from sktime.forecasting.base import BaseForecaster

from .alignment import aligned_with, with_dates
from .instances import grouped

FRAMES = ["pd.DataFrame", "pd-multiindex", "pd_multiindex_hier"]
_METADATA = ["n_features", "feature_names", "feature_kind"]


class ReadingForecaster(BaseForecaster):
    """sktime's checks of y and X, which here may differ in kind, and be arrays beside dates."""

    _history: pd.DataFrame
    _covariates: pd.DataFrame | None = None

    def _check_X_y(self, X: Any = None, y: Any = None, **options: Any) -> tuple:
        """Check them apart, so that a panel can share one X, and give arrays the stamps that they lack."""
        X_inner, y_inner = self._read_X(X), self._read_y(y, **options)
        if isinstance(y, np.ndarray) and self.is_fitted and self.cutoff.dtype.kind == "i":
            y_inner = _continued(y_inner, self.cutoff[0])
            X_inner = _continued(X_inner, self.cutoff[0]) if isinstance(X, np.ndarray) else X_inner
        elif isinstance(X, np.ndarray) and y is not None and not isinstance(y, np.ndarray):
            X_inner = self._on_rows(X_inner, (y if is_table(y) else y_inner).index, "y")
        if X is not None and y is not None and len(y_inner):
            X_inner = aligned_with(X_inner, y_inner) if len(X_inner) else None
        return X_inner, y_inner, None, None

    def _check_X(self, X: Any = None) -> tuple:
        """An array stays one until the horizon is known, which gives it its stamps."""
        return X if isinstance(X, np.ndarray) else self._read_X(X), None

    def _at_horizon(self, X: Any, index: pd.Index) -> pd.DataFrame | None:
        """The X of a forecast with this index."""
        if isinstance(X, np.ndarray):
            X = self._on_rows(self._read_X(X), index, "the forecast")
        return None if X is None or not len(X) else aligned_with(X, self._history)

    def _on_rows(self, array: pd.DataFrame, index: pd.Index, owner: str) -> pd.DataFrame:
        if len(array) != len(index):
            raise ValueError(
                f"X is an array of {len(array)} rows, and {owner} has {len(index)}. "
                "Pass as many, or a DataFrame with stamps."
            )
        held = self._covariates if self.is_fitted else None
        if held is not None and held.shape[1] == array.shape[1]:
            array = array.set_axis(held.columns, axis=1)
        return array.set_axis(index)

    def _read_X(self, X: Any) -> Any:
        if is_table(X):
            return X.to_frame() if X.ndim == 1 else X
        return None if X is None else super()._check_X_y(X=X)[0]

    def _read_y(self, y: Any, **options: Any) -> Any:
        if is_table(y) and not options and (self._accepts(y) or self._accepts(y := _tidied(y))):
            return y.to_frame() if y.ndim == 1 else y
        return super()._check_X_y(y=y, **options)[1]

    def _accepts(self, y: pd.Series | pd.DataFrame) -> bool:
        """Whether y is in one of sktime's plain formats, which is then noted as that of the forecasts."""
        valid, _, metadata = check_is_mtype(y, _mtype_of(y), return_metadata=_METADATA)
        if not valid or DtypeKind.CATEGORICAL in metadata["feature_kind"]:
            return False
        self._y_metadata, self._y_mtype_last_seen = metadata, metadata["mtype"]
        self._converter_store_y = {"name": y.name} if y.ndim == 1 else {}
        return True


def is_table(data: Any) -> bool:
    """Whether it is a Series or a frame, and not sktime's frame of nested series."""
    if not isinstance(data, pd.DataFrame):
        return isinstance(data, pd.Series)
    return data.empty or not isinstance(data.iat[0, 0], pd.Series | pd.DataFrame)


def _tidied(y: pd.Series | pd.DataFrame) -> pd.Series | pd.DataFrame:
    """What sktime would refuse, made plain: dates as text, rows out of order, or a panel as a Series."""
    y = with_dates(y.to_frame() if y.ndim == 1 and y.index.nlevels > 1 else y, "y")
    return grouped(y) if len(y) else y


def _mtype_of(data: pd.Series | pd.DataFrame) -> str:
    """sktime would find it by trying all its formats in turn, twice, at every call."""
    return "pd.Series" if data.ndim == 1 else FRAMES[min(data.index.nlevels, 3) - 1]


def _continued(array: pd.DataFrame, cutoff: int) -> pd.DataFrame:
    """In an update, an array goes on from the cutoff instead of from zero."""
    return array.rename(index=lambda step: step + cutoff + 1, level=array.index.nlevels - 1)
