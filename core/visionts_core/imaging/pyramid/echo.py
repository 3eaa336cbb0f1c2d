"""Guides from one calendar cycle ago. They need no proof of a season, so one past feast is enough."""

import numpy as np
from scipy.ndimage import median_filter

from ...base.windows import ratio
from .rows import mean, pick, zeroed

_SHORTEST_CYCLE, _LONGEST_CYCLE = 12, 400


def echo(
    residuals: np.ndarray, cycle: float, period: int, steps: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """What followed this point a cycle ago, as (series, 2, steps): the fine detail, and the level's course.

    The features tell how well each has repeated so far, and how spiky the detail is.
    """
    # A year of days is taken as 52 weeks, so that weekdays match.
    lag, series = period * round(cycle / period), len(residuals)
    if not _SHORTEST_CYCLE <= lag <= min(_LONGEST_CYCLE, residuals.shape[1] - 1):
        return np.zeros((series, 2, len(steps))), np.zeros((series, 5))
    values = np.full((series, 2 * lag), np.nan, np.float32)
    values[:, -residuals.shape[1] :] = residuals[:, -2 * lag :]
    known, reach = ~np.isnan(values), max(lag // 24, 4)
    first = pick(values, known.argmax(1)[:, None])
    level = _running_median(np.where(known, values, first), reach)
    detail, pairs = zeroed(values - level), known[:, :lag]
    course = level[:, lag:] - level[:, lag - 1 : lag]
    course -= course[:, -1:] * np.arange(1, lag + 1) / lag

    count = pairs.sum(1, keepdims=True)
    slopes = np.diff(level, prepend=level[:, :1])
    sizes = np.abs(detail[:, lag:])
    features = [
        *(2 * _correlation(part[:, :lag] * pairs, part[:, lag:] * pairs) for part in (detail, slopes)),
        *(
            np.log1p(count) / 2,
            2 * count / lag,
            np.log1p(ratio(sizes.max(1, keepdims=True), mean(sizes))) - 1,
        ),
    ]
    guides = np.stack([detail[:, lag:], course], 1)[..., steps % lag]
    return guides * (count > 0)[..., None], np.concatenate(features, 1) * (count > 0)


def _running_median(values: np.ndarray, reach: int) -> np.ndarray:
    """scipy is far faster on one long row, so the rows are laid end to end with their own margins."""
    padded = np.concatenate([values[:, reach:0:-1], values, values[:, -2 : -2 - reach : -1]], 1)
    return median_filter(padded.ravel(), 2 * reach + 1).reshape(padded.shape)[:, reach:-reach]


def _correlation(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Outliers count by their roots only."""
    first, second = (np.sign(each) * np.sqrt(np.abs(each)) for each in (first, second))
    return ratio(np.vecdot(first, second), np.sqrt(np.vecdot(first, first) * np.vecdot(second, second)))[
        :, None
    ]
