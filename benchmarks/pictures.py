"""Draw the pictures of the docs. The chart needs the results of `benchmarks.suite` and `benchmarks.speed`."""

import numpy as np
import pandas as pd
from matplotlib import pyplot
from matplotlib.figure import Figure
from sktime.datasets import load_airline

from sktime_visionts import VisionTSForecaster

from .speed import TIMES_FILE
from .suite import MASE_FILE

# The name of each point in the two result files.
_POINTS = {
    "tuned": ("tuned", "tuned, auto"),
    "small": ("small", "small, auto"),
    "compact": ("compact", "compact, auto"),
    "paper": ("paper", "paper, auto"),
    "visionts 1.0.1": ("visionts", "visionts"),
    "Chronos-2": ("chronos_2", "Chronos-2"),
    "Chronos-Bolt small": ("chronos_bolt_small", "Chronos-Bolt small"),
}


def accuracy_against_speed() -> Figure:
    scores, times = np.exp(np.log(pd.read_json(MASE_FILE)).mean()), pd.read_json(TIMES_FILE).iloc[:, :2]
    figure, panels = pyplot.subplots(1, 2, figsize=(10, 3.8), sharey=True, layout="constrained")
    for axes, workload in zip(panels, times, strict=True):
        for label, (scored, timed) in _POINTS.items():
            point = 1000 / times.loc[timed, workload], scores[scored]
            axes.scatter(*point, color="#d9541e" if label == scored else "0.4")
            rise = -13 if label in ("small", "paper") else 6  # clear of their neighbours
            axes.annotate(label, point, xytext=(0, rise), textcoords="offset points", ha="center")
        axes.set(title=workload, xscale="log", xlabel="series a second (more is better)")
        axes.margins(x=0.28, y=0.15)
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("suite MASE (less is better)")
    return figure


def main() -> None:
    VisionTSForecaster().fit(load_airline()).explain(fh=24).plot().savefig("docs/explain.png", dpi=90)
    accuracy_against_speed().savefig("docs/accuracy.png", dpi=90)


if __name__ == "__main__":
    main()
