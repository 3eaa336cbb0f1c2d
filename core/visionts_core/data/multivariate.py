"""Series of several variables, as the frameworks hold them: taken apart for the model, and put together."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .histories import RegularSeries


class MultivariateSeries(NamedTuple):
    """`values` is (time, columns), and its first row lies at `axis[start]`. `name` stands in errors.

    It is to be forecast from each of `origins`. Its variables share the tables of covariates.
    """

    name: str
    values: np.ndarray
    columns: Sequence[Hashable]
    axis: pd.Index
    start: int
    origins: Sequence[int]
    future_covariates: pd.DataFrame | None = None
    past_covariates: pd.DataFrame | None = None

    def variables(self) -> list[RegularSeries]:
        """A view of each column."""
        if len(self.columns) == 1:
            return [RegularSeries(self.values[:, 0], self.axis, self.start, self.name)]
        return [
            RegularSeries(values, self.axis, self.start, f"{self.name} (column {column!r})")
            for values, column in zip(self.values.T, self.columns, strict=True)
        ]


def histories_of(several: Sequence[MultivariateSeries]) -> list[RegularSeries]:
    """Each variable of each series."""
    return [variable for series in several for variable in series.variables()]


def covariates_of(several: Sequence[MultivariateSeries]) -> dict[str, Any]:
    """The keywords that give `histories_of` their tables."""
    return {
        kind: [getattr(series, kind) for series in several for _ in series.columns]
        for kind in ("future_covariates", "past_covariates")
        if any(getattr(series, kind) is not None for series in several)
    }


def forecast_each(
    method: Callable[..., np.ndarray], several: Sequence[MultivariateSeries]
) -> list[np.ndarray]:
    """Call a method of the model once. Each series gets an array of (origins, steps, columns, ...)."""
    origins = [series.origins for series in several for _ in series.columns]
    rows, stop, results = method(histories_of(several), origins=origins, **covariates_of(several)), 0, []
    order = 1, 2, 0, *range(3, rows.ndim + 1)
    for series in several:
        shape = len(series.columns), len(series.origins)
        start, stop = stop, stop + shape[0] * shape[1]
        results.append(rows[start:stop].reshape(shape + rows.shape[1:]).transpose(order))
    return results


def check_values(several: Sequence[MultivariateSeries]) -> None:
    """Refuse what could not be forecast, and name every variable at fault."""
    suspects = histories_of([series for series in several if not np.isfinite(series.values).all()])
    faults = [f"{each.name} is all NaN." for each in suspects if np.isnan(each.values).all()]
    if infinite := [f"{each.name} holds inf." for each in suspects if np.isinf(each.values).any()]:
        faults += [*infinite, "Replace inf with NaN to have it filled."]
    if faults:
        raise ValueError(" ".join(faults))
