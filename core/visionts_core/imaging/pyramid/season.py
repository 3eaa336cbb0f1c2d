"""The seasonal profile that the baseline holds, and the other profiles that might do better."""

import numpy as np

from ...base.windows import ratio
from .rows import mean, median, pick, running_totals, zeroed

_CYCLES, _WEEKS = 56, 8


class Season:
    """The season of each window, which holds whole periods. Arrays end in an axis of phases.

    Attributes
    ----------
    profile
        A robust mean of the recent cycles, each harmonic shrunk by its noise. It is zero for a history
        shorter than two periods.
    corrections
        What it takes to get to the unshrunk mean, and from there to: the median, the last few cycles, the
        last one, and all cycles alike.
    drift
        How the profile has been changing.
    dispersion
        The log of the noise at each phase, relative to its mean.
    """

    def __init__(self, windows: np.ndarray, period: int, lengths: np.ndarray) -> None:
        cycles = _detrended_cycles(windows[:, -_CYCLES * period :], period, lengths)
        known, repeated = ~np.isnan(cycles), lengths >= 2 * period
        ages = np.arange(cycles.shape[1], dtype=np.float32)
        decays = np.stack([(1 + ages / 6) ** -1.5, 0.65**ages, 0.8**ages, 1 + 0 * ages])
        totals = decays @ known.astype(np.float32)

        def average(values: np.ndarray) -> np.ndarray:
            return ratio(decays[0] @ values, totals[:, 0])

        middle = median(cycles[:, :9].swapaxes(1, 2)).swapaxes(1, 2)
        deviations = zeroed(cycles - middle)
        limit = 6 * average(np.abs(deviations)).mean(1)[:, None, None]
        deviations = np.minimum(np.maximum(deviations, -limit), limit)
        usual, latest, recent, overall = ratio(decays @ deviations, totals).swapaxes(0, 1)
        raw, anomalies = middle[:, 0] + usual, (deviations - usual[:, None]) * known

        shares = ratio(decays[0] * known.mean(2, np.float32), totals[:, 0].mean(1, keepdims=True))
        self.profile, gain, noise = _shrunk(raw, anomalies[:, :16], shares, repeated)
        self.corrections = np.stack(
            [raw - self.profile, -usual, latest - usual, anomalies[:, 0], 2 * (overall - usual)], 1
        )
        self.drift = 2 * (latest - recent)
        spread = average(np.abs(anomalies))
        self.dispersion = np.log(ratio(spread, spread.mean(1, keepdims=True)) + 0.05) * repeated
        self.features = np.concatenate(
            [
                2 * _correlations(anomalies[:, :28], [1, 2, 3, 7, 14]),
                *(gain, np.log(noise + 1e-4) / 3, np.log(lengths / period) / 2, ~repeated),
            ],
            1,
        )


def weekly_pattern(residuals: np.ndarray, period: int) -> tuple[np.ndarray, np.ndarray]:
    """What repeats every seven periods, and how well its levels and its shapes do so."""
    count = min(_WEEKS, residuals.shape[1] // (7 * period))
    if count == 0:
        return np.zeros((len(residuals), 7 * period), np.float32), np.zeros((len(residuals), 2))
    weeks = residuals[:, -count * 7 * period :].reshape(-1, count, 7, period)
    whole = ~np.isnan(weeks[:, :, 0, 0])
    weeks = zeroed(weeks - weeks.mean(2, keepdims=True))
    weights = whole * 0.8 ** np.arange(count, dtype=np.float32)[::-1]
    pattern = ratio(weights, weights.sum(1, keepdims=True))[:, None] @ weeks.reshape(len(weeks), count, -1)

    def agreement(parts: np.ndarray) -> np.ndarray:
        own = np.einsum("swdp,swdp->s", parts, parts)
        return ratio((parts.sum(1) ** 2).sum((1, 2)) - own, own * (whole.sum(1) - 1))

    levels = weeks.mean(3, keepdims=True)
    return pattern[:, 0], 3 * np.stack([agreement(levels), agreement(weeks - levels)], 1)


def _detrended_cycles(windows: np.ndarray, period: int, lengths: np.ndarray) -> np.ndarray:
    """The cycles less their moving average, newest first. Unlike the period search, one cycle will do."""
    points = windows.shape[1]
    slope = mean(windows[:, period:] - windows[:, :-period]) / period
    windows = windows - slope * np.arange(-points, 0, dtype=np.float32)
    totals = running_totals(windows)
    averages = ((totals[:, period:] - totals[:, :-period]) / np.minimum(lengths, period)).astype(np.float32)
    # Near either end of the history, the nearest whole average stands in.
    starts = np.minimum(np.arange(points) - period // 2, points - period)
    first = np.clip(points - lengths, 0, points - period)
    trend = np.where(starts < first, pick(averages, first), averages[:, starts])
    return (windows - trend).reshape(len(windows), -1, period)[:, ::-1]


def _shrunk(
    raw: np.ndarray, anomalies: np.ndarray, shares: np.ndarray, repeated: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The Wiener-filtered profile, the filter's mean gain, and the ratio of noise to signal."""
    spectra, signal = np.fft.rfft(anomalies), np.fft.rfft(raw)
    concentration = (shares**2).sum(1, keepdims=True)
    scatter = (shares[:, None, : spectra.shape[1]] @ (spectra.real**2 + spectra.imag**2))[:, 0]
    noise, power = ratio(scatter * concentration, 1 - concentration)[:, 1:], np.abs(signal[:, 1:]) ** 2
    gain = np.maximum(1 - ratio(_smooth(noise), _smooth(power)), 0) * repeated
    signal[:, 0], signal[:, 1:] = 0, gain * signal[:, 1:]
    profile = np.fft.irfft(signal, raw.shape[1]).astype(np.float32)
    return profile, gain.mean(1, keepdims=True), ratio(noise.sum(1), power.sum(1))[:, None] * repeated


def _smooth(power: np.ndarray) -> np.ndarray:
    padded = np.concatenate([power[:, :1], power, power[:, -1:]], 1)
    return padded[:, :-2] + 2 * power + padded[:, 2:]


def _correlations(cycles: np.ndarray, lags: list[int]) -> np.ndarray:
    """How much each cycle resembles the one so many cycles before it."""
    products = cycles @ cycles.swapaxes(1, 2)
    sums = np.stack([products.trace(lag, 1, 2) for lag in [0, *lags]], 1)
    return ratio(sums[:, 1:], sums[:, :1])
