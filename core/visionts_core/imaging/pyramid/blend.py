"""From a painting of the guides' weights to the five maps of a distribution."""

import numpy as np
import torch
from torch import Tensor

from .scales import FURTHEST

GUIDES = 52
# The first guides move the widths too.
_WIDTH_GUIDES = 13
# Each weight is a sum of cosines in log time, damped so that neighbouring steps learn together.
_TERMS = np.arange(16)
_LOG_TIME = np.log1p(np.arange(FURTHEST + 1) / 2) / np.log1p(FURTHEST / 2)
_COSINES = torch.from_numpy(np.cos(np.pi * np.outer(_LOG_TIME, _TERMS)) / (1 + _TERMS / 1.5)).float()
# This must fill whole patches of 256 pixels.
PAINTED_PIXELS = len(_TERMS) * (GUIDES + 2 * _WIDTH_GUIDES + 2)


def blend(painting: Tensor, guides: Tensor, steps: Tensor) -> Tensor:
    """The maps as (series, steps, maps), given `guides` as (series, guides, steps).

    `steps` is (steps,), or has a row for each series.
    """
    weights = painting.reshape(len(painting), -1, len(_TERMS)) @ _COSINES[steps.clamp(max=FURTHEST)].mT
    for_median, for_widths, tails = weights.split([GUIDES, 2 * _WIDTH_GUIDES, 2], 1)
    median = 0.1 * (for_median * guides).sum(1, keepdim=True)
    widths = (for_widths.unflatten(1, (2, -1)) * guides[:, None, :_WIDTH_GUIDES].clamp(-3, 3)).sum(2)
    return torch.cat([median.asinh(), 1 + 0.15 * widths, 0.1 + 0.2 * tails], 1).mT
