import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st
from visionts_core.backbone.grid import Canvas
from visionts_core.imaging.geometry import Problem, plan_paper
from visionts_core.imaging.raster import read_out, render

from ...interfaces import assert_close, rng

PROBLEMS = st.builds(Problem, st.integers(30, 200), st.integers(1, 24), st.builds(range, st.integers(1, 20)))


def bilinear(image, y, x):
    """The value at a point, where pixel i covers i to i + 1."""
    column = [np.interp(x - 0.5, np.arange(len(row)), row) for row in image]
    return np.interp(y - 0.5, np.arange(len(column)), column)


@given(PROBLEMS)
def test_rendering_folds_and_resizes(problem):
    geometry = plan_paper(problem, Canvas(7, 4), None, 0.8)
    points = rng().normal(size=geometry.columns * geometry.fold)
    image = render(points[None, None], geometry, 4, "bilinear", antialias=False)[0, 0].numpy()
    folded, (height, width) = points.reshape(geometry.columns, geometry.fold).T, image.shape
    expected = [
        [
            bilinear(folded, (y + 0.5) * geometry.fold / height, (x + 0.5) * geometry.columns / width)
            for x in range(width)
        ]
        for y in range(height)
    ]
    assert_close(image, expected, 1e-4)


@given(PROBLEMS)
def test_read_out_samples_the_whole_canvas_at_the_centre_of_each_step(problem):
    geometry, canvas = plan_paper(problem, Canvas(14, 4), None, 0.4), rng().normal(size=(56, 56))
    painted = geometry.grid.painted
    painting = torch.tensor(canvas[None, None, :, 4 * painted.start : 4 * painted.stop]).float()
    expected = []
    for step in problem.steps:
        column, row = divmod(step, geometry.fold)
        expected.append(
            bilinear(
                canvas, (row + 0.5) * 56 / geometry.fold, (geometry.columns + column + 0.5) * geometry.pitch
            )
        )
    assert_close(read_out(painting, geometry, 4, "bilinear")[0, 0].numpy(), expected, 1e-4)
