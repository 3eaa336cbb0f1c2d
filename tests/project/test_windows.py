import numpy as np

from benchmarks.windows import cut_windows


def test_windows_of_one_series_end_an_odd_step_apart_and_keep_their_order():
    cases = cut_windows([np.arange(20_000.0)], horizon=30, season=1)
    ends = np.array([case["future"][-1] + 1 for case in cases])
    steps_back, off_step = np.divmod(20_000 - ends, 139)  # 20,000 // 2 // 72 = 138
    rng = np.random.default_rng(0)
    rng.permutation(1)
    assert steps_back.tolist() == sorted(rng.permutation(72)[:48])
    assert not off_step.any()
    for case, end in zip(cases, ends, strict=True):
        assert case == {"history": [*np.arange(end - 4062, end - 30)], "future": [*np.arange(end - 30, end)]}


def test_windows_that_cannot_be_scored_are_dropped():
    sound, repeating = np.arange(12) / 3, np.tile([1.0, 2, 3, 4], 3)
    with_gap, short = np.where(sound == 1, np.nan, sound), sound[:11]
    (case,) = cut_windows([repeating, with_gap, sound, short], horizon=3, season=4)
    assert case["future"] == [3, 3.333333, 3.666667]
