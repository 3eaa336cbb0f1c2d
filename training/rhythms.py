"""Families that follow the day, the week and the year."""

import numpy as np

from .processes import Timeline
from .seasons import profile, season


def activity(line: Timeline, day: int) -> np.ndarray:
    """Load, prices and traffic within the day: working days and days off, under the weather."""
    rng, midnight = line.rng, int(line.rng.integers(day))
    hour = (line.time - midnight) % day / day
    weekday = ((line.time - midnight) // day + rng.integers(7)) % 7
    awake = _bump(hour, rng.uniform(0.5, 0.62), rng.uniform(0.22, 0.36), int(rng.choice([2, 4, 6])))

    def shape() -> np.ndarray:
        peaks = sum(
            rng.uniform(0, 1) * _bump(hour, rng.normal(at, 0.03), line.between(0.03, 0.14), 2)
            for at in (0.34, 0.55, 0.76)
        )
        return awake * line.between(0.2, 1.5) + peaks + line.between(0.01, 0.1) * profile(line, day)

    values = working = shape()
    if line.chance(0.8):
        resting = (working + min(rng.uniform(0.1, 1.3), 1) * (shape() - working)) * rng.uniform(0.3, 1.05)
        if line.chance(0.35):  # rush hours give way to one late, broad peak
            leisure = _bump(hour, rng.normal(0.58, 0.04), line.between(0.15, 0.3), 2)
            resting = leisure * working.max() * rng.uniform(0.3, 1.1)
        off = np.append(rng.normal(0, 0.06, 5), [rng.uniform(0.5, 1), 1])[weekday]
        holidays = line.each_cycle(line.events(line.between(20, 150)), day, midnight)
        off = line.smooth(np.where(holidays, 1, off), day * line.between(0.01, 0.15))
        values = working + off * (resting - working)
    values = values + line.between(0.02, 0.25) * profile(line, day) * line.ar1(day * line.between(15, 150))
    for _ in range(2):  # parts of the day swell and shrink for days on end
        part = _bump(hour, rng.random(), line.between(0.08, 0.3), 2)
        values = values + line.between(0.03, 0.4) * part * line.matern(day * line.between(0.3, 6))
    values = values * np.exp(line.between(0.04, 0.35) * _weather(line, day))
    noise = line.between(0.02, 0.5) * _weather(line, day)
    noise += line.between(0.01, 0.15) * line.ar1(day * line.between(0.02, 0.3), line.shocks(0.6))
    if line.chance(0.3):  # volumes, whose noise vanishes with them at night
        rain = np.maximum(line.matern(day * line.between(0.05, 0.5)) - rng.uniform(0.5, 2), 0)
        rate = np.maximum(values, 0.01) * np.exp(noise - line.between(0.1, 2) * rain) * line.between(5, 3000)
        return rng.poisson(rate.clip(0, 1e9)).astype(float)
    values = values + noise * (1 + rng.uniform(-0.6, 1.5) * awake)
    if line.chance(0.45):  # prices, which bend at both ends of the supply curve
        values = line.standardise(values).clip(-5, 5)
        bend = line.between(0.2, 1.4)
        values = np.sinh(bend * (values + rng.normal(0.2, 0.7)))
    return values


def climate(line: Timeline, day: int) -> np.ndarray:
    """Temperature, wind, pollution and sunshine within the day."""
    rng = line.rng
    angle = 2 * np.pi * (line.time / day + rng.random())
    year = np.sin(2 * np.pi * (line.time / (365 * day) + rng.random()))
    sun = np.maximum(np.sin(angle) + rng.uniform(0, 0.5) * year, 0) ** rng.uniform(1, 1.6)
    sky = _weather(line, day) + line.between(0.2, 1) * line.ar1(day * line.between(0.02, 0.3))
    sun = sun / (1 + np.exp(-line.between(0.7, 2) * sky - rng.uniform(0, 2)))
    if line.chance(0.22):
        return sun
    warmth = line.standardise(line.smooth(sun, day * line.between(0.02, 0.3)))
    values = line.between(0.05, 2) * warmth + _weather(line, day) + line.between(0.1, 3) * year
    values += line.between(0.02, 0.6) * line.ar1(day * line.between(0.01, 0.4), line.shocks(0.7))
    values += line.between(0.003, 0.3) * line.shocks() * (1 + rng.uniform(0, 3) * sun)
    return np.exp(line.standardise(values) * line.between(0.2, 1)) if line.chance(0.35) else values


def trade(line: Timeline, period: int) -> np.ndarray:
    """Daily or weekly sales and visits: the year, promotions, holidays and closed days."""
    rng, year = line.rng, 52 if period == 52 else 52 * period + int(line.rng.integers(2))
    week = year // 52
    logs = line.between(0.03, 0.5) * season(line, period) + line.between(0.02, 0.3) * line.shocks()
    logs += line.between(0.02, 0.25) * line.ar1(line.between(1, 3 * week + 1), line.shocks())
    logs += line.between(0.02, 0.4) * line.ar1(year * line.between(0.1, 3))
    logs += rng.normal(0.03, 0.1) * line.time / year
    if line.chance(0.7):
        logs += line.between(0.03, 0.5) * line.cycle(year, 1e9)
    if line.chance(0.7):
        logs += _feasts(line, year)
    if line.chance(0.4):
        logs += line.between(0.1, 0.8) * _promotions(line, week)
    values = np.exp(logs.clip(-8, 8))
    if line.chance(0.5):
        values *= 1 - line.events(line.between(15, 100)) * min(1, rng.uniform(0.1, 1.3))
    if week > 1 and line.chance(0.2):
        values *= line.time % period != rng.integers(period)
    return rng.poisson(values * line.between(1, 100)).astype(float) if line.chance(0.2) else values


def outdoors(line: Timeline, period: int) -> np.ndarray:
    """Daily or weekly figures under the weather: temperature, sunshine, heating, river flow, cycling."""
    rng, year = line.rng, 365.25 / 7 if period == 52 else 365.25 * period / 7
    day, summer = year / 365.25, line.cycle(year, 1e9)
    weather = line.ar1(day * line.between(0.5, 6), line.shocks(0.7))
    weather += line.between(0.15, 0.8) * line.ar1(day * line.between(8, 120))
    weather *= np.exp(rng.normal(0, 0.25) * summer)
    values = summer + line.between(0.12, 1.8) * weather + line.between(0.02, 0.3) * line.ar1(3 * year)
    if period != 52 and line.chance(0.45):
        values += line.between(0.1, 1.5) * season(line, period)
    if line.chance(0.4):  # what people do also follows their holidays
        values += line.between(1, 5) * _feasts(line, round(year))
    if line.chance(0.25):  # rain or melt, which drains away
        storms = line.events(1 + day * line.between(6, 40)) * np.exp(0.7 * line.normal() + 0.5 * summer)
        flow = line.smooth(
            line.recur(storms, np.exp(-1 / (day * line.between(2, 15)))), day * line.between(0.2, 2)
        )
        return flow + line.between(0.1, 2) * np.exp(0.4 * line.smooth(values, day * line.between(2, 20)))
    return np.exp(values * line.between(0.1, 0.7)) if line.chance(0.4) else values


def through_the_year(line: Timeline, values: np.ndarray, day: int) -> np.ndarray:
    """Let the level and shape of a day move over months, so that the distant past misleads."""
    slow = line.ar1(day * line.between(25, 250)) + line.rng.uniform(0, 0.7) * line.cycle(365 * day, 1e12)
    past = values[: line.length]
    change = line.between(0.2, 1.6) * (slow - slow[line.length - 1]).clip(-3, 3)
    change += line.between(0.05, 0.5) * profile(line, day) * line.ar1(day * line.between(20, 200))
    if values.min() < 0:
        return values + change * past.std()
    return values * np.exp(change * min(past.std() / (past.mean() + 1e-9), 0.35))


def _feasts(line: Timeline, year: int) -> np.ndarray:
    """Days that stand out every year, some with a run-up, and perhaps a break of a week or two."""
    rng, week = line.rng, year // 52
    feasts = (rng.random(year) < 4 / year) * rng.normal(0.3, 1, year) * line.between(0.1, 0.7)
    for lead in range(1, rng.integers(4) * week):
        feasts += np.roll(feasts, -1) * 0.4 / lead
    if line.chance(0.5):
        feasts += rng.normal(-0.3, 0.3) * _bump(
            np.arange(year) / year, rng.random(), line.between(0.01, 0.04), 4
        )
    return feasts[line.time % year]


def _promotions(line: Timeline, week: int) -> np.ndarray:
    """Weeks on offer, which fade as they go: at random, or on a rota that slips now and then."""
    rng, start = line.rng, int(line.rng.integers(week))
    if line.chance(0.35):
        return line.spells(0.15, week)
    begins = line.time % week == start
    weeks = line.total(begins * (1.0 - line.events(line.between(5, 60))))
    fading = 1 - rng.uniform(0, 1) * ((line.time - start) % week) / week
    return (weeks % rng.choice([2, 2, 2, 3, 4]) == 0) * fading


def _weather(line: Timeline, day: int) -> np.ndarray:
    """Fronts that pass in days, over spells of weeks."""
    fronts = line.smooth(line.ar1(day * line.between(0.4, 4), line.shocks()), day * line.between(0.02, 0.4))
    return fronts + line.between(0.2, 1.2) * line.ar1(day * line.between(6, 100))


def _bump(phase: np.ndarray, centre: float, width: float, steepness: float) -> np.ndarray:
    return np.exp(-((np.abs((phase - centre + 0.5) % 1 - 0.5) / width) ** steepness))
