"""Ridge regression with a penalty for each group of features, set by the evidence (MacKay, 1992)."""

from typing import NamedTuple

import numpy as np

from ..base.windows import ratio

_ROUNDS = 8
# Features and target have about unit size. A larger variance only comes of a feature that hardly shows.
_LARGEST_PRIOR = 100


class Posterior(NamedTuple):
    """The coefficients of the features at `kept`, their covariance, and the variance of the noise.

    `information` is what the data alone tell of them: the inverse of a covariance without the prior.
    """

    kept: np.ndarray
    mean: np.ndarray
    covariance: np.ndarray
    information: np.ndarray
    variance: float


def fit_ridge(
    features: np.ndarray,
    target: np.ndarray,
    groups: np.ndarray,
    thresholds: np.ndarray,
    shares: np.ndarray,
    freedom: float,
) -> Posterior:
    """Fit whitened (features, points), where feature i belongs to `groups[i]`.

    A group vanishes unless it explains `thresholds[group]` times what chance would. Where `shares[group]`,
    its coefficient is a share: it vanishes if negative, and needs strong evidence to go far beyond 1.
    """
    gram, scores = (features @ features.T).astype(float), (features @ target).astype(float)
    total, count = float(target @ target) + 1e-12, len(thresholds)
    power = np.bincount(groups, gram.diagonal(), count)
    largest = np.where(shares, 1.0, _LARGEST_PRIOR)
    prior = np.minimum(ratio(0.3 * total, power), largest)
    variance, kept, inflation = total / freedom, np.arange(len(scores)), np.ones(count)
    for round_ in range(_ROUNDS):
        alive = (prior * power > 0.02 * variance)[groups[kept]]
        if not alive.all():
            kept, gram, scores = kept[alive], gram[alive][:, alive], scores[alive]
        if not len(kept):
            return Posterior(kept, scores, gram, gram, total / freedom)
        # The second term covers the rounding of a float32 product.
        penalty = variance / prior[groups[kept]] + 1e-5 * gram.diagonal()
        # Not scipy's triangular inverse: its BLAS threads compete with numpy's, which triples the time.
        root = np.linalg.inv(np.linalg.cholesky(gram + np.diag(penalty)))
        mean = root.T @ (root @ scores)
        determined = np.bincount(groups[kept], 1 - penalty * (root**2).sum(0), count)
        misfit = total - mean @ scores - penalty @ mean**2
        variance = max(misfit, 1e-8 * total) / max(freedom - determined.sum(), 1)
        if round_ == 1:
            residual = target - mean.astype(target.dtype) @ features[kept]
            inflation = _inflation(features, residual, groups, power)
            largest[shares] /= inflation[shares]
        needed = determined * (thresholds * inflation if round_ else 1)
        prior = np.minimum(ratio(np.bincount(groups[kept], mean**2, count), needed), largest)
        prior[shares & (np.bincount(groups[kept], mean, count) < 0)] = 0
    deviations = np.sqrt(variance * inflation[groups[kept]])
    root = root * deviations
    return Posterior(kept, mean, root.T @ root, gram / np.outer(deviations, deviations), variance)


def _inflation(
    features: np.ndarray, residual: np.ndarray, groups: np.ndarray, power: np.ndarray
) -> np.ndarray:
    """By how much the residual's remaining correlation and uneven spread overstate each group's evidence.

    It is the larger of an estimate by blocks and one by lag 1, which is steadier on a short history.
    """
    size = int(len(residual) ** 0.5)
    blocks = len(residual) // size
    tail = features[:, -blocks * size :].reshape(len(features), blocks, size)
    spread = (np.einsum("fbt,bt->fb", tail, residual[-blocks * size :].reshape(blocks, size)) ** 2).sum(1)
    by_blocks = ratio(np.bincount(groups, spread, len(power)), power * np.mean(residual**2))
    own = ratio(
        np.bincount(groups, np.einsum("ft,ft->f", features[:, 1:], features[:, :-1]), len(power)), power
    )
    memory = (own * ratio(residual[1:] @ residual[:-1], residual @ residual)).clip(0, 0.99)
    return np.maximum(by_blocks, (1 + memory) / (1 - memory))
