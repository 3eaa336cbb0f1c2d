"""Families of synthetic series. Each draws one series with a given period along a timeline."""

import numpy as np

from .processes import Timeline
from .seasons import profile, season


def economic(line: Timeline, period: int) -> np.ndarray:
    """Growth, a wandering level and slope, a season and noise: sales, prices, national accounts."""
    rng, year = line.rng, period if period > 1 else max(1.0, line.horizon / line.between(0.5, 8))
    steps = line.shocks() * line.between(0.15, 1.5) / np.sqrt(year)
    if line.chance(0.3):
        steps = line.recur(steps, rng.uniform(0, 0.6))
    if line.chance(0.7):
        steps += rng.choice([1, 1, 1, -1]) * line.between(0.1, 2.5) / year
    if line.chance(0.55):
        steps += line.between(0.1, 1.2) / year * line.ar1(year * line.between(0.4, 15))
    if line.chance(0.65 if period == 1 else 0.1):  # eras of faster and slower growth
        eras = line.events(year * line.between(4, 22))
        steps += line.between(0.4, 2.4) / year * line.hold(line.normal(), eras)
    if line.chance(0.15):
        steps += line.events(line.length / line.between(0.5, 4)) * line.normal() * line.between(1, 5)
    if line.chance(0.4 if period == 1 else 0.08):  # crises, which a short history has often not yet seen
        crises = line.events(year * line.between(7, 30)) * (line.normal() - 0.6)
        steps += line.between(1, 4) * line.smooth(crises, year * line.between(0.2, 1))
    if period == 1 and line.length < 60 and line.chance(0.6):  # a short record flatters its trend
        size = np.abs(steps).mean() * line.between(0.8, 2.5) / np.sqrt(line.horizon)
        steps += size * (line.time >= line.length) * line.hold(line.normal(), line.time == line.length)
    level = line.total(steps)
    if line.chance(0.3):
        level += line.between(0.2, 1.5) * line.cycle(year * line.between(3, 14), year * line.between(1, 20))
    if line.chance(0.3):
        level += line.between(0.2, 1.5) * line.ar1(year * line.between(0.1, 2))
    values = level + line.between(0.15, 10) * season(line, period) * line.chance(0.88)
    if line.chance(0.85 if period > 1 else 0.55):
        values += line.between(0.07, 3) * line.shocks()
    if line.chance(0.55):
        values = np.exp(
            values * min(line.between(0.3, 3.5) / np.ptp(values[: line.length + line.horizon]), 0.2)
        )
    elif line.chance(0.02):  # a share, which saturates
        values = np.tanh(line.between(0.5, 1.5) * line.standardise(values) + rng.normal(0, 0.5))
    return values


def steady(line: Timeline, period: int) -> np.ndarray:
    """Swings on several time scales about a lasting level: sensors, weather, load, traffic, demand."""
    rng, day = line.rng, period if period > 1 else max(1.0, line.horizon / line.between(0.5, 8))
    values = line.between(0.15, 1) * line.ar1(day * line.between(0.03, 1), line.shocks())
    if line.chance(0.7):
        values += line.between(0.15, 1.5) * line.ar1(day * line.between(0.7, 8), line.shocks())
    if line.chance(0.65):
        values += line.between(0.2, 2.5) * line.ar1(day * line.between(8, 150))
    if line.chance(0.4):
        values = line.smooth(values, day * line.between(0.01, 0.3))
    if line.chance(0.35 if period < 24 else 0.1):
        wavelength = max(2.0, day * line.between(3, 70))
        values += line.between(0.2, 3) * line.cycle(wavelength, wavelength * line.between(1, 300))
    if line.chance(0.15):
        values += line.between(0.3, 3) * line.hold(
            line.normal(), line.events(line.length / line.between(0.5, 10))
        )
    if line.chance(0.12):
        values += rng.standard_normal() * line.time / line.length * 2
    values += line.between(0.2, 10) * season(line, period) * line.chance(0.92)
    if line.chance(0.75):
        values += line.between(0.03, 1.5) * line.shocks()
    values = line.standardise(values)
    if line.chance(0.15):  # holidays and outages
        spell = line.hold(
            line.events(line.between(10, 60)), line.events(max(1.0, day * line.between(0.1, 1.5)))
        )
        values = np.where(spell, values - rng.uniform(0.3, 1) * (values + rng.uniform(1, 4)), values)
    if line.chance(0.3):
        return np.exp(values * line.between(0.1, 1))
    if line.chance(0.12):
        return np.maximum(values - rng.uniform(-1.3, 0.6), 0)
    return np.minimum(values, rng.uniform(0.3, 1.5)) if line.chance(0.04) else values


