"""What the speed benchmarks share: a clock, and series to forecast."""

import statistics
import time
from collections.abc import Callable

import numpy as np

Work = Callable[[], object]


def seconds(work: Work, repeats: int = 3, warm_up: bool = True) -> float:
    """The median time of `work`."""
    if warm_up:
        work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def race(works: dict[str, Work], rounds: int = 3, repeats: int = 1) -> dict[str, float]:
    """The median time of each work. They take turns, so that a slow spell of the machine hits all."""
    times = [[seconds(work, repeats, warm_up=False) for work in works.values()] for _ in range(rounds)]
    return dict(zip(works, np.median(times, 0).tolist(), strict=True))


def seasonal_series(count: int, length: int, period: int) -> np.ndarray:
    """A season, a random walk and noise."""
    rng = np.random.default_rng(0)
    wave = np.sin(2 * np.pi * (np.arange(length) / period + rng.random((count, 1))))
    return 20 + 3 * wave + rng.normal(0, 0.1, (count, length)).cumsum(1) + rng.normal(0, 0.5, (count, length))
