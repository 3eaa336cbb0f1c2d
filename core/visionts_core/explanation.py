"""What the model saw, and what it painted."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import torch

from .geometry import Geometry
from .network import MaskedAutoencoder
from .pipeline import draw, plan_batches
from .presets import Preset
from .tasks import Task

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import Index


@dataclass(frozen=True)
class Explanation:
    """One forecast, with the images behind it.

    Attributes
    ----------
    period
        The period that was given or found.
    fold
        The points in one column of the image. It is the period, except that "tuned" stacks several
        periods for a long horizon, and folds by less for a horizon far shorter than a long period.
    image
        The grey pixels that the network saw, (height, width).
    reconstruction
        The same, with the painted future to their right.
    pixels_per_column
        The width of one column in the reconstruction.
    history
        The points in the image, and any NaN after them.
    forecast
        The point forecast.
    bands
        The lower and upper bound of the 80% and 95% intervals, by coverage. Empty for point presets.
    times
        The time stamps of `history` and then `forecast`, where the history has them.
    """

    period: int
    fold: int
    image: np.ndarray
    reconstruction: np.ndarray
    pixels_per_column: float
    history: np.ndarray
    forecast: np.ndarray
    bands: dict[float, tuple[np.ndarray, np.ndarray]]
    times: "Index | None" = None

    def plot(self) -> "Figure":
        """Draw the two images above the history, the forecast and its bands.

        Returns
        -------
        matplotlib.figure.Figure
        """
        from .plot import plot_explanation

        return plot_explanation(self)


def pictures(
    task: Task, preset: Preset, network: MaskedAutoencoder
) -> tuple[np.ndarray, np.ndarray, Geometry]:
    """The image of a task, the image with its future painted in, and their geometry."""
    (batch,) = plan_batches([task], preset, network.canvas, tokens=1)
    (scene,) = draw(batch, network.canvas.patch)
    grid = scene.geometry.grid
    with torch.inference_mode():
        future = network(scene.images, grid._replace(painted=range(grid.visible, grid.visible + grid.masked)))
    image = scene.images[0, 0].numpy()
    return image, np.hstack([image, future[0, 0].numpy()]), scene.geometry
