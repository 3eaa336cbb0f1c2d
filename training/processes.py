"""Random processes over one history and several futures that branch from its end.

Each extra future costs next to nothing beside the network, and takes noise out of the gradient.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.signal import lfilter


class Timeline:
    """Draws arrays that hold `length` points of history, then `draws` futures of `horizon` points each."""

    def __init__(self, rng: np.random.Generator, length: int, horizon: int, draws: int) -> None:
        self.rng, self.length, self.horizon, self.draws = rng, length, horizon, draws
        self.time = np.concatenate([np.arange(length), np.tile(length + np.arange(horizon), draws)])
        self.size = len(self.time)

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def between(self, low: float, high: float) -> float:
        """A log-uniform number."""
        return low * (high / low) ** self.rng.random()

    def split(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return values[: self.length], values[self.length :].reshape(self.draws, self.horizon)

    def recur(self, shocks: np.ndarray, weights: ArrayLike) -> np.ndarray:
        """`x[t] = shocks[t] + weights[0] * x[t - 1] + weights[1] * x[t - 2] + ...`"""
        denominator = np.append(1.0, -np.asarray(weights))
        past, futures = self.split(shocks)
        past, state = lfilter([1.0], denominator, past, zi=np.zeros(len(denominator) - 1))
        futures, _ = lfilter([1.0], denominator, futures, zi=state[None].repeat(self.draws, 0))
        return np.concatenate([past, futures.ravel()])

    def lag(self, values: np.ndarray, steps: int) -> np.ndarray:
        """The values `steps` points earlier, and zero before the first."""
        past, futures = self.split(values)
        past = np.append(np.zeros(steps), past)
        futures = np.hstack([past[None, -steps:].repeat(self.draws, 0), futures])
        return np.append(past[:-steps], futures[:, :-steps])

    def total(self, steps: np.ndarray) -> np.ndarray:
        """The running sum."""
        return self.recur(steps, 1.0)

    def normal(self) -> np.ndarray:
        return self.rng.standard_normal(self.size)

    def shocks(self, irregularity: float = 0.35) -> np.ndarray:
        """Uncorrelated noise of size about one: at times heavy-tailed, skewed, or in calm and wild spells."""
        shocks = self.normal()
        if self.chance(irregularity):
            shocks *= np.exp(self.rng.uniform(0.2, 0.8) * self.normal() - 0.2)
        if self.chance(irregularity):
            shocks *= np.exp(self.rng.uniform(0.15, 0.7) * self.ar1(self.between(0.03, 1) * self.length))
        if self.chance(irregularity / 3):
            shocks += self.rng.uniform(-0.2, 0.3) * (np.minimum(shocks**2, 25) - 1)
        return shocks

    def ar1(self, memory: float, shocks: np.ndarray | None = None) -> np.ndarray:
        """A stationary autoregression of unit size that forgets its past over `memory` points."""
        weight = np.exp(-1 / memory)
        shocks = (self.normal() if shocks is None else shocks) * np.sqrt(1 - weight**2)
        shocks[0] = self.rng.standard_normal()
        return self.recur(shocks, weight)

    def smooth(self, values: np.ndarray, memory: float) -> np.ndarray:
        """An exponential moving average."""
        weight = np.exp(-1 / memory)
        return values[0] + self.recur((values - values[0]) * (1 - weight), weight)

    def cycle(self, wavelength: float, coherence: float) -> np.ndarray:
        """A wave of unit size whose phase drifts by a radian over `coherence` points."""
        drift = self.total(self.normal()) / np.sqrt(coherence)
        phase = 2 * np.pi * (self.time / wavelength + self.rng.random()) + drift
        overtone = self.rng.uniform(0, 0.5) * np.sin(2 * phase + self.rng.uniform(0, 7))
        return 1.3 * (np.sin(phase) + overtone)

    def events(self, spacing: float) -> np.ndarray:
        """True about once in `spacing` points."""
        return self.rng.random(self.size) < 1 / spacing

    def hold(self, values: np.ndarray, changes: np.ndarray) -> np.ndarray:
        """Keep each value until the next of `changes`."""
        past, futures = self.split(np.where(changes, np.arange(self.size), 0))
        past = np.maximum.accumulate(past)
        futures = np.maximum(np.maximum.accumulate(futures, 1), past[-1])
        return values[np.concatenate([past, futures.ravel()])]

    def matern(self, memory: float) -> np.ndarray:
        """Like `ar1`, but smooth: a Matern 3/2 process."""
        return 1.4 * self.smooth(self.ar1(memory), memory)

    def spells(self, share: float, duration: float) -> np.ndarray:
        """True for about `share` of the time, in runs of about `duration` points."""
        return self.hold(self.events(1 / share), self.events(max(1.0, duration)))

    def each_cycle(self, values: np.ndarray, period: int, start: int) -> np.ndarray:
        """Keep the value at the phase `start` for a whole cycle."""
        return self.hold(values, self.time % period == start)

    def standardise(self, values: np.ndarray) -> np.ndarray:
        span = values[: self.length + self.horizon]
        return ((values - span.mean()) / (span.std() + 1e-9)).clip(-12, 12)
