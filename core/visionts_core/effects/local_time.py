"""Tell whether a daily pattern follows the wall clock, as people do, or the sun."""

import numpy as np

from ..base.windows import known_mean, to_unit_range

_DAYS = 14
# The t statistic by which the sun must fit better.
_EVIDENCE = 2.0


def follows_the_sun(values: np.ndarray, skipped: np.ndarray, day: int) -> bool:
    """Whether the pattern of `day` steps kept its place at the clock changes, at which `skipped` moves."""
    gains = []
    for change in (np.flatnonzero(np.diff(skipped[: len(values)])) + 1).tolist():
        days = min(change // day, _DAYS)
        around = values[change - days * day : change + _DAYS * day].astype(float)
        if not days or not np.isfinite(around).any():
            continue
        around = to_unit_range(np.append(around, np.nanmean(around))[None])[0][0, :-1]
        profile, after = known_mean(around[: days * day].reshape(days, day).T), around[days * day :]
        by_sun = np.resize(profile, len(after))
        by_wall = np.resize(np.roll(profile, skipped[change - 1] - skipped[change]), len(after))
        rest = after - (by_sun + by_wall) / 2
        gains.append((by_sun - by_wall) * (rest - known_mean(rest)))
    gain = np.nan_to_num(np.concatenate([[], *gains]))
    return bool(gain.sum() > _EVIDENCE * np.sqrt(gain @ gain))
