"""The predictive distribution that five painted maps describe.

The quantile at the normal score z lies `width * (exp(tail * |z|) - 1) / tail` from the median, with one
width and one tail on each side. That grows with |z|, so quantiles never cross; a tail of 0 is the normal's.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from ..base.checks import allocate, check_result_size
from ..base.windows import ratio
from .copula import Copula

MAPS = 5
# Expectations are sums over these normal scores, which reach far enough for the heaviest tail.
_SCORES = np.linspace(-8, 8, 161)
_MASSES = np.exp(-(_SCORES**2) / 2) / np.exp(-(_SCORES**2) / 2).sum()
# Terms of the series that turns the correlation of scores into the covariance of values.
_HERMITE_TERMS = 24
# Paths are drawn in pieces of this many values a step, which fit the CPU's cache.
_SAMPLE_PIECE = 32_768
_QUANTILE_PIECE = 200_000


def parameters_of(maps: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """From (..., MAPS): the median, then the widths and the tails as (..., 2), lower side first."""
    widths, tails = (maps[..., 1:3] - 1).clamp(-12, 6).exp(), maps[..., 3:].tanh()
    # sinh undoes the compression of outliers in the image. A tail of exactly zero would divide by zero.
    return maps[..., 0].clamp(-12, 12).sinh(), widths, torch.where(tails.abs() < 1e-4, tails + 2e-4, tails)


def distance(width: Tensor, tail: Tensor, score: Tensor) -> Tensor:
    """From the median to the quantile at a normal score, given the width and tail of that score's side."""
    return score.sign() * width * torch.expm1(tail * score.abs()) / tail