def market(line: Timeline, period: int) -> np.ndarray:
    """A random walk, or nearly one, with spells of volatility."""
    steps = line.shocks(irregularity=0.7)
    if line.chance(0.3):
        steps += line.rng.normal(0.03, 0.08)
    values = line.total(steps)
    if line.chance(0.08):  # a rate or a price that is reset now and then
        values = line.hold(values, line.events(1 + line.horizon * line.between(0.1, 1)))
    elif line.chance(0.4):
        values += line.between(0.2, 4) * (line.shocks() + line.chance(0.5) * season(line, period))
    return (
        np.exp(values * line.between(0.05, 1) / np.sqrt(line.length + line.horizon))
        if line.chance(0.6)
        else values
    )


def counts(line: Timeline, period: int) -> np.ndarray:
    """Counts about a moving rate, from a few a year to thousands a step."""
    rng = line.rng
    swing = line.between(0.03, 0.8) * line.ar1(line.length * line.between(0.03, 3))
    swing += line.between(0.03, 0.7) * season(line, period) * line.chance(0.7)
    swing += rng.normal(0, 0.5) * line.time / (line.length + line.horizon) * line.chance(0.4)
    rate = line.between(0.08, 3) if line.chance(0.5) else line.between(3, 500)
    rate = rate * np.exp(swing.clip(-8, 5) * (1 if rate < 3 else 0.5))
    if line.chance(0.6):
        shape = line.between(0.4, 5) * np.sqrt(max(1, np.median(rate))) ** 1.5
        rate = rate * rng.gamma(shape, 1 / shape, line.size)
    if line.chance(0.15):  # launched late, retired, or out of stock
        rate = rate * line.hold(~line.events(3), line.events(line.length / line.between(1, 5)))
    values = rng.poisson(rate).astype(float)
    return (
        values * np.exp(line.between(0.2, 1) * line.normal())
        if line.chance(0.15) and rate.mean() < 2
        else values
    )


def bursts(line: Timeline, period: int) -> np.ndarray:
    """A quiet base with spikes that decay, or jumps between levels: servers, rivers, page views."""
    spacing = line.length / line.between(1, 40) + 1
    activity = np.exp(line.between(0.1, 1.5) * season(line, period))
    spikes = (line.rng.random(line.size) < activity / spacing) * np.exp(
        line.between(0.1, 1.2) * line.normal()
    )
    if line.chance(0.55):
        memory = max(1.0, line.horizon * line.between(0.02, 0.6))
        spikes = line.smooth(line.recur(spikes, np.exp(-1 / memory)), memory * line.between(0.05, 0.6))
    base = line.between(0.003, 0.3) * line.shocks() * line.chance(0.7)
    base = base + line.between(0.005, 0.2) * (
        line.ar1(line.length * line.between(0.02, 2)) + activity / activity.mean()
    )
    if line.chance(0.35):
        levels = line.normal() if line.chance(0.5) else line.events(2.5) * 1.0
        base += line.between(0.1, 3) * line.hold(levels, line.events(line.length / line.between(0.7, 15)))
    return base + spikes * line.chance(0.85) * line.rng.choice([1, 1, 1, 1, 1, -1])


def cumulative(line: Timeline, period: int) -> np.ndarray:
    """Running totals of a rate that comes in waves: adoption, epidemics, meters."""
    span = line.length + line.horizon
    log_rate = line.between(0.3, 2) * line.smooth(
        line.ar1(span * line.between(0.1, 1.5)), span * line.between(0.01, 0.2)
    )
    if line.chance(0.6):
        since_peak = (line.time / span - line.rng.uniform(0.15, 0.95)) / line.between(0.08, 0.3)
        log_rate += np.minimum(since_peak * line.between(0.7, 2.5), -since_peak * line.between(0.2, 1.5))
    log_rate += line.between(0.03, 0.5) * season(line, period) + line.between(0.05, 0.8) * line.normal()
    arrivals = line.rng.poisson(line.between(0.1, 1000) * np.exp(log_rate.clip(-30, 8))).astype(float)
    return line.total(arrivals) if line.chance(0.8) else arrivals


