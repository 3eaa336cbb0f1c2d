"""A model of what a regression leaves: an autoregression, a mean for each phase, and heavy tails.

Filtering both sides of a regression by it is what stops trends and seasons from posing as effects.
"""

from copy import copy
from functools import lru_cache
from typing import Self

import numpy as np

from ..base.windows import ratio
from .filters import convolve, moving_averages, unfilter

# A history of fewer points gets fewer lags.
_SHORT = 150
# Huber's threshold, in mean absolute innovations.
_HUBER = 1.7


class Whitening:
    """Fitted to a residual with NaN for gaps. `cycles` are the lengths of its seasons, shortest first.

    Calling it turns rows into their weighted innovations.
    """

    def __init__(self, residual: np.ndarray, cycles: tuple[int, ...]) -> None:
        points, known = len(residual), ~np.isnan(residual)
        self.gaps = np.flatnonzero(~known)
        self.sources = np.maximum.accumulate(np.where(known, np.arange(points), known.argmax()))[self.gaps]
        self.residual = self._filled(residual)
        self.cycle = max((each for each in cycles if 2 * each <= points), default=1)
        cycles = tuple(each for each in cycles if 4 * each <= points)
        basis, age = _lag_basis(cycles, points < _SHORT), np.arange(points)[::-1]
        # The first points lack the past that the filter needs, and old ones count for less.
        start = known.argmax() + max(1, min(max(cycles, default=0), points // 12))
        self.recency = known * (age < points - start) * 0.5 ** (age / max(points / 2, 100))

        regressors = np.vstack([convolve(self.residual[None], basis), self.residual])
        self.weights, self.seasonal_share = self.recency, float(points >= 8 * self.cycle)
        for _ in range(2):
            rows = self._demeaned(regressors)
            gram = (rows * self.weights) @ rows.T
            ridge = np.eye(len(basis)) * (0.003 * gram[-1, -1] / self.weights.sum() + 1e-12)
            coefficients = np.linalg.solve(gram[:-1, :-1] + ridge, gram[:-1, -1])
            innovations = self.residual - coefficients @ regressors[:-1]
            self.seasonal_share = self._seasonal_share(innovations)
            self._reweigh(innovations)
        self.kernel = -coefficients @ basis
        self.kernel[0] = 1
        phase_means = self.cycle * (1 - (1 - self.seasonal_share) ** 2)
        self.freedom = max(self.recency.sum() * (1 - phase_means / known.sum()) - len(basis), 2)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return self.errors(rows) * np.sqrt(self.weights, dtype=rows.dtype)

    def errors(self, rows: np.ndarray) -> np.ndarray:
        """What the model fails to predict of (series, points)."""
        return self._demeaned(convolve(self._filled(rows), self.kernel))

    def ahead(self, steps: int) -> Self:
        """The filter that leaves the errors of forecasts about `steps` ahead, not one.

        Those depend on the slow part of an effect, which one-step errors hardly show.
        """
        further, time = copy(self), np.arange(4 * steps)
        if steps > 1:
            further.kernel = np.convolve(
                self.kernel, self.impulse_response(len(time)) * np.exp(-time / steps)
            )
            further._reweigh(convolve(self.residual, further.kernel))
        return further

    def trusting(self, points: np.ndarray) -> Self:
        """A copy that takes none of these points for outliers."""
        other = copy(self)
        other.weights = np.where(points, self.recency, self.weights)
        return other

    def impulse_response(self, steps: int) -> np.ndarray:
        """What becomes of one innovation."""
        return unfilter(self.kernel, np.eye(1, steps)[0]).clip(-1e3, 1e3)

    def forecast(self, steps: int) -> np.ndarray:
        """The autoregression's own forecast."""
        points = len(self.residual)
        innovations = convolve(np.append(self.residual, np.full(steps, self.residual[-1])), self.kernel)
        expected = innovations[:points] - self._demeaned(innovations[None, :points])[0]
        return self.residual[-1] + unfilter(
            self.kernel, np.resize(expected[-self.cycle :], steps) - innovations[points:]
        )

    def profile(self, values: np.ndarray) -> np.ndarray:
        """The mean of each phase of the longest cycle."""
        sums, counts = self._phase_sums(np.stack([np.nan_to_num(values) * self.weights, self.weights]))
        return np.where(counts > 0, ratio(sums, counts), sums.sum() / counts.sum())

    def _reweigh(self, innovations: np.ndarray) -> None:
        """Huber's weights. Their scale is trimmed, or one wild reading would set it."""
        sizes = np.abs(self._demeaned(innovations[None])[0]) + 1e-9
        scale = sizes @ self.recency / self.recency.sum()
        for _ in range(2):
            scale = np.minimum(sizes, 5 * scale) @ self.recency / self.recency.sum()
        huber = np.minimum(_HUBER * scale / sizes, 1)
        self.weights = self.recency * huber * np.minimum(4 * huber, 1)  # wild readings lose all pull

    def _filled(self, rows: np.ndarray) -> np.ndarray:
        """Both sides of the regression repeat their last value over the target's gaps."""
        if len(self.gaps):
            rows = rows.copy()
            rows[..., self.gaps] = rows[..., self.sources]
        return rows

    def _phase_sums(self, rows: np.ndarray) -> np.ndarray:
        whole = rows.shape[1] // self.cycle * self.cycle
        sums = rows[:, :whole].reshape(len(rows), -1, self.cycle).sum(1)
        sums[:, : rows.shape[1] - whole] += rows[:, whole:]
        return sums

    def _demeaned(self, rows: np.ndarray) -> np.ndarray:
        """Less the mean, and less `seasonal_share` of each phase's departure from it."""
        weights = self.weights.astype(rows.dtype)[None]
        sums, counts = self._phase_sums(rows * weights), self._phase_sums(weights)
        mean = sums.sum(1, keepdims=True) / counts.sum()
        means = mean + self.seasonal_share * (ratio(sums, counts) - mean)
        return rows - np.tile(means, -(-rows.shape[1] // self.cycle))[:, : rows.shape[1]]

    def _seasonal_share(self, innovations: np.ndarray) -> float:
        """How much of the phase means generalised least squares removes, if they are random effects."""
        if self.cycle == 1:
            return 0.0
        centred = innovations - innovations @ self.weights / self.weights.sum()
        sums, counts = self._phase_sums(np.stack([centred * self.weights, self.weights]))
        between, phases = float(ratio(sums**2, counts).sum()), np.count_nonzero(counts)
        freedom = np.maximum(np.count_nonzero(self.weights) - phases, 1)
        within = max(self.weights @ centred**2 - between, 0) / freedom
        return float(1 - min(within * phases / (between + 1e-30), 1) ** 0.5)


@lru_cache(maxsize=64)
def _lag_basis(cycles: tuple[int, ...], short: bool) -> np.ndarray:
    """Kernels that give the latest points, the same phase of earlier cycles, and recent means."""
    period, lags = min(cycles, default=1), {1} if short else {1, 2, 3}
    for cycle in cycles:
        lags |= {cycle} if short else {cycle, cycle + 1, 2 * cycle, 2 * cycle + 1}
    half_lives = np.array([3.0] if short else [max(period / 4, 2), max(2 * period, 10)])
    length = max(*lags, int(5 * half_lives[-1])) + 1
    basis = np.zeros((len(lags) + len(half_lives), length))
    basis[np.arange(len(lags)), sorted(lags)] = 1
    basis[len(lags) :, 1:] = moving_averages(half_lives, length - 1)
    return basis
