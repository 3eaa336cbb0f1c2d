import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from visionts_core import VisionTS
from visionts_core.pipeline.bounds import Bounds, bounds_of
from visionts_core.pipeline.presets import customise

from ...interfaces import TINY, rng, seasonal

TIME, NOISE = np.arange(100.0), rng().normal(size=100)
BALANCE = 1010 - 10 * TIME + 2 * NOISE
SHARE = (100 / (1 + np.exp((45 - TIME) / 12)) + 1.5 * NOISE).clip(0, 100)
TOTAL = rng().poisson(100 * np.exp(-(((TIME - 50) / 17) ** 2))).cumsum().astype(float)
POSITIVE = Bounds(0, np.inf)


def bounds(values, nonnegative="auto", given=None, preset="tuned"):
    preset = customise(preset, None, None, None, "bilinear", nonnegative, given)
    return bounds_of(np.asarray(values, float), preset)


@pytest.mark.parametrize(
    ("history", "expected"),
    [
        (NOISE, Bounds()),
        (BALANCE, Bounds()),
        (SHARE, Bounds(0, 100)),
        (SHARE[::4], Bounds(0, 100)),
        (SHARE / 100, Bounds(0, 1)),
        (np.log1p(TIME[:19]) / np.log1p(18), POSITIVE),  # scaled from 0 to 1
        (1 / (1 + np.exp((45 - TIME) / 10 + NOISE / 3)), Bounds(0, 1)),
        ((47 + 3 * NOISE).clip(max=50), Bounds(0, 50)),
        ((NOISE - 4).clip(min=-5), Bounds(-5, np.inf)),
        (TOTAL, Bounds(TOTAL[-1], rising=True)),
        (200 * np.exp(-TIME / 30) * (1 + NOISE / 20), POSITIVE),
        ((210 - 2 * TIME) * (1 + NOISE / 20), POSITIVE),
        (rng().poisson(205 - 2 * TIME), POSITIVE),
        (np.repeat(3.1 ** np.sqrt([1, 3, 2, 5, 4, 6, 7]), 14), POSITIVE),  # a price that stays put
        (np.repeat([0, 1, 3, 4, 9, 11], [5, 2, 3, 2, 4, 80]), POSITIVE),  # a few events, and then a lull
        (100 + 5 * TIME[:24] + NOISE[:24] / 2, POSITIVE),
    ],
)
def test_bounds_follow_the_evidence(history, expected):
    assert bounds(history) == expected
    assert bounds(np.insert(np.asarray(history, float), 9, np.nan)) == expected


@given(st.integers(0, 999), st.sampled_from([0.2, 2, 20]), st.integers(5, 300))
def test_counts_and_prices_have_a_floor_of_zero_and_no_other_bound(seed, rate, length):
    assert bounds(rng(seed).poisson(rate, length)) == POSITIVE
    assert bounds(7 * np.exp(rng(seed).normal(-0.01, 0.05, length).cumsum())) == POSITIVE


def test_the_users_word_outranks_the_evidence():
    assert bounds(BALANCE, nonnegative=True) == POSITIVE
    assert bounds(SHARE, nonnegative=False) == bounds(SHARE, preset="paper") == Bounds()
    assert bounds(SHARE, given=(None, np.inf)) == POSITIVE
    assert bounds(SHARE, given=(-5, None)) == Bounds(-5, 100)
    assert bounds(TOTAL, given=(0, None)).rising
    assert bounds(TOTAL, given=(-np.inf, None)) == Bounds()


@given(st.integers(0, 99))
def test_given_bounds_hold_for_points_quantiles_and_samples(seed):
    history = rng(seed).uniform(-2, 3, 30)
    model = VisionTS(**TINY, bounds=(-2, 3), point="mean")
    quantiles = model.predict_quantiles([history], 8, [1e-9, 0.5, 1 - 1e-9])
    for values in (quantiles, model.predict([history], 8), model.predict_samples([history], 8, 50)):
        assert -2 <= values.min() <= values.max() <= 3


def test_point_presets_keep_to_bounds_too():
    history = np.arange(40.0)
    free = VisionTS("compact").predict([history], 12)
    assert free.max() > 39
    assert (VisionTS("compact", bounds=(None, 39)).predict([history], 12) == free.clip(max=39)).all()


@pytest.mark.parametrize("given", [(1, 1), (2, 1), (0,), 5, ("0", 1), (np.nan, 1), (np.inf, None)])
def test_bad_bounds_are_refused(given):
    with pytest.raises(ValueError, match=r"^bounds must"):
        VisionTS(bounds=given)


def test_a_history_outside_its_bounds_is_named():
    with pytest.raises(ValueError, match=r"Series 1 holds -0\.5, below.* Series 2 holds 20\.0, above"):
        VisionTS(**TINY, bounds=(0, 19)).predict([seasonal(), [-0.5, 1], [20, 1]], 2)


def test_on_the_real_weights_a_share_a_total_and_a_balance_behave():
    law = VisionTS().predict_distribution([SHARE, TOTAL, BALANCE], 20)
    share, total, _ = law.sample(200, rng())
    assert 95 < np.median(share) <= share.max() == 100
    assert (np.diff(total, axis=0, prepend=TOTAL[-1]) >= 0).all()
    assert law.ppf(0.05)[2, -1] < law.median()[2, -1] < -150
