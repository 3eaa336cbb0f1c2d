"""The images: each view is one patch, which shows the last 16 columns of one fold."""

from functools import lru_cache

import numpy as np

from ...base.windows import ratio
from .rows import zeroed

PIXELS = 16


def draw_views(residuals: np.ndarray, known: np.ndarray, folds: list[int], units: np.ndarray) -> np.ndarray:
    """The views side by side, as (series, 2, 16, 16 * views). The second channel marks padding and gaps."""
    channels = np.zeros((len(residuals), 2, PIXELS * max(folds)), np.float32)
    shown = min(residuals.shape[1], channels.shape[2])
    channels[:, 1] = 1
    channels[:, 0, -shown:], channels[:, 1, -shown:] = zeroed(residuals[:, -shown:]), ~known[:, -shown:]
    images = np.concatenate([fold_columns(channels[..., -PIXELS * fold :], fold) for fold in folds], -1)
    images[:, 0] = to_grey(images[:, 0], units.repeat(PIXELS, 1)[:, None])
    return images


def draw_future(values: np.ndarray, steps: range, fold: int) -> np.ndarray:
    """A forecast as the columns that continue a view. Their ends repeat its first and last value."""
    return np.arcsinh(fold_columns(np.pad(values, (steps.start, -steps.stop % fold), "edge"), fold))


def to_grey(values: np.ndarray, unit: np.ndarray) -> np.ndarray:
    """Values in their unit, with outliers compressed."""
    return np.arcsinh(ratio(values, unit))


def fold_columns(values: np.ndarray, fold: int) -> np.ndarray:
    """From (..., columns * fold) to (..., 16, columns)."""
    return resize(values.reshape(-1, fold)).reshape(*values.shape[:-1], -1, PIXELS).swapaxes(-1, -2)


def resize(columns: np.ndarray) -> np.ndarray:
    """Bring the last axis to 16 pixels, each the mean of the points that it covers."""
    return columns @ overlaps(columns.shape[-1])


@lru_cache(maxsize=64)
def overlaps(fold: int) -> np.ndarray:
    """The share of each point of a column in each of its pixels, as (fold, 16)."""
    edges, points = np.linspace(0, fold, PIXELS + 1), np.arange(fold)[:, None]
    shared = np.minimum(edges[1:], points + 1) - np.maximum(edges[:-1], points)
    return (shared.clip(0) * PIXELS / fold).astype(np.float32)
