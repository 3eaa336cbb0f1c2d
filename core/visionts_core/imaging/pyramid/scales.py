"""How far a series typically moves over each lag: the unit of the images and of the painted forecast."""

import numpy as np

from ...base.windows import ratio
from .rows import mean, median, zeroed

# Beyond this many steps ahead, the scale and the guides' weights stay as they are.
FURTHEST = 2048
_LAGS = 2 ** np.arange(12)
# Each lag is measured on 64 pairs of points, of which the latest count most.
_AGES = np.arange(64) * np.maximum(_LAGS // 8, 1)[:, None]
_WEIGHTS = 1 / (12 + np.arange(64, dtype=np.float32))


class Variogram:
    """The typical absolute change of each residual series, by lag. It never falls as the lag grows."""

    def __init__(self, residuals: np.ndarray, lengths: np.ndarray, least: np.ndarray) -> None:
        points = residuals.shape[1]
        lags = int((points >= 2 * _LAGS).sum())
        backwards = np.full((len(residuals), points + 1), np.nan, np.float32)
        backwards[:, :-1] = residuals[:, ::-1]
        later, earlier = (np.minimum(_AGES[:lags] + lag, points) for lag in (0, _LAGS[:lags, None]))
        changes = np.abs(backwards[:, later] - backwards[:, earlier])
        total, changes = ~np.isnan(changes) @ _WEIGHTS, zeroed(changes)
        # A mean of roots resists spikes, and the plain mean keeps rare demand from vanishing.
        robust, plain = ratio(np.sqrt(changes) @ _WEIGHTS, total) ** 2, ratio(changes @ _WEIGHTS, total)
        measurable = (lengths >= 2 * _LAGS) | (_LAGS == 1)
        measured = np.zeros(measurable.shape, np.float32)
        measured[:, :lags] = (0.8 * robust + 0.2 * plain) * measurable[:, :lags]

        # A history that has gone flat keeps a trace of its past, but not of one absurd reading.
        sizes = np.abs(residuals[:, -1024:])
        typical = median(sizes[:, -256:])
        least = least + np.minimum(0.01 * mean(sizes), np.where(typical > 0, typical, np.inf))
        growth = 2 ** (0.35 * np.cumsum(~measurable, 1, np.float32))
        self._scales = (np.maximum.accumulate(measured, 1) + least) * growth
        self.features = np.concatenate(
            [
                np.log(np.maximum(ratio(self._scales[:, 1:], self._scales[:, :1]), 1)) / 1.5,
                (np.log(ratio(measured, self._scales) + 0.05) * measurable)[:, :8],
                3 * ratio(robust[:, :1], plain[:, :1]) - 2,
            ],
            1,
        )

    def at(self, lags: np.ndarray | list[int]) -> np.ndarray:
        """The scales as (series, lags)."""
        octaves = np.log2(np.minimum(lags, FURTHEST), dtype=np.float32)
        lower = np.minimum(octaves.astype(int), len(_LAGS) - 2)
        share = octaves - lower.astype(np.float32)
        return self._scales[:, lower] * (1 - share) + self._scales[:, lower + 1] * share
