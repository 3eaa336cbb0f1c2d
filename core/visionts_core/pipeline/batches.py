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
from ..base.windows import stack_ends, to_unit_range
from ..imaging.gaps import fill_gaps
from ..imaging.geometry import Geometry, Problem
from ..imaging.raster import read_out, render
from .presets import Preset
from .task import Task


class Rendering(NamedTuple):
    """The images of the tasks at `positions`. A painted pixel p is the residual `baseline + scale * p`."""

    positions: list[int]
    geometry: Geometry
    images: Tensor
    baseline: np.ndarray
    scale: np.ndarray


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
        by_problem[Problem(len(task.values), task.fold_period, task.steps)].append(position)
    by_grid: dict[Grid, dict[Geometry, list[int]]] = defaultdict(lambda: defaultdict(list))
    for problem, positions in by_problem.items():
        geometry = preset.plan(problem, canvas, preset.context_length, preset.align_const)
        by_grid[geometry.grid][geometry] += positions

    batches = []
    for grid, groups in by_grid.items():
        members = [(geometry, position) for geometry, positions in groups.items() for position in positions]
        size = batch_size or max(1, tokens // grid.tokens)
        batches += [Batch(preset, tasks, members[i : i + size]) for i in range(0, len(members), size)]
    return batches


def draw(batch: Batch, patch: int) -> list[Rendering]:
    """Render a batch, one geometry at a time."""
    preset, renderings = batch.preset, []
    for geometry, members in groupby(batch.members, key=lambda member: member[0]):
        positions = [position for _, position in members]
        tasks = [batch.tasks[position] for position in positions]
        histories = [task.values[-geometry.context :] for task in tasks]
        windows, last, peak = to_unit_range(stack_ends(histories, geometry.columns * geometry.fold))
        known = ~np.isnan(windows)
        pixels, baseline, scale = preset.normalise(
            fill_gaps(windows, geometry.period), known, geometry, preset.norm_const
        )
        images = render(pixels, geometry, patch, preset.interpolation, preset.antialias)
        renderings.append(Rendering(positions, geometry, images, last + peak * baseline, peak * scale))
    return renderings


def paint(network: MaskedAutoencoder, batch: Batch) -> Iterator[tuple[Rendering, Tensor]]:
    """Yield each rendering of a batch with the maps of its future, as (series, steps, maps)."""
    patch = network.canvas.patch
    renderings = draw(batch, patch)
    paintings = network(
        torch.cat([rendering.images for rendering in renderings]), renderings[0].geometry.grid
    )
    for rendering, painting in zip(
        renderings, paintings.split([len(rendering.images) for rendering in renderings]), strict=True
    ):
        yield rendering, read_out(painting, rendering.geometry, patch, batch.preset.interpolation).mT
