"""From tracks to the core's arrays, and back."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from .tracks import Track


def columns_of(tracks: Sequence[Track]) -> list[np.ndarray]:
    """Each variable of each track, as a history."""
    return [column for track in tracks for column in track.values.T]


def frequencies_of(tracks: Sequence[Track]) -> list[pd.offsets.BaseOffset | None]:
    """The frequency of each of `columns_of`."""
    return [track.freq for track in tracks for _ in range(track.values.shape[1])]


def forecast_steps(
    method: Callable[..., np.ndarray], tracks: Sequence[Track], steps: np.ndarray
) -> np.ndarray:
    """Call a method of the core once, and pick each track's `steps`: (tracks * points, variables, ...)."""
    # For absolute dates, tracks that end early wait for the others as trailing NaN.
    horizon = steps.max(1).min()
    waits = steps.max(1) - horizon
    padded = [
        track._replace(values=np.pad(track.values, [(0, wait), (0, 0)], constant_values=np.nan))
        if wait
        else track
        for track, wait in zip(tracks, waits, strict=True)
    ]
    values = method(histories=columns_of(padded), horizon=horizon, freq=frequencies_of(tracks))
    values = values.reshape(len(tracks), -1, *values.shape[1:]).swapaxes(1, 2)
    values = values[np.arange(len(tracks))[:, None], steps - waits[:, None] - 1]
    return values.reshape(steps.size, *values.shape[2:])
