"""Past periods as candidates for the future: how like the present each one was, and what followed it.

The network paints what makes a good match, so it can follow a pattern that keeps to no one cycle.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...base.windows import ratio, total
from .rows import zeroed
from .views import PIXELS, resize

ANALOGUES, LIKENESSES, GAPS = 56, 24, 3
# A match is judged on this many periods, of which the latest count most.
_RUN_UP = 7
_RECENCY = 0.8 ** np.arange(_RUN_UP, dtype=np.float32)[:, None]
# Smaller differences may be rounding error, which must not be magnified.
_RESOLUTION = 0.02
_LAGS = np.arange(1, ANALOGUES + 1)
_KINDS_OF_LAG = np.stack(
    [np.log(_LAGS), _LAGS / 20, _LAGS == 1, _LAGS == 2, _LAGS % 2 == 0, _LAGS % 7 == 0, _LAGS == 52]
)


class Analogues(NamedTuple):
    """The moments one, two, three... periods ago. Arrays are (series, any, analogues), but for `features`.

    Attributes
    ----------
    likeness
        Distances from the present, and facts about the lag. The last is 1, or 0 before the history begins.
    sequels
        For each step, the residual that followed, moved by the gap between the two periods' means.
    gaps
        That gap, and what those of the last points and of the whole run-ups add to it.
    features
        How good the best and the obvious matches are.
    """

    likeness: np.ndarray
    sequels: np.ndarray
    gaps: np.ndarray
    features: np.ndarray


def find_analogues(
    residuals: np.ndarray, patterns: np.ndarray, seasons: np.ndarray, period: int, steps: np.ndarray
) -> Analogues:
    """The inputs are in units of a period's typical change. `seasons` is the `patterns` plus the profile."""
    series, points = residuals.shape
    count = min(points // period - 1, ANALOGUES)
    shown = min(points, (count + _RUN_UP) * period)
    observed = (residuals[:, -shown:] + seasons[:, points - shown : points]).reshape(series, -1, period)
    # Newest first, and with the phases before the periods, which makes the sums over them fast.
    cycles = np.full((series, min(period, PIXELS), count + _RUN_UP), np.nan, np.float32)
    cycles[..., : shown // period] = (observed if period <= PIXELS else resize(observed))[:, ::-1].mT
    pairs = sliding_window_view(~np.isnan(cycles[:, 0, 1:]), count, 1)
    valid = pairs[:, :1]

    ends = zeroed(observed[:, -1:, -1] - observed[:, -2 : -2 - count : -1, -1])
    anomalies = zeroed(residuals[:, -count * period :]).reshape(series, count, period)[:, ::-1]
    distances, gaps = _distances(cycles, pairs, ends, anomalies)
    distances *= valid
    typical = ratio(total(distances), valid.sum(2))
    likeness = np.concatenate(
        [
            np.log(distances / np.maximum(typical[..., None], _RESOLUTION) + 0.15),
            4 * _repetition(cycles, count)[:, None] * valid,
            2 * pairs.mean(1, keepdims=True),
            np.broadcast_to(_KINDS_OF_LAG[:, :count], (series, len(_KINDS_OF_LAG), count)),
            valid,
        ],
        1,
        dtype=np.float32,
    )

    back, steps = _LAGS[:count] * period, steps[:, None]
    sequels = zeroed(residuals[:, points - back + steps % back]) + gaps[:, :1]
    sequels += patterns[:, points - back + steps] - patterns[:, points + steps]
    return Analogues(likeness, sequels * valid, gaps * valid, _features(likeness * valid, typical))


def _distances(
    cycles: np.ndarray, pairs: np.ndarray, ends: np.ndarray, anomalies: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """How far each analogue lies from the present in shape, level and size, and its gaps."""
    count = pairs.shape[2]
    # (series, phases, run-up, analogues)
    differences = zeroed(cycles[..., :_RUN_UP, None] - sliding_window_view(cycles[..., 1:], count, 2))
    offsets, weights = differences.mean(1), pairs * _RECENCY
    weights = ratio(weights, weights.sum(1, keepdims=True))
    shapes = np.abs(differences - offsets[:, None]).mean(1)
    gap, drift = offsets[:, 0], (weights * offsets).sum(1)
    late = differences[:, -max(cycles.shape[1] // 4, 1) :, 0]
    compared = zeroed(cycles[..., : count + 1])
    levels = compared.mean(1, keepdims=True)
    centred = compared - levels
    sizes = np.abs(centred).mean(1)
    forms = centred / np.maximum(sizes[:, None], _RESOLUTION + 1e-3 * np.abs(levels))
    distances = [
        *(shapes[:, 0], (weights * shapes).sum(1), np.abs(differences[:, :, 0]).mean(1)),
        *(
            np.abs(forms[..., :1] - forms[..., 1:]).mean(1),
            (weights * np.abs(offsets - drift[:, None])).sum(1),
        ),
        *(shapes[:, 1], np.abs(late).mean(1), np.abs(late - gap[:, None]).mean(1)),
        *(gap, gap - offsets[:, 1], drift, sizes[:, :1] - sizes[:, 1:], ends),
        # An odd sequel, such as a holiday, is unlikely to come again.
        total(np.abs(anomalies - total(anomalies)[..., None] / anomalies.shape[2])) / anomalies.shape[2],
    ]
    return np.abs(np.stack(distances, 1)), np.stack([gap, ends - gap, drift - gap], 1)


def _repetition(cycles: np.ndarray, count: int) -> np.ndarray:
    """The autocorrelation of the changes from period to period, at each analogue's lag."""
    changes = np.arcsinh(zeroed(cycles[..., :-1] - cycles[..., 1:]))
    recent = changes[..., :32]
    rows = np.arange(recent.shape[2])[:, None]
    products = recent.mT @ np.concatenate([changes, np.zeros_like(recent)], 2)
    sums = products[:, rows, rows + np.arange(count + 1)].sum(1)
    return (sums[:, 1:] / np.maximum(sums[:, :1], _RESOLUTION)).clip(-1, 1)


def _features(likeness: np.ndarray, typical: np.ndarray) -> np.ndarray:
    padded = np.zeros((*likeness.shape[:2], ANALOGUES), np.float32)
    padded[..., : likeness.shape[2]] = likeness
    distances, repetition = padded[:, :5], padded[:, 14]
    features = [
        *(distances.min(2).clip(max=0), distances[..., 0], distances[..., 1], distances[..., 6]),
        *(repetition[:, [1, 2, 3, 6, 51]], np.log(typical[:, [0, 1, 4, 8]] + 0.05)),
    ]
    return np.concatenate(features, 1)
