"""The kinds of output that sktime asks for, each as two calls on the core: ahead, and in sample."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from visionts_core import Distribution, VisionTS


class Output(NamedTuple):
    """`ahead` gives (origins, steps, *cell). `in_sample` gives (positions, *cell) for each history."""

    cell: tuple[int, ...]
    ahead: Callable[..., np.ndarray]
    in_sample: Callable[..., list[np.ndarray]]


def points(model: VisionTS, period: int | str) -> Output:
    """Point forecasts."""
    return Output((), partial(model.predict, period=period), partial(model.predict_in_sample, period=period))


def quantiles(model: VisionTS, period: int | str, levels: np.ndarray) -> Output:
    """Quantiles at these levels."""
    ahead = partial(model.predict_quantiles, levels=levels, period=period)
    return Output(levels.shape, ahead, _in_sample(model, period, lambda each: each.quantiles(levels)))


def fields(model: VisionTS, period: int | str) -> Output:
    """The fields of the distribution."""

    def ahead(histories: list, **options: Any) -> np.ndarray:
        return _stacked(model.predict_distribution(histories, period=period, **options))

    return Output((len(Distribution._fields),), ahead, _in_sample(model, period, _stacked))


def _in_sample(
    model: VisionTS, period: int | str, summary: Callable[[Distribution], np.ndarray]
) -> Callable[..., list[np.ndarray]]:
    return lambda histories, **options: [
        summary(each) for each in model.predict_in_sample_distribution(histories, period, **options)
    ]


def _stacked(distribution: Distribution) -> np.ndarray:
    return np.stack(np.broadcast_arrays(*distribution), -1)
