"""From points to pixels, and back."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from .geometry import Geometry


def render(pixels: np.ndarray, geometry: Geometry, patch: int, interpolation: str, antialias: bool) -> Tensor:
    """Fold (series, channels, points) and resize it to cover the visible patches."""
    folded = torch.from_numpy(pixels).float().unflatten(2, (geometry.columns, geometry.fold)).mT
    size = (geometry.grid.rows * patch, geometry.grid.visible * patch)
    return functional.interpolate(folded, size, mode=interpolation, antialias=antialias)


def read_out(painting: Tensor, geometry: Geometry, patch: int, interpolation: str) -> Tensor:
    """Sample (series, maps, height, width) where the future's points fall: (series, maps, steps).

    This equals resizing the whole canvas and unfolding it. Steps beyond the canvas read its edge.
    """
    series, maps, height, width = painting.shape
    columns, rows = np.divmod(np.array(geometry.steps), geometry.fold)
    x = (
        _centres(geometry.columns + columns, geometry.pitch, interpolation)
        - geometry.grid.painted.start * patch
    )
    y = _centres(rows, height / geometry.fold, interpolation)
    points = torch.from_numpy(np.stack([2 * x / width - 1, 2 * y / height - 1], -1)).float()
    values = functional.grid_sample(
        painting.reshape(1, series * maps, height, width),
        points[None, None],
        mode=interpolation,
        padding_mode="border",
        align_corners=False,
    )
    return values.view(series, maps, -1)


def _centres(cells: np.ndarray, size: float, interpolation: str) -> np.ndarray:
    if interpolation == "nearest":  # torch's resize takes the pixel under a cell's near edge, in float32
        return np.floor(cells.astype(np.float32) * np.float32(size)) + 0.5
    return (cells + 0.5) * size
