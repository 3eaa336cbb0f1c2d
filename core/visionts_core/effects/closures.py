"""Phases at which a series is exactly zero in every cycle: closed days, and nights."""

import numpy as np

from ..base.profiles import last_cycles, mean_cycle

# A phase is closed if the recent cycles show it so. Older ones tell whether it may open again.
FEWEST, _RECENT, _CERTAIN, REPEATS = 3, 12, 24, 104
# The chance that zeros as frequent as those at the other phases would line up so.
_CHANCE = 0.01


def closures(windows: np.ndarray, period: int, steps: range) -> tuple[np.ndarray, np.ndarray]:
    """Which steps are closed, and the standard error of forecasting zero there: both (series, steps)."""
    cycles = last_cycles(windows, period, REPEATS)
    zeros, known = (cycles[:, -_RECENT:] == 0).sum(1), np.isfinite(cycles[:, -_RECENT:]).sum(1)
    closed = (zeros == known) & (known >= FEWEST)
    # Sparse demand leaves phases empty by chance, but then the others are mostly zero too.
    rate = ((zeros * ~closed).sum(1) + 0.5) / ((known * ~closed).sum(1) + 1)
    closed &= (period * rate[:, None] ** known < _CHANCE) & (zeros < known).any(1, keepdims=True)

    ahead, phases = np.divmod(np.array(steps), period)
    sizes, seen = mean_cycle(np.abs(cycles))[0], np.isfinite(cycles).sum(1).clip(1, _CERTAIN)
    unseen = sizes.mean(1, keepdims=True) * (1 / seen - 1 / _CERTAIN)
    return closed[:, phases], unseen[:, phases] + sizes[:, phases] * np.minimum((ahead + 1) / _RECENT, 1)
