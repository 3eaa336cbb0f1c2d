"""Time presets beside the authors' package and Chronos, in one run. Needs the `peers` extra."""

import argparse
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from visionts_core import VisionTS

from .peers import Peer, load_peers, visionts_training
from .timing import Work, race, seasonal_series, seconds

TIMES_FILE = Path("runs/speed.json")
# series, length, horizon, period, frequency
Workload = tuple[int, int, int, int, str]
WORKLOADS = {
    "2880 to 96, 256 series": (256, 2880, 96, 24, "h"),
    "120 to 18, 1000 series": (1000, 120, 18, 12, "MS"),
    "2880 to 96, one series": (1, 2880, 96, 24, "h"),
    "120 to 18, one series": (1, 120, 18, 12, "MS"),
}


def at_best_batch_size(peer: Peer, histories: np.ndarray, horizon: int, period: int) -> tuple[Work, int]:
    """The peer's work and its number of series, among the sizes that take under two seconds or so."""
    times, size = {1: seconds(peer(histories[:1], horizon, period))}, 4
    while size <= len(histories) and size * min(times.values()) < 2:
        times[size] = seconds(peer(histories[:size], horizon, period), 1) / size
        size *= 4
    best = min(times, key=times.__getitem__)
    return peer(histories[:best], horizon, period), best


def finetuning_times(presets: list[str], device: str) -> pd.Series:
    """Seconds a window for up to 120 to 18 points, in float32. Only ours include loading and validation."""
    works = {"visionts": visionts_training(seasonal_series(8, 138, 12), 18, 12, device)}
    sizes = {"visionts": 8} | {preset: {"paper": 128, "compact": 512}.get(preset, 4096) for preset in presets}
    for preset in presets:
        # Each series holds back 7 windows, so a short run validates about as little as a long one.
        series = seasonal_series(sizes[preset] // 14, 160, 12)
        model = VisionTS(preset, 120, device=device, dtype="float32", progress=False)
        works[preset] = partial(model.finetune, series, 18, 12, max_steps=sizes[preset] // 32)
    works["visionts"]()
    return pd.Series(race(works, rounds=1)) / pd.Series(sizes)


def forecasting_times(workload: Workload, presets: list[str], device: str) -> pd.Series:
    """Seconds a series for each peer, and for each preset in its default precision and in float32."""
    count, length, horizon, period, freq = workload
    histories, works, sizes = seasonal_series(count, length, period), {}, {}
    for label, peer in load_peers(device).items():
        works[label], sizes[label] = at_best_batch_size(peer, histories, horizon, period)
    for preset, dtype in product(presets, ["auto", "float32"]):
        model = VisionTS(
            preset, length if preset == "paper" else None, device=device, dtype=dtype, progress=False
        )
        # A few batches tell the speed of the slower presets.
        some = histories[: {"paper": 7, "compact": 64}.get(preset) if device == "cpu" else None]
        label = f"{preset}, {dtype}"
        works[label], sizes[label] = partial(model.predict, some, horizon, period, freq), len(some)
        works[label]()
    return pd.Series(race(works, repeats=3 if count == 1 else 1)) / pd.Series(sizes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--presets", nargs="+", default=["tuned", "small", "compact", "paper"])
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--finetuning", action="store_true", help="time fine-tuning in place of forecasts")
    arguments = parser.parse_args()

    if arguments.finetuning:
        times = finetuning_times(arguments.presets, arguments.device)
        table = pd.DataFrame({"ms a window": 1000 * times, "x visionts": times["visionts"] / times})
        print(table.round(1).to_string())
        return
    milliseconds = {}
    for name, workload in WORKLOADS.items():
        times = milliseconds[name] = 1000 * forecasting_times(workload, arguments.presets, arguments.device)
        ratios = {f"x {peer}": times[peer] / times for peer in load_peers(arguments.device)}
        print(f"\n{name}\n{pd.DataFrame({'ms a series': times} | ratios).round(2).to_string()}", flush=True)
    TIMES_FILE.parent.mkdir(exist_ok=True)
    pd.DataFrame(milliseconds).to_json(TIMES_FILE)


if __name__ == "__main__":
    main()
