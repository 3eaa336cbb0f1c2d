"""Growth steadier than grey levels can show."""

import numpy as np

from ..base.windows import known_mean, mean_change

# Growth is steady if it is this many times its own deviation.
_STEADINESS = 8


def steady_growth(windows: np.ndarray, period: int) -> np.ndarray:
    """The part of each slope that stands far above its own variation, which for most series is none."""
    mean = mean_change(windows, period)
    departures = windows[:, period:] - windows[:, :-period] - mean[:, None]
    excess = np.maximum(np.abs(mean) - _STEADINESS * np.sqrt(known_mean(departures**2)), 0)
    return np.sign(mean) * excess * (np.isfinite(departures).sum(1) > 3) / period
