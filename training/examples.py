"""Synthetic problems as the network meets them: after the period search and the effects, and drawn."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from joblib import Parallel, delayed
from torch import Tensor
from torch.nn import functional
from visionts_core.backbone.grid import Canvas, Grid
from visionts_core.data.histories import Inputs, read_histories
from visionts_core.imaging.geometry import pyramid_grid
from visionts_core.imaging.pyramid.analogues import ANALOGUES
from visionts_core.imaging.pyramid.blend import Guides
from visionts_core.pipeline.batches import Rendering, draw, plan_batches
from visionts_core.pipeline.prepare import prepare
from visionts_core.pipeline.presets import PRESETS
from visionts_core.pipeline.task import Task

from .synthetic import KINDS, Kind, draw_problems

CANVAS = Canvas(side=6, patch=16)
# Each example keeps steps that are spread evenly, steps that are spread in log time, and some futures.
_EVEN_STEPS, _EARLY_STEPS, _DRAWS = 24, 8, 6


class Examples(NamedTuple):
    """Rows of one grid. `targets` is (series, draws, steps), and like `floor` in the painting's units."""

    images: Tensor
    captions: Tensor
    targets: Tensor
    floor: Tensor
    guides: Guides

    @classmethod
    def of(cls, tensors: Iterable[Tensor]) -> Examples:
        """The reverse of `tensors`."""
        images, captions, targets, floor, *guides = tensors
        return cls(images, captions, targets, floor, Guides._make(guides))

    @property
    def tensors(self) -> tuple[Tensor, ...]:
        """All fields in a row, to store them or to treat them alike."""
        return self.images, self.captions, self.targets, self.floor, *self.guides

    @property
    def grid(self) -> Grid:
        return pyramid_grid(self.images.shape[-1] // CANVAS.patch)


def read_shards(folder: Path, numbers: range, size: int) -> list[list[Examples]]:
    """For each number, about `size` examples of all kinds, by grid.

    Each shard is a file in the folder, which is drawn if it is not there, so that runs share the work.
    """
    folder.mkdir(parents=True, exist_ok=True)
    files = [folder / f"{number}-{size}.pt" for number in numbers]
    Parallel(n_jobs=-1)(
        delayed(_draw_shard)(file, number, size)
        for file, number in zip(files, numbers, strict=True)
        if not file.exists()
    )
    return [
        [Examples.of(tensors) for tensors in torch.load(file, weights_only=True, mmap=True)] for file in files
    ]


def _draw_shard(file: Path, number: int, size: int) -> None:
    parts = []
    for index, kind in enumerate(KINDS.values()):
        parts += draw_examples(np.random.default_rng([number, index]), kind, round(size * kind.share / 100))
    save_whole([examples.tensors for examples in _by_grid(parts)], file)


def save_whole(contents: object, file: Path) -> None:
    """An interrupted run leaves the old file or the new one."""
    torch.save(contents, file.with_suffix(".partial"))
    file.with_suffix(".partial").replace(file)


def draw_examples(rng: np.random.Generator, kind: Kind, count: int) -> list[Examples]:
    """About `count` examples in half precision, by grid."""
    preset, parts = PRESETS["small"], []
    while count > 0:
        histories, futures, freq, period = draw_problems(rng, kind)
        horizon, count = futures.shape[2], count - len(histories)
        blocks = prepare(read_histories(Inputs(histories, period, freq)), horizon, preset)
        tasks = [task for block in blocks for task in block]
        even = (np.arange(_EVEN_STEPS) + rng.random(_EVEN_STEPS)) * horizon / _EVEN_STEPS
        steps = np.sort(np.append(even, (horizon + 1) ** rng.random(_EARLY_STEPS) - 1).astype(int))
        for batch in plan_batches(tasks, preset, CANVAS, tokens=0, batch_size=len(tasks)):
            parts += [_examples(each, tasks, futures, steps) for each in draw(batch, CANVAS.patch)]
    return _by_grid(parts)


def _by_grid(parts: list[Examples]) -> list[Examples]:
    groups = defaultdict(list)
    for part in parts:
        groups[part.grid].append(part.tensors)
    return [Examples.of(map(torch.cat, zip(*group, strict=True))) for group in groups.values()]


def _examples(rendering: Rendering, tasks: list[Task], futures: np.ndarray, steps: np.ndarray) -> Examples:
    assert rendering.guidance
    own = [(tasks[position], futures[position]) for position in rendering.positions]
    # A step that comes twice gets other futures each time.
    draws = np.arange(len(steps) * _DRAWS).reshape(-1, _DRAWS).T % futures.shape[1]
    targets = np.stack([task.without_effects(future)[draws, steps] for task, future in own])
    floor = np.stack([task.without_effects(task.floor)[steps] for task, _ in own])
    baseline, scale = rendering.baseline[:, steps], rendering.scale[:, steps]
    usable = torch.from_numpy((scale > 0).all(1))
    scale, guides = np.where(scale > 0, scale, 1), rendering.guidance.guides
    fields = Examples(
        rendering.images,
        rendering.guidance.captions,
        torch.from_numpy((targets - baseline[:, None]) / scale[:, None]).clamp(-3e3, 3e3),
        torch.from_numpy(np.fmax((floor - baseline) / scale, -3e4)).clamp(max=3e4),
        Guides(
            guides.forecasts[..., steps],
            torch.from_numpy(steps).expand(len(own), -1),
            _padded(guides.likeness),
            _padded(guides.sequels[:, steps]),
            _padded(guides.gaps),
            guides.gap_units[:, steps],
        ),
    )
    return Examples.of(field[usable].half() for field in fields.tensors)


def _padded(by_analogue: Tensor) -> Tensor:
    return functional.pad(by_analogue, (0, ANALOGUES - by_analogue.shape[2]))
