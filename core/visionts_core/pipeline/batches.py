"""Tasks through the network: plan, batch, render, paint, read out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..backbone.grid import Canvas, Grid
from ..backbone.network import MaskedAutoencoder
from ..base.windows import ratio, stack_ends, to_unit_range
from ..imaging.gaps import fill_gaps
from ..imaging.geometry import Geometry, Problem
from ..imaging.pyramid.blend import blend
from ..imaging.pyramid.draw import Guidance, draw_pyramid
from ..imaging.pyramid.views import draw_future
from ..imaging.raster import read_out, render
from .presets import Preset
from .task import Task

# Guides and maps take memory for every step, so long horizons get smaller batches.
_STEPS_PER_TOKEN = 32


class Rendering(NamedTuple):
    """The images of the tasks at `positions`. A painted value v is the residual `baseline + scale * v`."""

    positions: list[int]
    geometry: Geometry
    images: Tensor
    baseline: np.ndarray
    scale: np.ndarray
    guidance: Guidance | None


@dataclass(frozen=True)
class Batch:
    """Tasks that share a grid, and so one pass through the network. Those of one geometry lie together."""

    preset: Preset
    tasks: Sequence[Task]
    members: list[tuple[Geometry, int]]

    def __len__(self) -> int:
        return len(self.members)


def plan_batches(
    tasks: Sequence[Task], preset: Preset, canvas: Canvas, tokens: int, batch_size: int | None = None
) -> list[Batch]:
    """Sort tasks into batches of at most `batch_size` series, or else of about `tokens` tokens."""
    by_problem = defaultdict(list)
    for position, task in enumerate(tasks):
        # A user who rules out any season gets none from the frequency either.
        cycles = None if task.history.period == 1 else task.history.cycles
        by_problem[Problem(len(task.values), task.fold_period, task.steps, cycles)].append(position)
    by_grid: dict[Grid, dict[Geometry, list[int]]] = defaultdict(lambda: defaultdict(list))
    for problem, positions in by_problem.items():
        geometry = preset.plan(problem, canvas, preset.context_length, preset.align_const)
        by_grid[geometry.grid][geometry] += positions

    batches = []
    for grid, groups in by_grid.items():
        members = [(geometry, position) for geometry, positions in groups.items() for position in positions]
        size = batch_size or max(1, tokens // max(grid.tokens, len(tasks[0].steps) // _STEPS_PER_TOKEN))
        batches += [Batch(preset, tasks, members[i : i + size]) for i in range(0, len(members), size)]
    return batches


def draw(batch: Batch, patch: int) -> list[Rendering]:
    """Render a batch, one geometry at a time."""
    preset, renderings = batch.preset, []
    for geometry, members in groupby(batch.members, key=lambda member: member[0]):
        positions = [position for _, position in members]
        histories = [batch.tasks[position].values[-geometry.context :] for position in positions]
        windows, last, peak = to_unit_range(stack_ends(histories, geometry.columns * geometry.fold))
        known, windows, guidance = ~np.isnan(windows), fill_gaps(windows, geometry.period), None
        if preset.picture == "pyramid":
            patterns = np.zeros((len(windows), windows.shape[1] + geometry.steps.stop), np.float32)
            for row, position in enumerate(positions):
                if (pattern := batch.tasks[position].pattern) is not None:
                    pattern = pattern[-patterns.shape[1] :]
                    patterns[row, -len(pattern) :] = ratio(pattern, peak[row]).clip(-1e6, 1e6)
            images, baseline, scale, guidance = draw_pyramid(windows, known, patterns, geometry)
        else:
            pixels, baseline, scale = preset.normalise(windows, known, geometry, preset.norm_const)
            images = render(pixels, geometry, patch, preset.interpolation, preset.antialias)
        renderings.append(
            Rendering(positions, geometry, images, last + peak * baseline, peak * scale, guidance)
        )
    return renderings


def paint(network: MaskedAutoencoder, batch: Batch) -> Iterator[tuple[Rendering, Tensor]]:
    """Yield each rendering of a batch with the maps of its future, as (series, steps, maps)."""
    patch = network.canvas.patch
    renderings = draw(batch, patch)
    captions = [rendering.guidance.captions for rendering in renderings if rendering.guidance]
    paintings = network(
        torch.cat([rendering.images for rendering in renderings]),
        renderings[0].geometry.grid,
        torch.cat(captions) if captions else None,
    )
    for rendering, painting in zip(
        renderings, paintings.split([len(rendering.images) for rendering in renderings]), strict=True
    ):
        geometry, guidance = rendering.geometry, rendering.guidance
        if guidance:
            assert network.step_weight is not None
            yield rendering, blend(painting, guidance.guides, network.step_weight).cpu()
        else:
            yield rendering, read_out(painting.cpu(), geometry, patch, batch.preset.interpolation).mT


@torch.inference_mode()
def seen_and_painted(network: MaskedAutoencoder, batch: Batch) -> tuple[Geometry, np.ndarray, np.ndarray]:
    """For a batch of one task: the grey pixels of its history, folded by the period, and of its future."""
    ((rendering, maps),) = paint(network, batch)
    geometry, grid, image = rendering.geometry, rendering.geometry.grid, rendering.images[0, 0].numpy()
    if rendering.guidance:
        future = maps[0, :, 0].sinh().numpy() * rendering.guidance.contrast[0]
        return geometry, image[:, -len(image) :], draw_future(future, geometry.steps, geometry.fold)
    # The forecast reads only some of the masked columns, so the picture has a pass of its own.
    whole = grid._replace(painted=range(grid.visible, grid.visible + grid.masked))
    return geometry, image, network(rendering.images, whole)[0, 0].cpu().numpy()
