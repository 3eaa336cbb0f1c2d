"""Time presets beside the authors' package and Chronos, in one run. Needs the `peers` extra."""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from visionts_core import VisionTS
from visionts_core.histories import read_histories
from visionts_core.linear import FrozenLinear
from visionts_core.pipeline import draw, plan_batches
from visionts_core.tasks import prepare

from .peers import Peer, load_peers
from .timing import seasonal_series, seconds

TIMES_FILE = Path("runs/speed.json")
# series, length, horizon, period, frequency
WORKLOADS = {
    "2880 to 96, 256 series": (256, 2880, 96, 24, "h"),
    "120 to 18, 1000 series": (1000, 120, 18, 12, "MS"),
    "2880 to 96, one series": (1, 2880, 96, 24, "h"),
}


def best_time(peer: Peer, histories: np.ndarray, horizon: int, period: int, device: str) -> float:
    """Seconds a series, at the best batch size among those that take under two seconds or so."""
    best, size = np.inf, 1
    while size <= len(histories) and (size == 1 or size * best < 2):
        work = peer(histories[:size], horizon, period)
        best, size = (
            min(best, seconds(work, repeats=3 if size == 1 else 1) / size),
            size * 4,
        )
    return best


def share_of_product_rate(model: VisionTS) -> float:
    """The network's rate of floating-point operations, over that of one large matrix product."""
    network, hardware, preset = model._network(), model._hardware(), model._preset()
    (block,) = prepare(read_histories(seasonal_series(256, 2880, 24), 24, None), 96, preset)
    batch = plan_batches(block.tasks, preset, network.canvas, hardware.tokens_per_batch)[0]
    (scene,) = draw(batch, network.canvas.patch)
    run = torch.inference_mode()(partial(network, scene.images, scene.geometry.grid))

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
    return sum(counts) / seconds(run) / (2 * 4096**3 / seconds(lambda: product(square)[0, 0].item()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--presets", nargs="+", default=["tuned", "compact", "paper"])
    parser.add_argument("--device", default="cpu")
    arguments = parser.parse_args()

    columns = {}
    for name, (count, length, horizon, period, freq) in WORKLOADS.items():
        histories = seasonal_series(count, length, period)
        times = {
            label: best_time(peer, histories, horizon, period, arguments.device)
            for label, peer in load_peers(arguments.device).items()
        }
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
                work = partial(model.predict, some, horizon, period, freq)
                times[f"{preset}, {dtype}"] = seconds(work, 9 if count == 1 else 3, warm_up=False) / len(some)
        columns[name, "ms a series"] = 1000 * pd.Series(times)
        columns[name, "x visionts"] = times["visionts"] / pd.Series(times)
    TIMES_FILE.parent.mkdir(exist_ok=True)
    pd.DataFrame({name: columns[name, "ms a series"] for name in WORKLOADS}).to_json(TIMES_FILE)
    print(pd.DataFrame(columns).round(2).to_string())
    share = share_of_product_rate(VisionTS(device=arguments.device))
    print(f"The tuned network runs at {share:.0%} of the matrix-product rate.")


if __name__ == "__main__":
    main()
