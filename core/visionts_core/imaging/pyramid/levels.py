"""Guides from the plain course of a history: its levels, slopes and extremes."""

import numpy as np

from ...base.windows import ratio
from .rows import mean, median, pick, running_totals, zeroed
from .scales import Variogram
from .views import to_grey

_LEVEL_SPANS = [1, 2, 4, 8, 16, 64, 256, 1024, 4096]
_SLOPE_SPANS = [2, 4, 8, 16, 32, 128]
# A slope that was measured over n points levels off after this many times n steps.
_REACH = 6


class Levels:
    """Means of the latest points, and the slopes between them, over spans of many lengths.

    Attributes
    ----------
    levels
        (series, 13): the last value, the step from each mean to the next longer one, what the mean of
        a period and two medians add to those, and the median of the long run.
    trends
        (series, 7, steps): each slope, continued and damped.
    usual
        The mean of the last fourteen periods.
    """

    def __init__(
        self, residuals: np.ndarray, lengths: np.ndarray, period: int, steps: np.ndarray, scales: Variogram
    ) -> None:
        totals, lengths = running_totals(residuals[:, ::-1]), np.minimum(lengths, residuals.shape[1])

        def total(spans: np.ndarray) -> np.ndarray:
            return pick(totals, np.minimum(spans, lengths))

        spans = np.minimum([*_LEVEL_SPANS, period if period > 1 else 32], lengths)
        samples = residuals[:, -12:], residuals[:, -96:], residuals[:, :-4096:-5]
        means = np.concatenate([total(spans) / spans, *(median(part) for part in samples)], 1)
        self.levels = np.concatenate(
            [
                means[:, :1],
                1.5 * (means[:, 1:9] - means[:, :8]),
                means[:, 9:12] - means[:, [4, 4, 5]],
                means[:, 12:],
            ],
            1,
        )
        fortnight = np.minimum(14 * period, lengths)
        self.usual = total(fortnight) / fortnight

        nominal = np.array([*_SLOPE_SPANS, period if period > 1 else 2048])
        spans = np.maximum(np.minimum(nominal, lengths // 2), 1)
        rises, reach = (2 * total(spans) - total(2 * spans)) / spans, _REACH * nominal[:, None]
        self.trends = (rises / spans)[..., None] * (reach * (steps + 1) / (reach + steps + 1))

        latest, (first, second, sixteenth) = residuals[:, -16:], scales.at([1, 2, 16]).T[..., None]
        self.features = np.concatenate(
            [
                to_grey(zeroed(latest), second),
                to_grey(np.abs(zeroed(latest[:, -8:] - latest[:, -9:-1])), first) - 0.7,
                to_grey(means, sixteenth),
                to_grey(rises, scales.at(nominal)),
            ],
            1,
        )


def extremes(windows: np.ndarray, scales: Variogram) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The lowest and highest recent value, and how often the series rests there, stands still or rises."""
    recent = windows[:, -256:]
    lowest, highest = np.fmin.reduce(recent, 1, keepdims=True), np.fmax.reduce(recent, 1, keepdims=True)
    sharpness = ratio(20, scales.at([1]))
    changes = (recent[:, 1:] - recent[:, :-1]) * sharpness
    gaps = [(recent - lowest) * sharpness, (highest - recent) * sharpness, np.abs(changes)]
    rises = np.tanh(changes)
    shares = [3 * mean(np.exp(-np.minimum(gap, 30))) for gap in gaps]
    return lowest, highest, np.concatenate([*shares, 2 * mean(rises), 2 * mean(rises[:, -12:])], 1)
