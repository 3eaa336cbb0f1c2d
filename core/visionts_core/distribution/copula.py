"""The Gaussian copula that ties the steps of a forecast into paths.

The normal score of a step is the sum of Markov components and of independent noise. Each component has a
share of the step's variance and a clock, and its correlation between two steps is exp(-time on that clock).
All of that is stated step by step, so any selection of steps keeps its dependence.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np


class Innovations(NamedTuple):
    """One step of the copula's Kalman filter, for all series.

    The state is first multiplied by `decay`. The score is then `loading @ state + deviation * e` for a
    standard normal e, and `gain * e` is added to the state.
    """

    decay: np.ndarray
    loading: np.ndarray
    deviation: np.ndarray
    gain: np.ndarray


class Copula(NamedTuple):
    """Both fields are (components, series, steps), with the steps in order."""

    shares: np.ndarray
    clocks: np.ndarray

    def correlation(self) -> np.ndarray:
        """Of the normal scores, as (series, steps, steps)."""
        loadings, clocks = np.sqrt(self.shares)[..., None], self.clocks[..., None]
        shared = (loadings * loadings.mT * np.exp(-np.abs(clocks - clocks.mT))).sum(0)
        return np.where(np.eye(shared.shape[-1], dtype=bool), 1.0, shared)

    def draw(self, count: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
        """The scores of `count` paths, a step at a time, as float32 of (series, count)."""
        state = np.zeros((*self.shares.shape[:2], count), np.float32)
        for step in self._innovations():
            decay, loading, deviation, gain = (part.astype(np.float32)[..., None] for part in step)
            shocks = rng.standard_normal(state.shape[1:], np.float32)
            state *= decay
            yield deviation * shocks + (loading * state).sum(0)
            state += gain * shocks

    def condition(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean and deviation of each step's score, given the `scores` before it. NaN tells nothing."""
        means, deviations = np.empty((2, *scores.shape))
        state, known = np.zeros(self.shares.shape[:2]), ~np.isnan(scores)
        for time, (decay, loading, deviation, gain) in enumerate(self._innovations(known)):
            state *= decay
            means[:, time], deviations[:, time] = (loading * state).sum(0), deviation
            state += gain * np.nan_to_num(scores[:, time] - means[:, time]) / deviation
        return means, deviations

    def _innovations(self, known: np.ndarray | None = None) -> Iterator[Innovations]:
        components, series, steps = self.shares.shape
        decays = np.exp(-np.abs(np.diff(self.clocks, prepend=self.clocks[..., :1])))
        loadings = np.sqrt(self.shares)
        explained = np.zeros((components, components, series))  # of the components, by the steps so far
        for time in range(steps):
            decay, loading = decays[..., time], loadings[..., time]
            explained *= decay * decay[:, None]
            foreseen = (explained * loading).sum(1)
            deviation = np.sqrt(np.maximum(1 - (loading * foreseen).sum(0), 1e-9))
            gain = (loading - foreseen) / deviation * (1 if known is None else known[:, time])
            explained += gain * gain[:, None]
            yield Innovations(decay, loading, deviation, gain)
