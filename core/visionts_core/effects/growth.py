"""Growth steadier than grey levels can show."""

import numpy as np

from ..base.windows import fitted_line, known_mean, mean_change, ratio

# Growth is steady if it is this many times its own deviation.
_STEADINESS = 8
_LINE_CYCLES, _LINE_SHARE = 48, 0.75


def steady_growth(windows: np.ndarray, period: int) -> np.ndarray:
    """The part of each slope that stands far above its own variation, which for most series is none."""
    mean = mean_change(windows, period)
    departures = windows[:, period:] - windows[:, :-period] - mean[:, None]
    excess = np.maximum(np.abs(mean) - _STEADINESS * np.sqrt(known_mean(departures**2)), 0)
    return np.sign(mean) * excess * (np.isfinite(departures).sum(1) > 3) / period


def follows_a_line(values: np.ndarray, period: int) -> bool:
    """Whether a straight line explains most of how the means of the latest cycles vary."""
    cycles = values[len(values) % period :].reshape(-1, period)[-_LINE_CYCLES:]
    time = np.flatnonzero(~np.isnan(cycles).all(1))
    levels = known_mean(cycles[time])
    levels = ratio(levels - levels.mean(), np.ptp(levels))
    return bool(fitted_line(levels, time) @ levels > _LINE_SHARE * (levels @ levels))
