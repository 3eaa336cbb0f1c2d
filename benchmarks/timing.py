"""What the speed benchmarks share: a clock, and series to forecast."""

import statistics
import time
from collections.abc import Callable

import numpy as np


def seconds(work: Callable[[], object], repeats: int = 3, warm_up: bool = True) -> float:
    """The median time of `work`."""
    if warm_up:
        work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def seasonal_series(count: int, length: int, period: int) -> np.ndarray:
    """A season, a random walk and noise."""
    rng = np.random.default_rng(0)
    wave = np.sin(2 * np.pi * (np.arange(length) / period + rng.random((count, 1))))
    return 20 + 3 * wave + rng.normal(0, 0.1, (count, length)).cumsum(1) + rng.normal(0, 0.5, (count, length))
