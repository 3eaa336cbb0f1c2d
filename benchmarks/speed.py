"""Time presets beside the authors' package and Chronos, in one run. Needs the `peers` extra."""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from visionts_core import VisionTS
from visionts_core.backbone.linear import FrozenLinear
from visionts_core.data.histories import Inputs, read_histories
from visionts_core.pipeline.batches import draw, plan_batches
from visionts_core.pipeline.prepare import prepare

from .peers import Peer, load_peers, visionts_training
from .timing import Work, race, seasonal_series, seconds

TIMES_FILE = Path("runs/speed.json")
# series, length, horizon, period, frequency
WORKLOADS = {
    "2880 to 96, 256 series": (256, 2880, 96, 24, "h"),
    "120 to 18, 1000 series": (1000, 120, 18, 12, "MS"),
    "2880 to 96, one series": (1, 2880, 96, 24, "h"),
}


def at_best_batch_size(peer: Peer, histories: np.ndarray, horizon: int, period: int) -> tuple[Work, int]:
    """The peer's work and its number of series, among the sizes that take under two seconds or so."""
    times, size = {1: seconds(peer(histories[:1], horizon, period))}, 4
    while size <= len(histories) and size * min(times.values()) < 2:
        times[size] = seconds(peer(histories[:size], horizon, period), 1) / size
        size *= 4
    best = min(times, key=times.__getitem__)
    return peer(histories[:best], horizon, period), best


def share_of_product_rate(model: VisionTS) -> float:
    """The network's rate of floating-point operations, over that of one large matrix product."""
    network, hardware, preset = model._network(), model._hardware(), model._preset()
    (block,) = prepare(read_histories(Inputs(seasonal_series(256, 2880, 24), 24)), 96, preset)
    batch = plan_batches(block, preset, network.canvas, hardware.tokens_per_batch)[0]
    (rendering,) = draw(batch, network.canvas.patch)
    run = torch.inference_mode()(partial(network, rendering.images, rendering.geometry.grid))

    counts: list[int] = []
    hooks = [
        layer.register_forward_hook(lambda _, x, y: counts.append(2 * x[0].numel() * y.shape[-1]))
        for layer in network.modules()
        if isinstance(layer, FrozenLinear)
    ]
    run()
    for hook in hooks:
        hook.remove()
    square = torch.randn(4096, 4096).to(hardware.device, hardware.dtype)
    product = FrozenLinear(square, None, hardware)
    times = race({"network": run, "product": lambda: product(square)[0, 0].item()}, rounds=9)
    return sum(counts) / times["network"] / (2 * 4096**3 / times["product"])


def finetuning_times(presets: list[str], device: str) -> pd.Series:
    """Seconds a window for 120 to 18 points. Only ours include loading and the validation."""
    series = seasonal_series(16, 600, 12)
    works = {"visionts": visionts_training(series[:8, :138], 18, 12, device)}
    sizes = {"visionts": 8} | {preset: 256 if preset == "paper" else 1024 for preset in presets}
    for preset in presets:
        model = VisionTS(preset, 120, device=device, progress=False)
        works[preset] = partial(model.finetune, series, 18, 12, max_steps=sizes[preset] // 32)
    works["visionts"]()
    return pd.Series(race(works, rounds=1)) / pd.Series(sizes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--presets", nargs="+", default=["tuned", "compact", "paper"])
    parser.add_argument("--device", default="cpu")
    arguments = parser.parse_args()

    columns = {}
    for name, (count, length, horizon, period, freq) in WORKLOADS.items():
        histories = seasonal_series(count, length, period)
        works, sizes = {}, {}
        for label, peer in load_peers(arguments.device).items():
            works[label], sizes[label] = at_best_batch_size(peer, histories, horizon, period)
        for preset in arguments.presets:
            for dtype in ("auto", "float32"):
                model = VisionTS(
                    preset,
                    length if preset == "paper" else None,
                    device=arguments.device,
                    dtype=dtype,
                    progress=False,
                )
                # A few batches tell the speed of the slower presets.
                some = histories[
                    : {"paper": 14, "compact": 250}.get(preset) if arguments.device == "cpu" else None
                ]
                model.predict(some[:128], horizon, period, freq)
                label = f"{preset}, {dtype}"
                works[label], sizes[label] = partial(model.predict, some, horizon, period, freq), len(some)
        times = pd.Series(race(works, 5, repeats=3) if count == 1 else race(works)) / pd.Series(sizes)
        columns[name, "ms a series"] = 1000 * times
        columns[name, "x visionts"] = times["visionts"] / times
    TIMES_FILE.parent.mkdir(exist_ok=True)
    pd.DataFrame({name: columns[name, "ms a series"] for name in WORKLOADS}).to_json(TIMES_FILE)
    print(pd.DataFrame(columns).round(2).to_string())
    times = finetuning_times(arguments.presets, arguments.device)
    table = pd.DataFrame({"fine-tuning, ms a window": 1000 * times, "x visionts": times["visionts"] / times})
    print(table.round(1).to_string())
    share = share_of_product_rate(VisionTS(device=arguments.device))
    print(f"The tuned network runs at {share:.0%} of the matrix-product rate.")


if __name__ == "__main__":
    main()
