"""What a history of a few points cannot tell."""

import numpy as np

from ..base.windows import ratio

# From this many points on, the network alone places the median.
FEW_POINTS = 12
# By the rule of succession, a pattern that has held this long holds on with a chance above 97.5%.
CERTAIN_POINTS = 40


def weight_of_mean(values: np.ndarray) -> float:
    """The chance that a few values are noise about their mean, rather than a walk, which may drift."""
    points, spread = len(values), np.ptp(values)
    if not spread:
        return 0.0
    levels = (values - values.mean()) / spread
    changes, power = np.diff(levels), (points - 1) / 2
    # Marginal likelihoods, with flat priors on the level and the log scale, and a g-prior on the drift.
    noise = (levels @ levels) ** -power / np.sqrt(points)
    g = np.array([0, 4 * len(changes)])
    walks = (changes @ changes - g / (1 + g) * changes.sum() ** 2 / len(changes)) ** -power / np.sqrt(1 + g)
    prior = np.clip((FEW_POINTS - points) / (FEW_POINTS - 4), 0, 0.95)
    return float(ratio(prior * noise, prior * noise + (1 - prior) * walks.mean()))


def least_width(values: np.ndarray) -> float:
    """The width that a short history deserves however regular it is. Equal values have only their size."""
    unit = np.abs(np.diff(values)).mean() if np.ptp(values) else abs(values[0]) or 1.0
    return float(unit * max(1 / len(values) - 1 / CERTAIN_POINTS, 0))
