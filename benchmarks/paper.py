"""The paper's tables beside the published figures, for each preset. Run again to resume."""

import argparse
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from visionts_core import VisionTS

from . import long_horizon, monash


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds long_horizon/ and monash/")
    parser.add_argument("--presets", nargs="+", default=["paper", "compact", "tuned", "small"])
    parser.add_argument(
        "--results", type=Path, default=Path("runs/paper.json"), help="delete it to start afresh"
    )
    parser.add_argument("--stride", type=int, help="between origins, in place of each data set's own")
    arguments = parser.parse_args()
    arguments.results.parent.mkdir(parents=True, exist_ok=True)
    results = json.loads(arguments.results.read_text()) if arguments.results.exists() else {}

    def remembered(key: str, measure: Callable[[], Any]) -> Any:
        if key not in results:
            results[key] = measure()
            arguments.results.write_text(json.dumps(results, indent=0))
        return results[key]

    rows: dict[str, dict[str, Any]] = {}
    for name, dataset in long_horizon.LONG_SETS.items():
        values, stride = (
            long_horizon.read_standardised(arguments.data, dataset),
            arguments.stride or dataset.stride,
        )
        rows[name] = dict(zip(["published MSE", "published MAE"], dataset.published, strict=True))
        for preset in arguments.presets:
            model = VisionTS(preset, dataset.context if preset == "paper" else None)
            measure = partial(long_horizon.score, model, values, dataset, stride=stride)
            scores = [
                remembered(f"{preset} {name} {h} {stride}", partial(measure, h))
                for h in long_horizon.HORIZONS
            ]
            rows[name] |= dict(zip([f"{preset} MSE", f"{preset} MAE"], np.mean(scores, 0), strict=True))
    table = pd.DataFrame(rows)
    print(table.assign(mean=table.mean(axis=1)).T.round(3).to_string())

    rows = {}
    for name, collection in monash.MONASH_SETS.items():
        series, rows[name] = monash.read_tsf(arguments.data, name), {"published": collection.published}
        for preset in arguments.presets:
            error, period = remembered(
                f"{preset} {name}", partial(monash.score, VisionTS(preset), series, collection)
            )
            rows[name] |= {preset: round(error, 2)} | ({"its period": period} if preset == "paper" else {})
    print(pd.DataFrame.from_dict(rows, orient="index").to_string())


if __name__ == "__main__":
    main()
