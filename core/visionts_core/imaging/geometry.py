"""Plan where a history and its future fall on the canvas."""

from dataclasses import dataclass
from typing import NamedTuple

from ..backbone.grid import Canvas, Grid

# The fold's columns in a patch, and the most patch columns that are visible.
_TUNED_COLUMNS = 8
_TUNED_VISIBLE = 6
TUNED_WIDTH = _TUNED_COLUMNS * _TUNED_VISIBLE
# The points in a column of each view of the pyramid, beside the period's own view.
PYRAMID_FOLDS = (4, 16, 64, 256)
# Nine weeks of intraday data. The level in another season of the year would mislead.
PYRAMID_CYCLES = 63


class Problem(NamedTuple):
    """What a plan depends on. `steps` counts from the point after the last known value.

    `cycles` are those that the frequency suggests, or None if it is unknown.
    """

    length: int
    period: int
    steps: range
    cycles: tuple[float, ...] | None = None


@dataclass(frozen=True)
class Geometry:
    """The last `context` points, folded into `columns` of `fold` points and resized onto a grid.

    In the painting, one column of the fold is `pitch` pixels wide.
    """

    period: int
    steps: range
    context: int
    fold: int
    columns: int
    pitch: float
    grid: Grid
    cycles: tuple[float, ...] | None = None


def plan_paper(problem: Problem, canvas: Canvas, context: int | None, align: float) -> Geometry:
    """The whole canvas, with the context of the paper's Monash runs."""
    context = context or (300 if problem.period == 1 else 1000)
    return _stretch(problem, canvas, context, align, rows=canvas.side, spare=canvas.side)


def plan_compact(
    problem: Problem, canvas: Canvas, context: int | None, align: float, periods: int = 80
) -> Geometry:
    """The paper's columns, on the few patch rows that the period needs and up to the horizon."""
    _, period, steps, _ = problem
    context = context or period * max(6 * _whole(steps.stop, period), 40 if period == 1 else periods)
    rows = 2 if period <= 16 else 3
    return _stretch(problem, canvas, context, align, rows=min(rows, canvas.side), spare=1)


def plan_pyramid(problem: Problem, canvas: Canvas, context: int | None, align: float) -> Geometry:
    """One row of patches: the coarser views that the history needs, the period's view, and a masked one."""
    length, period, steps, cycles = problem
    room = pyramid_context(period)
    context = min(context or room, room)
    # Lengths are rounded up, so that ragged histories are drawn together.
    points = max(64, 2 * period, min(2 ** (min(length, context) - 1).bit_length(), room))
    visible = 2 + sum(canvas.patch * fold < min(length, context) for fold in PYRAMID_FOLDS[:-1])
    return Geometry(period, steps, context, period, _whole(points, period), 1, pyramid_grid(visible), cycles)


def pyramid_grid(views: int) -> Grid:
    """Each view keeps its place on the canvas, whichever coarser ones are left out."""
    return Grid(1, len(PYRAMID_FOLDS) + 1 - views, views, masked=1, painted=range(views, views + 1))


def pyramid_context(period: int) -> int:
    """The most points that the pyramid shows."""
    return max(4096, PYRAMID_CYCLES * period)


def plan_tuned(problem: Problem, canvas: Canvas, context: int | None, align: float) -> Geometry:
    """Columns of one fixed width, each holding as many periods as fit the horizon into one masked patch.

    The adapter so learns a single scale, and short histories cost few patches.
    """
    length, period, steps, _ = problem
    per_patch = _TUNED_COLUMNS
    fold = tuned_fold(period, steps.stop, min(length, context or length))
    room = TUNED_WIDTH * fold
    context = min(context or room, room)
    visible = _whole(min(length, context), per_patch * fold)
    rows = 1 if fold <= canvas.patch else 2
    grid = Grid(rows, _TUNED_VISIBLE - visible, visible, masked=1, painted=range(visible, visible + 1))
    return Geometry(period, steps, context, fold, visible * per_patch, canvas.patch / per_patch, grid)


def tuned_fold(period: int, horizon: int, length: int) -> int:
    """The points in a column of the tuned canvas, for a history of `length` points."""
    fold = period * _whole(horizon, _TUNED_COLUMNS * period)
    # A longer view helps, and costs little.
    return 2 if fold == 1 and length > TUNED_WIDTH else fold


def _stretch(problem: Problem, canvas: Canvas, context: int, align: float, rows: int, spare: int) -> Geometry:
    """The paper's alignment, with `spare` masked patch columns beyond those that hold the horizon."""
    length, period, steps, _ = problem
    past, future = _whole(min(length, context), period), _whole(steps.stop, period)
    visible = max(1, int(past / (past + future) * canvas.side * align))
    pitch = canvas.side * canvas.patch / round(canvas.side * past / visible)

    def patch_at(column: float, margin: int) -> int:
        return min(max(int((column * pitch + margin) // canvas.patch), 0), canvas.side - 1)

    # Interpolation reaches two pixels either side of a column's centre, and "nearest" reads its left edge.
    first = min(patch_at(past + 0.5, -2), patch_at(past, 0))
    painted = range(first, patch_at(past + future - 0.5, 2) + 1)
    masked = min(max(painted.stop - visible, 1) + spare, canvas.side - visible)
    return Geometry(period, steps, context, period, past, pitch, Grid(rows, 0, visible, masked, painted))


def _whole(points: int, size: int) -> int:
    """How many pieces of `size` hold `points`."""
    return -(-points // size)
