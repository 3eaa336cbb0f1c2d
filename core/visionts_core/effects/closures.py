"""Phases at which a series is exactly zero, cycle after cycle: closed days, and nights."""

import numpy as np

from ..base.profiles import last_cycles, mean_cycle

FEWEST, REPEATS = 3, 104
# The cycles that show a new closure; one with rare openings; and one that will last.
_LATEST, _RECENT, _CERTAIN = 4, 12, 24
# The chance that zeros as frequent as those at the other phases would line up so.
_CHANCE = 0.01
# Zeros are the exception if the open phases have a smaller share of them than this.
_RARE = 0.1


def closures(windows: np.ndarray, period: int, steps: range) -> tuple[np.ndarray, np.ndarray]:
    """Which steps are closed, and the standard error of forecasting zero there: both (series, steps)."""
    cycles = last_cycles(windows, period, REPEATS)
    sizes, seen = np.abs(cycles), np.isfinite(cycles).sum(1)
    # Sparse demand leaves phases empty by chance, but then the others are often zero too.
    always = _closed_throughout(cycles, FEWEST)
    always &= period * _zero_share(cycles, ~always) ** seen < _CHANCE
    latest, recent = cycles[:, -_LATEST:], cycles[:, -_RECENT:]
    mostly = ((recent == 0).sum(1) >= _RECENT - 2) & (cycles[:, -2:] == 0).any(1)
    lately = always | mostly | _closed_throughout(latest, _LATEST)
    lately &= np.maximum(_zero_share(cycles, ~lately), _zero_share(latest, ~lately)) < _RARE

    ahead, phases = np.divmod(np.array(steps), period)
    usual = mean_cycle(sizes)[0]
    unseen = usual.mean(1, keepdims=True) * (1 / seen.clip(1, _CERTAIN) - 1 / _CERTAIN)
    error = unseen + mean_cycle(sizes[:, -_RECENT:])[0]
    closed = (always | lately) & usual.any(1, keepdims=True)
    return closed[:, phases], error[:, phases] + usual[:, phases] * np.minimum((ahead + 1) / _RECENT, 1)


def _closed_throughout(cycles: np.ndarray, fewest: int) -> np.ndarray:
    zeros = (cycles == 0).sum(1)
    return (zeros == np.isfinite(cycles).sum(1)) & (zeros >= fewest)


def _zero_share(cycles: np.ndarray, phases: np.ndarray) -> np.ndarray:
    """For each row, the chance of a zero at these phases, by Jeffreys' rule."""
    zeros, known = (
        (each.sum(1) * phases).sum(1, keepdims=True) for each in (cycles == 0, np.isfinite(cycles))
    )
    return (zeros + 0.5) / (known + 1)
