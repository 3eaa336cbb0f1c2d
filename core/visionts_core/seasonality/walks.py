"""Tell a season from the swings of a random walk, which repeat by chance far more often than noise does."""

import numpy as np

from ..base.profiles import cycle_weights, last_cycles, mean_cycle
from ..base.windows import autocorrelation, known_mean, ratio

# Normal scores: for a season in the changes, and for changes that undo each other.
_SEASONAL, _REVERTING, _RETURNING = 2.45, 1.75, 2.35


def unlike_a_walk(windows: np.ndarray, period: int, repeats: int, candidates: np.ndarray) -> np.ndarray:
    """For each row, whether its changes repeat with the period, or else are not those of a walk."""
    changes = np.diff(windows)
    cycles = last_cycles(changes - known_mean(changes)[:, None], period, repeats)
    cycles = cycles * np.sqrt(cycle_weights(cycles))
    known, profile = ~np.isnan(cycles), mean_cycle(cycles)[0]
    residuals = np.where(known, cycles - profile[:, None], 0).reshape(len(windows), -1)
    count = known.sum((1, 2))
    freedom = np.maximum(count - known.any(1).sum(1), 1)

    # An F test that favours the low harmonics, where most seasons lie.
    harmonics = np.arange(1, period // 2 + 1)
    weights, terms = 1 / harmonics, np.where(2 * harmonics == period, 1, 2)
    power = np.abs(np.fft.rfft(profile)[:, 1:]) ** 2 @ (weights * terms) / (weights @ terms)
    noise = (residuals**2).sum(1) / freedom * ratio(1, known.sum(1)).sum(1)
    score = _normal_score(power / (noise + 1e-20), (weights @ terms) ** 2 / (weights**2 @ terms), freedom)
    reverting = -autocorrelation(residuals, 1)[:, 1] * np.sqrt(freedom)

    # A walk drifts as far in a period as its steps add up to. Overlapping drifts have little freedom.
    drifts = windows[:, period:] - windows[:, :-period]
    spans = np.maximum(np.isfinite(drifts).sum(1) / period, 1)
    expected = (
        period * known_mean(cycles.reshape(len(windows), -1) ** 2) * (1 - 1 / spans + 1 / (3 * spans**2))
    )
    spread = ratio(known_mean((drifts - known_mean(drifts)[:, None]) ** 2), expected)
    returning = -_normal_score(spread, 1.5 * spans + 1, count)
    # Each further candidate gives chance another try.
    excess = np.max([score - _SEASONAL, reverting - _REVERTING, returning - _RETURNING], 0)
    return excess > 0.6 * np.log(np.maximum(candidates, 1))


def _normal_score(f: np.ndarray, numerator: np.ndarray | float, denominator: np.ndarray) -> np.ndarray:
    """Paulson's approximation, for an F statistic with these degrees of freedom."""
    root, first, second = np.cbrt(f), 2 / (9 * numerator), 2 / (9 * denominator)
    return ((1 - second) * root - 1 + first) / np.sqrt(first + second * root**2)