def clean(line: Timeline, period: int) -> np.ndarray:
    """Lines, curves and exact patterns with little or no noise, which people try first."""
    time = line.time / (line.length + line.horizon)
    values = line.rng.standard_normal() * time * line.between(0.3, 10) * line.chance(0.8)
    if line.chance(0.25):
        values = values + line.rng.standard_normal() * (
            np.exp(time * line.rng.uniform(-3, 3)) if line.chance(0.5) else time**2
        )
    if period > 1 and line.chance(0.75):
        values = values + line.between(0.05, 1) * profile(line, period) * (
            1 + line.chance(0.4) * line.between(0.3, 4) * time
        )
    if line.chance(0.3):
        values = values + line.between(0.1, 1) * line.cycle(
            max(2.5, line.length * line.between(0.04, 0.8)), 1e12
        )
    return values + line.between(0.001, 0.1) * line.normal() * line.chance(0.6)


def arima(line: Timeline, period: int) -> np.ndarray:
    """A seasonal ARIMA process with random roots."""
    rng, values = line.rng, line.shocks()
    if line.chance(0.5):
        values = values + rng.uniform(-0.9, 0.9) * line.lag(values, 1)
    for _ in range(rng.integers(1, 3)):
        radius = 1 - line.between(0.02, 0.8)
        if line.chance(0.5):
            values = line.recur(values, [2 * radius * np.cos(line.between(0.05, 2.5)), -(radius**2)])
        else:
            values = line.recur(values, radius * rng.choice([1, 1, 1, -0.6]))
    values = line.standardise(values)
    if 1 < period <= 52:
        echo = line.recur(values, np.append(np.zeros(period - 1), 1 - line.between(0.01, 0.6)))
        values = values + line.between(0.1, 1) * (echo - values)
    if line.chance(0.25):
        values = line.total(values - values[: line.length].mean() * (period > 1)) * line.between(0.1, 1)
    return values + line.between(0.2, 6) * season(line, period) * line.chance(0.8)


def waves(line: Timeline, period: int) -> np.ndarray:
    """Sums and products of smooth, rough and periodic parts, like a Gaussian process of composed kernels."""

    def part() -> np.ndarray:
        reach = max(2.2, line.horizon * line.between(0.2, 12))
        match line.rng.integers(4):
            case 0:
                return line.matern(reach)
            case 1:
                return line.ar1(reach)
            case 2:
                return line.cycle(reach, reach * line.between(2, 1000))
        return season(line, period) if period > 1 else line.matern(4 * reach)

    values = part() + line.between(0.3, 3) * season(line, period)
    for _ in range(line.rng.integers(1, 3)):
        weighted = line.between(0.15, 1) * part()
        values = values + weighted if line.chance(0.7) else values * np.exp(weighted / 2)
    return values + line.between(0.01, 1) * line.shocks()


def machine(line: Timeline, period: int) -> np.ndarray:
    """Telemetry: a flat, noisy base with scheduled jobs, sawteeth, rare spikes and changes of regime."""
    rng, values = line.rng, line.shocks(irregularity=0.6)
    if line.chance(0.3):
        values = line.events(line.between(2, 30)) * line.between(2, 20) + values * line.between(0.01, 1)
    if line.chance(0.4):
        values = line.recur(values, rng.uniform(-0.6, 0.8))
    for _ in range(rng.integers(3)):
        every = int(
            rng.choice([2, 3, 4, 6, 12, 12, 24, max(period, 5), max(period, 10), int(rng.integers(5, 60))])
        )
        phase = (line.time + rng.integers(every)) % every
        job = phase / every if line.chance(0.2) else phase < line.between(0.9, 1 + every / 6)
        values = values + line.between(1, 30) * job * np.exp(line.between(0.02, 0.5) * line.normal())
    if line.chance(0.6):
        changes = line.events(line.length / line.between(0.5, 8))
        values = values * np.exp(rng.uniform(0, 0.7) * line.hold(line.normal(), changes))
        values = values + line.between(1, 40) * line.hold(line.normal(), changes)
    if line.chance(0.5):
        surges = line.spells(line.between(0.002, 0.05), line.between(1, 30))
        values = values + surges * line.between(5, 100) * np.exp(0.5 * line.normal())
    slow = line.ar1(line.length * line.between(0.01, 1))
    return (
        values
        + line.between(0.03, 2) * slow
        + line.between(0.05, 3) * season(line, period) * line.chance(0.5)
    )
