"""From a painting of the guides' weights to the five maps of a distribution."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from .analogues import GAPS, LIKENESSES
from .scales import FURTHEST

GUIDES = 56
# The first guides move the widths too.
_WIDTH_GUIDES = 14
# Each search among the analogues adds guides: the mean of its sequels, their spread, and its gaps.
_SEARCHES = 4
_ALL_GUIDES = GUIDES + _SEARCHES * (2 + GAPS)
# Each weight is a sum of cosines in log time, damped so that neighbouring steps learn together.
_TERMS = np.arange(16)
_LOG_TIME = np.log1p(np.arange(FURTHEST + 1) / 2) / np.log1p(FURTHEST / 2)
_COSINES = torch.from_numpy(np.cos(np.pi * np.outer(_LOG_TIME, _TERMS)) / (1 + _TERMS / 1.5)).float()
_WEIGHTS = [_ALL_GUIDES, 2 * (_WIDTH_GUIDES + _SEARCHES), 2]
# A gated layer corrects the median and the two widths of each step.
_HIDDEN = 32
STEP_LAYER = (2 * _HIDDEN, _ALL_GUIDES + 3)
# The weights, the queries of the searches, and the gated layer's biases and outputs.
_PARTS = [len(_TERMS) * sum(_WEIGHTS), _SEARCHES * LIKENESSES, 3 * 2 * _HIDDEN, 2 * 3 * _HIDDEN]
# This must fill an odd number of patches of 256 pixels, by which the patch's size is known.
PAINTED_PIXELS = sum(_PARTS)


class Guides(NamedTuple):
    """What a painting is applied to. Forecasts are in the scale of their step.

    Attributes
    ----------
    forecasts
        (series, guides, steps)
    steps
        (series, steps): where to read the painted weights.
    likeness, sequels, gaps
        Those of the `Analogues`.
    gap_units
        (series, steps): the unit of the gaps, in the scale of each step.
    """

    forecasts: Tensor
    steps: Tensor
    likeness: Tensor
    sequels: Tensor
    gaps: Tensor
    gap_units: Tensor


def blend(painting: Tensor, guides: Guides, step_weight: Tensor) -> Tensor:
    """The maps as (series, steps, maps). `step_weight` is the first matrix of the gated layer."""
    series, guides = len(painting), Guides._make(field.to(painting.device) for field in guides)
    weights, queries, biases, outputs = painting.flatten(1).split(_PARTS, 1)
    cosines = functional.embedding(guides.steps.long().clamp(max=FURTHEST), _COSINES.to(painting.device)).mT
    for_median, for_widths, tails = (weights.view(series, -1, len(_TERMS)) @ cosines).split(_WEIGHTS, 1)

    means, spreads, gaps = _search(queries.view(series, _SEARCHES, -1), guides)
    forecasts = torch.cat([guides.forecasts, means, spreads, gaps], 1)
    signs_of_risk = torch.cat([guides.forecasts[:, :_WIDTH_GUIDES].clamp(-3, 3), spreads], 1)
    median = 0.1 * (for_median * forecasts).sum(1, keepdim=True)
    widths = 0.15 * (for_widths.unflatten(1, (2, -1)) * signs_of_risk[:, None]).sum(2)

    # A weighted sum cannot, say, drop a guide at just the steps where it disagrees with the rest.
    inputs = 3 * torch.tanh(torch.cat([forecasts, median, widths], 1) / 3)
    hidden = (biases.view(series, -1, 3) @ cosines[:, :3]).baddbmm(step_weight.expand(series, -1, -1), inputs)
    gate, value = hidden.chunk(2, 1)
    constant, fading = (outputs.view(series, -1, _HIDDEN) @ (functional.silu(gate) * value)).chunk(2, 1)
    to_median, to_widths = (constant + fading * cosines[:, 1:2]).split([1, 2], 1)
    return torch.cat(
        [(median + 0.1 * to_median).asinh(), 1 + widths + 0.15 * to_widths, 0.1 + 0.2 * tails], 1
    ).mT


def _search(queries: Tensor, guides: Guides) -> tuple[Tensor, Tensor, Tensor]:
    """Attend to the analogues. Returns the sequels' means, the logs of their spreads, and the mean gaps."""
    attention = (queries @ guides.likeness + 1e4 * (guides.likeness[:, -1:] - 1)).softmax(2)
    means, squares = attention @ guides.sequels.mT, attention @ guides.sequels.square().mT
    gaps = (attention @ guides.gaps.mT).flatten(1)[..., None] * guides.gap_units[:, None]
    return means, ((squares - means**2).relu() + 0.02).log() / 2, gaps