class Distribution(NamedTuple):
    """The distribution of each forecast point, and their dependence. Fields are float64 arrays of one shape.

    The last axis is time. `sample`, `correlation` and `covariance` need it in order, and allow gaps in it.

    Attributes
    ----------
    centre
        The median before `floor` and `ceiling` are applied.
    lower_width, upper_width
        The scale of each side, in the series' units.
    lower_tail, upper_tail
        The heaviness of each side, between -1 and 1.
    floor, ceiling
        The bounds, infinite where there is none. Probability beyond a bound is moved onto it.
    fast_share, slow_share
        The shares of a step's uncertainty that fade from step to step, and that last. The rest is its own.
    fast_clock, slow_clock
        Each share's correlation between two steps is exp(-difference of its clock).
    rising
        1 for a running total, whose paths never fall, else 0.
    """

    centre: np.ndarray
    lower_width: np.ndarray
    upper_width: np.ndarray
    lower_tail: np.ndarray
    upper_tail: np.ndarray
    floor: np.ndarray
    ceiling: np.ndarray = np.array(np.inf)
    fast_share: np.ndarray = np.array(0.0)
    slow_share: np.ndarray = np.array(0.0)
    fast_clock: np.ndarray = np.array(0.0)
    slow_clock: np.ndarray = np.array(0.0)
    rising: np.ndarray = np.array(0.0)

    def select(self, index: Any) -> Distribution:
        """Index every field alike."""
        return Distribution._make(field[index] for field in np.broadcast_arrays(*self))

    def median(self) -> np.ndarray:
        """The default point forecast."""
        return self._bounded(self.centre)

    def mean(self) -> np.ndarray:
        """The expected value, bounds included."""
        low, high = self._score_of(self.floor), self._score_of(self.ceiling)
        above = _partial_mean(self.upper_tail, np.maximum(low, 0), np.maximum(high, 0))
        below = _partial_mean(self.lower_tail, np.maximum(-high, 0), np.maximum(-low, 0))
        mean = self.centre + self.upper_width * above - self.lower_width * below
        for bound, mass in [(self.floor, _normal_cdf(low)), (self.ceiling, _normal_cdf(-high))]:
            mean = mean + mass * np.where(np.isfinite(bound), bound - self.centre, 0)
        return self._bounded(mean)

    def quantiles(self, levels: ArrayLike, out: np.ndarray | None = None) -> np.ndarray:
        """Quantiles along a new last axis. `levels` is (levels,), or has its own for each point."""
        levels, points = np.atleast_1d(levels), self.select((..., None))
        out = allocate(np.broadcast_shapes(points.centre.shape, levels.shape)) if out is None else out
        for piece in _pieces(levels.shape[-1], _QUANTILE_PIECE // max(points.centre.size, 1)):
            out[..., piece] = points.ppf(levels[..., piece])
        return out

    def ppf(self, level: ArrayLike) -> np.ndarray:
        """The quantile at `level`, which broadcasts against the fields."""
        return self.at_score(torch.special.ndtri(_tensor(level)).numpy())

    def at_score(self, score: ArrayLike) -> np.ndarray:
        """The quantile at a standard normal score."""
        width, tail = self._side(np.greater(score, 0))
        offset = distance(_tensor(width), _tensor(tail), _tensor(score)).numpy()
        return self._bounded(self.centre + np.where(width > 0, offset, 0))

    def sample(self, count: int, rng: np.random.Generator, out: np.ndarray | None = None) -> np.ndarray:
        """Draw `count` paths of each series, along a new last axis. Series are independent of each other."""
        out = allocate((*np.shape(self.centre), count)) if out is None else out
        rows = self._by_series()
        samples = out.reshape(*rows.centre.shape, count)
        for paths in _pieces(count, _SAMPLE_PIECE):
            for series in _pieces(len(samples), _SAMPLE_PIECE // count):
                rows.select(series)._draw(samples[series, :, paths], rng)
        return out

    def cdf(self, value: ArrayLike) -> np.ndarray:
        """The probability of `value` or less."""
        inside = _normal_cdf(self._score_of(value))
        return np.where(value >= self.ceiling, 1, np.where(value >= self.floor, inside, 0))

    def pmf(self, value: ArrayLike) -> np.ndarray:
        """The probability of exactly `value`: above zero on a bound, and on a centre without width."""
        on_centre = (value == self.centre) & (self.lower_width == 0)
        less = np.where(on_centre, 0, _normal_cdf(self._score_of(value)))
        return self.cdf(value) - np.where(value > self.ceiling, 1, np.where(value > self.floor, less, 0))

    def pdf(self, value: ArrayLike) -> np.ndarray:
        """The density at `value`, leaving out the probability that `pmf` gives."""
        return np.exp(self.log_pdf(value))

    def log_pdf(self, value: ArrayLike) -> np.ndarray:
        """The logarithm of `pdf`, finite wherever the distribution reaches."""
        score = self._score_of(value)
        width, tail = self._side(score > 0)
        with np.errstate(divide="ignore", invalid="ignore"):
            density = -(score**2) / 2 - tail * np.abs(score) - np.log(width * np.sqrt(2 * np.pi))
        inside = np.isfinite(score) & (value >= self.floor) & (value <= self.ceiling)
        return np.where(inside, density, -np.inf)

    def moments(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the variance."""
        mean = self.mean()
        return mean, self.expect(lambda value, _: (value - mean) ** 2)

    def correlation(self) -> np.ndarray:
        """Between the normal scores of the steps, as (..., steps, steps)."""
        shape = (*np.shape(self.centre), np.shape(self.centre)[-1])
        check_result_size(shape)
        return self.copula().correlation().reshape(shape)

    def covariance(self) -> np.ndarray:
        """Between the steps of a path, as (..., steps, steps). Its sum is the variance of their total."""
        correlation, (mean, variance) = self.correlation(), self.moments()
        # Mehler's formula: a power series in the correlation, of each step's Hermite coefficients.
        norms = np.sqrt(np.cumprod(np.arange(1.0, _HERMITE_TERMS + 1)))
        basis = np.polynomial.hermite_e.hermevander(_SCORES, _HERMITE_TERMS)[:, 1:] / norms
        values = self.select((..., None)).at_score(_SCORES) - mean[..., None]
        covariance = np.zeros_like(correlation)
        for term in np.moveaxis((values * _MASSES) @ basis, -1, 0)[::-1]:
            covariance = (covariance + term[..., None] * term[..., None, :]) * correlation
        np.einsum("...ii->...i", covariance)[...] = variance
        return covariance

    def expect(self, function: Callable[[np.ndarray, float], np.ndarray]) -> np.ndarray:
        """The expectation of `function(value, level of that value)`, by quadrature."""
        nodes = zip(_SCORES, _normal_cdf(_SCORES).tolist(), _MASSES, strict=True)
        return np.asarray(sum(mass * function(self.at_score(score), level) for score, level, mass in nodes))

    def copula(self) -> Copula:
        """The dependence alone, with a row for each series."""
        rows = self._by_series()
        return Copula(
            np.stack([rows.fast_share, rows.slow_share]), np.stack([rows.fast_clock, rows.slow_clock])
        )

    def _by_series(self) -> Distribution:
        fields = np.broadcast_arrays(*map(np.atleast_1d, self))
        return Distribution._make(field.reshape(-1, field.shape[-1]) for field in fields)

    def _draw(self, samples: np.ndarray, rng: np.random.Generator) -> None:
        """Fill (series, steps, count). This is `at_score` in float32, at several times its speed."""
        tails = np.stack([self.upper_tail, self.lower_tail])[..., None]
        widths = np.stack([self.upper_width, -self.lower_width])[..., None]
        units = np.abs(widths).max(0)
        factors, tails = (ratio(widths, units) / tails).astype(np.float32), tails.astype(np.float32)
        for step, scores in enumerate(self.copula().draw(samples.shape[-1], rng)):
            above = np.maximum(scores, 0)
            offsets = factors[0, :, step] * np.expm1(tails[0, :, step] * above)
            offsets += factors[1, :, step] * np.expm1(tails[1, :, step] * (above - scores))
            values = self.centre[:, step, None] + units[:, step] * offsets
            values.clip(self.floor[:, step, None], self.ceiling[:, step, None], samples[:, step])
        rising = self.rising.any(1)
        samples[rising] = np.sort(samples[rising], 1)

    def _bounded(self, values: np.ndarray) -> np.ndarray:
        return np.minimum(np.maximum(values, self.floor), self.ceiling)

    def _side(self, upper: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        width = np.where(upper, self.upper_width, self.lower_width)
        return width, np.where(upper, self.upper_tail, self.lower_tail)

    def _score_of(self, value: ArrayLike) -> np.ndarray:
        offset = value - self.centre
        width, tail = self._side(offset > 0)
        with np.errstate(divide="ignore", invalid="ignore"):
            size = np.log1p(np.maximum(tail * np.abs(offset) / width, -1)) / tail
        return np.where(offset < 0, -1, 1) * np.where(width > 0, size, np.inf)


def _pieces(count: int, size: int) -> list[slice]:
    return [slice(start, start + max(size, 1)) for start in range(0, count, max(size, 1))]


def _partial_mean(tail: np.ndarray, start: np.ndarray, stop: np.ndarray) -> np.ndarray:
    """What the scores from `start` to `stop` add to the mean, for a side of unit width."""
    shifted = _normal_cdf(tail - start) - _normal_cdf(tail - stop)
    return (np.exp(tail**2 / 2) * shifted - (_normal_cdf(-start) - _normal_cdf(-stop))) / tail


def _normal_cdf(score: ArrayLike) -> np.ndarray:
    return torch.special.ndtr(_tensor(score)).numpy()


def _tensor(values: ArrayLike) -> Tensor:
    return torch.from_numpy(np.array(values, dtype=np.float64))
