"""Learn from one history what its covariates add to it, or multiply it by."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..base.windows import ratio
from .columns import Column, Encoded, closures, encode
from .linear_model import LinearModel
from .whitening import Whitening

_FEWEST_POINTS = 8
# Multiplicative effects are those on log(target + this share of its mean).
_LOG_OFFSET = 0.1
# The square of a t statistic that leaves no doubt of an effect's size.
_SURE = 100


class Regression(NamedTuple):
    """Over the history and the horizon, the target is `shift + gain * residual`.

    `error` is the standard error of that over the horizon. `terms` holds each column's effect: on the
    target, or on log(target + `offset`) if there is one. `closed` holds where a column makes it zero.
    """

    shift: np.ndarray
    gain: np.ndarray
    error: np.ndarray
    terms: dict[str, np.ndarray]
    offset: float | None
    closed: dict[str, np.ndarray]

    def contributions(self, series: np.ndarray) -> dict[str, np.ndarray]:
        """What each column adds to `series`: the end of the history and its forecast, without NaN."""
        terms = {name: term[-len(series) :].astype(float) for name, term in self.terms.items()}
        is_open = self.gain[-len(series) :] > 0
        if self.offset is not None and terms:
            total = np.sum(list(terms.values()), 0)
            per_log = (series + self.offset) * np.where(
                total, -np.expm1(-total) / np.where(total, total, 1), 1
            )
            terms = {name: term * per_log for name, term in terms.items()}
        terms = {name: term * is_open for name, term in terms.items()}
        usual, unclaimed = ratio(series @ is_open, is_open.sum()), ~is_open
        for name, closed in self.closed.items():
            terms[name] = terms.get(name, 0) - usual * (closed[-len(series) :] & unclaimed)
            unclaimed &= ~closed[-len(series) :]
        return terms


def regress(
    target: np.ndarray, columns: Sequence[Column], cycles: tuple[int, ...], period: int
) -> Regression | None:
    """The effects that a history supports, if any. It starts and ends on a number."""
    points, length = len(target), len(columns[0].values)
    closed: dict[str, np.ndarray] = {}
    for column in columns if (target == 0).any() else ():
        if column.known and (where := closures(column, target)).any():
            closed[column.name] = closed.get(column.name, False) | where
    is_open = ~np.any([np.zeros(length, bool), *closed.values()], 0)
    target = np.where(is_open[:points], target, np.nan)
    result = _regress_open(target, columns, cycles, period)
    if result is None and not closed:
        return None
    shift, gain, error, terms, offset, _ = result or Regression(
        np.zeros(length), np.ones(length), np.zeros(length - points), {}, None, {}
    )
    return Regression(shift * is_open, gain * is_open, error * is_open[points:], terms, offset, closed)


def _regress_open(
    target: np.ndarray, columns: Sequence[Column], cycles: tuple[int, ...], period: int
) -> Regression | None:
    points, observed = len(target), ~np.isnan(target)
    known = target[observed]
    encoded = [each for column in columns if (each := encode(column, observed, period)) is not None]
    if not encoded or len(known) < _FEWEST_POINTS or not np.ptp(known):
        return None
    innovations = {}
    for number, each in enumerate(encoded):
        if not each.column.known:
            encoded[number], innovations[number] = _with_forecast(each, points, cycles)

    def fitted(values: np.ndarray) -> tuple[LinearModel, float]:
        centred = values - np.median(values[observed])
        scale = np.abs(centred[observed]).mean()
        return LinearModel(centred / scale, encoded, cycles, period), scale

    (model, scale), offset = fitted(target), None
    if known.min() >= 0:
        # Small counts vary by the root of their level, which an offset of their unit's size mimics.
        start = max(_LOG_OFFSET * known.mean(), 1.5 * np.diff(np.unique(known)).min())
        on_logs, log_scale = fitted(np.log1p(target / start))
        # An outlier to both has no say.
        weights = np.maximum(model.noise.weights, on_logs.noise.weights)
        sizes = np.nan_to_num(target) + start
        if _multiplies(scale * model.errors(), log_scale * on_logs.errors(), sizes, weights):
            model, scale, offset = on_logs, log_scale, start
    model.refine()
    if not len(model.fit.owners):
        return None

    terms = _terms(model, scale)
    total = np.sum(list(terms.values()), 0)
    # No effect goes far beyond what the history has seen, and a doubtful one hardly at all.
    posterior, seen = model.fit.posterior, total[:points]
    evidence = posterior.mean @ posterior.information @ posterior.mean
    margin = np.ptp(seen) / 2 * evidence / (evidence + _SURE)
    total = total.clip(seen.min() - margin, seen.max() + margin)
    error = scale * model.error(innovations)
    if offset is None:
        return Regression(total, np.ones(len(total)), error, terms, None, {})
    gain = np.exp(total.clip(-10, 10))
    level = ((target + offset) / gain[:points])[observed][-2 * max(period, 4) :].mean()
    return Regression(
        offset * (gain - 1), gain, np.minimum(error, 1) * level * gain[points:], terms, offset, {}
    )


def _multiplies(errors: np.ndarray, log_errors: np.ndarray, sizes: np.ndarray, weights: np.ndarray) -> bool:
    """Whether the fit to the logs of `sizes` is better: mostly by its errors, and in part by likelihood.

    The likelihood also rewards a spread that grows with the level, and so decides where both fit alike.
    """
    in_units = np.abs(np.expm1(-log_errors.clip(-3, 3)) * sizes) @ weights
    by_likelihood = np.abs(log_errors) @ weights * np.exp(np.average(np.log(sizes), weights=weights))
    return bool(in_units**0.7 * by_likelihood**0.3 < np.abs(errors) @ weights)


def _with_forecast(encoded: Encoded, points: int, cycles: tuple[int, ...]) -> tuple[Encoded, np.ndarray]:
    """A past-only column continued by its own autoregression, and what one innovation does to it."""
    history, steps = encoded.signal[:points].astype(float), len(encoded.signal) - points
    noise = Whitening(history, cycles)
    future = noise.forecast(steps).clip(history.min() - 1, history.max() + 1)
    deviation = noise(history[None]).std() / np.sqrt(noise.weights.mean())
    signal = np.append(history, future).astype(np.float32)
    return replace(encoded, signal=signal), deviation * noise.impulse_response(steps)


def _terms(model: LinearModel, scale: float) -> dict[str, np.ndarray]:
    """The effects by name, each zero at its column's reference."""
    points, (*effects, joint) = len(model.target), model.fit.effects.astype(float) * scale
    active = sorted(set(model.fit.owners.tolist()) - {-1})
    terms: dict[str, np.ndarray] = {}
    if joint.any():
        # The kernel also holds main effects, which belong to their columns.
        active = sorted({group.owner for group in model.groups} - {-1})
        lines = np.stack([model.columns[number].signal for number in active]).astype(float)
        lines -= lines[:, :points].mean(1, keepdims=True)
        slopes = np.linalg.solve(
            lines[:, :points] @ lines[:, :points].T + 1e-3 * np.eye(len(lines)),
            lines[:, :points] @ joint[:points],
        )
        for number, line in zip(active, slopes[:, None] * lines, strict=True):
            effects[number], joint = effects[number] + line, joint - line
        terms["interactions"] = joint - joint[:points].mean()
    for number in active:
        column, effect = model.columns[number], effects[number]
        reference = effect[:points][column.reference]
        centre = np.median(reference) if column.flag else reference.mean()
        terms[column.column.name] = terms.get(column.column.name, 0) + effect - centre
    return terms
