"""Growth steadier than grey levels can show."""

import numpy as np

from ..base.windows import mean_change, ratio

# Growth is steady if it is this many times its own deviation.
_STEADINESS = 8


def steady_growth(windows: np.ndarray, period: int) -> np.ndarray:
    """The part of each slope that stands far above its own variation, which for most series is none."""
    mean = mean_change(windows, period)
    departures = windows[:, period:] - windows[:, :-period] - mean[:, None]
    count = np.isfinite(departures).sum(1)
    deviation = np.sqrt(ratio(np.nansum(departures**2, 1), count))
    return np.sign(mean) * np.maximum(np.abs(mean) - _STEADINESS * deviation, 0) * (count > 3) / period
