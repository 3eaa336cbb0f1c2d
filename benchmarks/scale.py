"""Time and peak memory as the number of series, or the length of one, grows."""

import argparse
import resource
from functools import partial

import numpy as np
from visionts_core import VisionTS

from .timing import seconds


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--series", type=int, default=100_000)
    count = parser.parse_args().series

    points = np.random.default_rng(0).normal(size=max(count * 200, 10_000_000))
    many = points[: count * 200].reshape(count, 200)
    many += 3 * np.sin(2 * np.pi * np.arange(200) / 12)
    model, before = VisionTS(progress=False), peak_megabytes()
    for length in (100_000, 10_000_000):
        time = seconds(partial(model.predict, [points[:length]], 18, freq="MS"), 9)
        print(f"one series of {length:,} points: {1000 * time:.1f} ms")
    for size in (count // 50, count):
        time = seconds(partial(model.predict, many[:size], 18, freq="MS"), 1, warm_up=False)
        print(f"{size:,} series of 200 points: {1000 * time / size:.2f} ms a series")
    print(f"peak memory beyond the data and the imports: {peak_megabytes() - before:.0f} MB")


if __name__ == "__main__":
    main()
