"""The core's distribution in skpro's interface."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from skpro.distributions.base import BaseDistribution
from visionts_core import Distribution


class VisionTSDistribution(BaseDistribution):
    """What `predict_proba` returns. The parameters are the fields of `visionts_core.Distribution`."""

    _tags: ClassVar = {
        "capabilities:approx": ["energy", "pdfnorm", "mean", "var"],
        "capabilities:exact": ["pdf", "cdf", "ppf"],
        "distr:measuretype": "continuous",
        "distr:paramtype": "parametric",
        "broadcast_init": "on",
    }

    def __init__(
        self,
        centre: ArrayLike,
        lower_width: ArrayLike,
        upper_width: ArrayLike,
        lower_tail: ArrayLike,
        upper_tail: ArrayLike,
        floor: ArrayLike,
        index: pd.Index | None = None,
        columns: pd.Index | None = None,
    ) -> None:
        self.centre, self.floor = centre, floor
        self.lower_width, self.upper_width = lower_width, upper_width
        self.lower_tail, self.upper_tail = lower_tail, upper_tail
        super().__init__(index=index, columns=columns)

    def _core(self) -> Distribution:
        return Distribution(**{field: self._bc_params[field] for field in Distribution._fields})

    def _mean(self) -> np.ndarray:
        return self._core().moments()[0]

    def _var(self) -> np.ndarray:
        return self._core().moments()[1]

    def _energy_x(self, x: Any) -> np.ndarray:
        return _by_row(self._core().expect(lambda value, level: np.abs(value - x)))

    def _energy_self(self) -> np.ndarray:
        median = self._core().median()
        return _by_row(self._core().expect(lambda value, level: (value - median) * (4 * level - 2)))

    def _pdf(self, x: Any) -> np.ndarray:
        return self._core().pdf(x)

    def _cdf(self, x: Any) -> np.ndarray:
        return self._core().cdf(x)

    def _ppf(self, p: Any) -> np.ndarray:
        return self._core().ppf(p)


def _by_row(energies: np.ndarray) -> np.ndarray:
    return energies.sum(1) if energies.ndim else energies
