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

MAPS = 5
# Expectations are sums over these normal scores, which reach far enough for the heaviest tail.
_SCORES = np.linspace(-8, 8, 161)
_MASSES = np.exp(-(_SCORES**2) / 2) / np.exp(-(_SCORES**2) / 2).sum()


def parameters_of(maps: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """From (..., MAPS): the median, then the widths and the tails as (..., 2), lower side first."""
    widths, tails = (maps[..., 1:3] - 1).clamp(-12, 6).exp(), maps[..., 3:].tanh()
    # sinh undoes the compression of outliers in the image. A tail of exactly zero would divide by zero.
    return maps[..., 0].clamp(-12, 12).sinh(), widths, torch.where(tails.abs() < 1e-4, tails + 2e-4, tails)


def distance(width: Tensor, tail: Tensor, score: Tensor) -> Tensor:
    """From the median to the quantile at a normal score, given the width and tail of that score's side."""
    return score.sign() * width * torch.expm1(tail * score.abs()) / tail


class Distribution(NamedTuple):
    """The distribution of each forecast point. All fields are float64 arrays of one shape.

    Attributes
    ----------
    centre
        The median before `floor` is applied.
    lower_width, upper_width
        The scale of each side, in the series' units.
    lower_tail, upper_tail
        The heaviness of each side, between -1 and 1.
    floor
        0 where forecasts may not be negative, else -inf. Probability below it is moved onto it.
    """

    centre: np.ndarray
    lower_width: np.ndarray
    upper_width: np.ndarray
    lower_tail: np.ndarray
    upper_tail: np.ndarray
    floor: np.ndarray

    def select(self, index: Any) -> "Distribution":
        """Index every field alike."""
        return Distribution(**{name: field[index] for name, field in self._asdict().items()})

    def median(self) -> np.ndarray:
        """The point forecast."""
        return np.maximum(self.centre, self.floor)

    def quantiles(self, levels: ArrayLike) -> np.ndarray:
        """Quantiles along a new last axis. `levels` is (levels,), or has its own for each point."""
        return self.select((..., None)).ppf(levels)

    def ppf(self, level: ArrayLike) -> np.ndarray:
        """The quantile at `level`, which broadcasts against the fields."""
        return self.at_score(torch.special.ndtri(_tensor(level)).numpy())

    def at_score(self, score: ArrayLike) -> np.ndarray:
        """The quantile at a standard normal score."""
        width, tail = self._side(np.greater(score, 0))
        offset = distance(_tensor(width), _tensor(tail), _tensor(score)).numpy()
        return np.maximum(self.centre + np.where(width > 0, offset, 0), self.floor)

    def sample(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Draw `count` values of each point along a new last axis, all independently."""
        samples = rng.standard_normal((*self.centre.shape, count))
        for series, scores in enumerate(samples):  # one at a time, to keep the temporaries small
            scores[...] = self.select((series, ..., None)).at_score(scores)
        return samples

    def cdf(self, value: ArrayLike) -> np.ndarray:
        """The probability of `value` or less."""
        score = self._score_of(value)
        return np.where(value >= self.floor, torch.special.ndtr(_tensor(score)).numpy(), 0)

    def pdf(self, value: ArrayLike) -> np.ndarray:
        """The density at `value`, leaving out any probability that rests on the floor."""
        score = self._score_of(value)
        width, tail = self._side(score > 0)
        with np.errstate(divide="ignore", invalid="ignore"):
            density = np.exp(-(score**2) / 2 - tail * np.abs(score)) / (width * np.sqrt(2 * np.pi))
        return np.where(np.isfinite(score) & (value >= self.floor), density, 0)

    def moments(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the variance."""
        median = self.median()
        first, second = self.expect(lambda value, _: np.stack([value - median, (value - median) ** 2]))
        return median + first, second - first**2

    def expect(self, function: Callable[[np.ndarray, float], np.ndarray]) -> np.ndarray:
        """The expectation of `function(value, level of that value)`, by quadrature."""
        nodes = zip(_SCORES, torch.special.ndtr(_tensor(_SCORES)).tolist(), _MASSES, strict=True)
        return np.asarray(sum(mass * function(self.at_score(score), level) for score, level, mass in nodes))

    def _side(self, upper: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        width = np.where(upper, self.upper_width, self.lower_width)
        return width, np.where(upper, self.upper_tail, self.lower_tail)

    def _score_of(self, value: ArrayLike) -> np.ndarray:
        offset = value - self.centre
        width, tail = self._side(offset > 0)
        with np.errstate(divide="ignore", invalid="ignore"):
            size = np.log1p(np.maximum(tail * np.abs(offset) / width, -1)) / tail
        return np.where(offset < 0, -1, 1) * np.where(width > 0, size, np.inf)


def _tensor(values: ArrayLike) -> Tensor:
    return torch.from_numpy(np.array(values, dtype=np.float64))
