"""The additive effects of columns on one standardised target."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..base.windows import ratio
from .columns import Encoded, Shapes
from .departures import departures
from .features import Frame, Group, interactions, lag_features, main_effects, refinements
from .filters import lagged
from .ridge import Posterior, fit_ridge
from .screening import by_chance, lag_scores
from .whitening import Whitening

# So many columns get all their main effects, and so many their refinements. The others act linearly.
_DETAILED, _REFINED = 12, 8
_MOST_SPIKES = 16
# Slow columns match a slow target by chance, so they need this much more evidence, over their effective size.
_TREND_DOUBT = 20


class Fit(NamedTuple):
    """The features that the evidence kept, the column of each, and the effect of each column.

    The last row of `effects` is that of the interactions.
    """

    posterior: Posterior
    features: np.ndarray
    owners: np.ndarray
    effects: np.ndarray


class LinearModel:
    """Fits the main effects when it is built, and the rest in `refine`."""

    def __init__(
        self, target: np.ndarray, columns: Sequence[Encoded], cycles: tuple[int, ...], period: int
    ) -> None:
        self.target, self.columns, self.cycles = target, columns, cycles
        self.offered = max(sum(not each.column.plain for each in columns), 1)
        points, noise = len(target), Whitening(target, cycles)
        seasonal = noise.cycle > 1 and points >= 4 * noise.cycle
        self.frame = Frame(points, period, noise.profile(target) if seasonal else None)
        # Forecasts reach about a period ahead. A short history cannot afford to look that far.
        self.reach = max(int(min(max(period, 7), points / 30)), 1)
        self.lags, strengths = self._screen(noise)
        ranked = np.argsort(-strengths, kind="stable")[: max(_DETAILED, points // 4)].tolist()
        plain = [number for number in ranked if columns[number].column.plain]
        ranked = [number for number in ranked if number not in plain]
        self.groups = []
        for rank, number in enumerate(ranked + plain):
            groups = list(main_effects(number, columns[number], self.lags[number], self.frame))
            self.groups += groups if rank < _DETAILED or self.lags[number] else groups[:1]
        spikes = list(self._spikes(noise.cycle if seasonal else 1))
        self.groups += spikes
        # What a rare event explains is no outlier.
        rare = [group.features[0] for group in spikes] + [columns[number].signal for number in plain]
        trusted = np.any([np.zeros(points), *(each[:points] for each in rare)], 0)
        self.fit = self._fit(noise.ahead(self.reach).trusting(trusted))
        self.noise = Whitening(target - self.fit.effects.sum(0)[:points], cycles).ahead(self.reach)

    def errors(self) -> np.ndarray:
        """The in-sample errors of forecasts with the main effects."""
        return self.noise.errors(self.noise.residual[None])[0]

    def refine(self) -> None:
        """Let the effects that were found vary, and fit again with the noise that they leave."""
        points, effects = len(self.target), self.fit.effects[:-1]
        if not len(self.fit.owners):
            return
        strengths = np.sqrt((self.noise(effects[:, :points]) ** 2).sum(1) / self.fit.posterior.variance)
        strengths *= [each.column.refinable for each in self.columns]
        active = [
            each for each in np.argsort(-strengths, kind="stable")[:_REFINED].tolist() if strengths[each] > 1
        ]
        groups = [group for group in self.groups if group.owner in self.fit.owners]
        for number in active:
            groups += refinements(number, self.columns[number], effects[number], self.frame)
        active = [each for each in active if self.columns[each].column.shapes is Shapes.ANY]
        kernel = interactions([self.columns[each] for each in active], strengths[active], self.frame)
        if kernel is not None:
            groups.append(Group(-1, kernel))
        self.groups = groups
        self.fit = self._fit(self.noise)

    def error(self, innovations: dict[int, np.ndarray]) -> np.ndarray:
        """The standard error of the effects over the horizon, beyond what the latest points reveal.

        `innovations` holds, for each past-only column, what one innovation does to it over the horizon.
        """
        posterior, features, owners, _ = self.fit
        points = len(self.target)
        change = features[:, points:] - features[:, max(points - max(self.frame.period, 4), 0) : points].mean(
            1, keepdims=True
        )
        variance = ((posterior.covariance @ change) * change).sum(0)
        first = np.cumsum([0] + [len(group.features) for group in self.groups])
        for number in set(owners.tolist()) & set(innovations):
            start = first[[group.owner for group in self.groups].index(number)]
            impulse = replace(self.columns[number], signal=np.append(0, innovations[number]))
            responses = np.vstack(lag_features(impulse, self.lags[number]))
            response = posterior.mean[owners == number] @ responses[posterior.kept[owners == number] - start]
            variance += np.cumsum(response[1:] ** 2)
        return np.sqrt(np.maximum(variance, 0))

    def _screen(self, noise: Whitening) -> tuple[list[int], np.ndarray]:
        """For each column, a lag at which it plainly acts (else 0), and the evidence of any effect."""
        signals = np.stack([each.signal[: len(self.target)] for each in self.columns])
        white = noise(np.vstack([signals, signals**2, self.target[None]], dtype=np.float32))
        scores, curved = np.split(lag_scores(white[:-1], white[-1]), 2)
        scores[:, 0] *= [each.column.known for each in self.columns]
        scores[[each.column.shapes is not Shapes.ANY for each in self.columns], 1:] = 0
        best = scores.max(1)
        lags = np.where(best > by_chance(scores.size), scores.argmax(1), 0)
        return lags.tolist(), np.maximum(np.where(lags, best, scores[:, :2].max(1)), curved[:, 0] - 1)

    def _spikes(self, cycle: int) -> Iterator[Group]:
        """The rare values of flags on which, or a step or two from which, the target jumps."""
        points = len(self.target)
        flags = [
            (number, each) for number, each in enumerate(self.columns) if each.flag and each.column.refinable
        ]
        if not flags:
            return
        phases = np.arange(points) % cycle
        jumps = np.nan_to_num(departures([self.target], [phases], 15)[0])
        rows: list[np.ndarray] = []
        owners: list[int] = []
        for number, each in flags:
            levels = each.levels if len(each.levels) else each.signal[None]
            rare = lagged(
                levels[levels[:, :points].mean(1) < 0.1],
                [lag * each.column.stride for lag in (0, -1, 1, -2, 2)],
            )
            rows, owners = [*rows, rare], owners + [number] * len(rare)
        events = np.vstack(rows)
        scale = 1.5 * np.median(np.abs(jumps)) + 0.3 * np.abs(jumps).mean()
        # The hours of one day depart together, so they are one piece of evidence.
        sizes = np.abs(events[:, :points]).sum(1) * [self.columns[owner].column.stride for owner in owners]
        scores = ratio(np.abs(events[:, :points] @ jumps), scale * np.sqrt(sizes))
        for row in np.argsort(-scores, kind="stable")[:_MOST_SPIKES]:
            if scores[row] > by_chance(len(scores)):
                yield Group(owners[row], events[[row]], 1)

    def _fit(self, noise: Whitening) -> Fit:
        features = np.vstack([group.features for group in self.groups])
        sizes = np.array([len(group.features) for group in self.groups])
        owners, numbers = np.repeat([[group.owner for group in self.groups], range(len(sizes))], sizes, 1)
        white = noise(np.vstack([features[:, : len(self.target)], self.target[None]], dtype=np.float32))
        # The more columns are offered, the more evidence each needs. A large group's evidence varies less.
        doubts = np.array([group.doubt for group in self.groups]) * (1 + np.log(self.offered)) / 2
        thresholds = 1 + doubts / np.sqrt(sizes)
        shares = np.array([group.share for group in self.groups])
        posterior = fit_ridge(white[:-1], white[-1], numbers, thresholds, shares, noise.freedom)
        believed = self._believed(posterior, owners[posterior.kept])
        if not believed.all():
            rows = posterior.kept[believed]
            posterior = fit_ridge(white[rows], white[-1], numbers[rows], thresholds, shares, noise.freedom)
            posterior = posterior._replace(kept=rows[posterior.kept])
        features, owners = features[posterior.kept], owners[posterior.kept]
        coefficients = np.zeros((len(self.columns) + 1, len(owners)), np.float32)
        coefficients[owners, np.arange(len(owners))] = posterior.mean
        return Fit(posterior, features, owners, coefficients @ features)

    def _believed(self, posterior: Posterior, owners: np.ndarray) -> np.ndarray:
        """The features of the columns that do more than the best of so many useless ones would.

        Each column that does eases the test of the next. The calendar's events have passed their own.
        """
        tested = np.array([owner >= 0 and not self.columns[owner].column.plain for owner in owners], bool)
        numbers = np.unique(owners[tested])
        means = (owners == numbers[:, None]) * posterior.mean
        evidence = (means @ posterior.information * means).sum(1)
        evidence -= [
            _TREND_DOUBT / _effective_size(self.columns[number].signal[: len(self.target)])
            for number in numbers
        ]
        order = np.argsort(-evidence)
        needed = 2 * np.log(self.offered / np.arange(1, len(order) + 1))
        count = np.flatnonzero(evidence[order] > needed).max(initial=-1) + 1
        return ~tested | np.isin(owners, numbers[order[:count]])


def _effective_size(signal: np.ndarray) -> float:
    """About how many independent values a column holds: 3 for a random walk, however long."""
    return max(float((np.diff(signal) ** 2).sum() / (2 * signal.var() + 1e-9)), 2)
