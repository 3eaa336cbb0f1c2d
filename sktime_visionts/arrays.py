"""From instances to the core's arrays, and back."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from .instances import Instance


def columns_of(instances: Sequence[Instance]) -> list[np.ndarray]:
    """Each variable of each instance, as a history."""
    return [column for instance in instances for column in instance.values.T]


def frequencies_of(instances: Sequence[Instance]) -> list[pd.offsets.BaseOffset | None]:
    """The frequency of each of `columns_of`."""
    return [instance.freq for instance in instances for _ in range(instance.values.shape[1])]


def forecast_steps(
    method: Callable[..., np.ndarray], instances: Sequence[Instance], steps: np.ndarray
) -> np.ndarray:
    """Call the core once, and pick each instance's `steps`: (instances * points, variables, ...)."""
    # For absolute dates, instances that end early wait for the others as trailing NaN.
    horizon = steps.max(1).min()
    waits = steps.max(1) - horizon
    padded = [
        instance._replace(values=np.pad(instance.values, [(0, wait), (0, 0)], constant_values=np.nan))
        if wait
        else instance
        for instance, wait in zip(instances, waits, strict=True)
    ]
    values = method(histories=columns_of(padded), horizon=horizon, freq=frequencies_of(instances))
    values = values.reshape(len(instances), -1, *values.shape[1:]).swapaxes(1, 2)
    values = values[np.arange(len(instances))[:, None], steps - waits[:, None] - 1]
    return values.reshape(steps.size, *values.shape[2:])
