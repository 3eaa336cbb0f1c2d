"""Saved estimators open in new processes and in later releases.

The files in saved/ hold format version 1. Never regenerate them: add files for a new version.
"""

import copy
import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from darts import TimeSeries
from visionts_core import VisionTS

from darts_visionts import VisionTSModel
from sktime_visionts import VisionTSForecaster

from ..interfaces import TINY, assert_close, dated, seasonal

SAVED = Path(__file__).with_name("saved")


@pytest.mark.parametrize(
    ("name", "forecast"),
    [
        ("core", lambda path: pickle.loads(path.read_bytes()).predict([seasonal()], 6)),
        ("sktime", lambda path: pickle.loads(path.read_bytes()).predict(6)),
        ("darts", lambda path: VisionTSModel.load(path).predict(6).values()),
    ],
)
def test_finetuned_estimators_of_version_1_open_whole(name, forecast, monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2])  # they name the tiny checkpoint by a relative path
    expected = json.loads((SAVED / "forecasts-1.json").read_text())[name]
    assert_close(np.ravel(forecast(SAVED / f"{name}-1.pkl")), expected)


def test_a_distribution_of_version_1_opens_whole():
    distribution = pickle.loads((SAVED / "distribution-1.pkl").read_bytes())
    assert distribution.index.tolist() == [5, 6]
    assert_close(distribution.quantile([0.1, 0.9]), [[0, 3.921536], [1.632706, 5.921536]], 1e-6)
    assert distribution.sample(100).min().item() == 0


def test_a_relative_path_outlasts_a_change_of_directory_in_every_copy(tmp_path, monkeypatch):
    y, tiny = dated(seasonal()), Path(TINY["model_path"])
    monkeypatch.chdir(tiny.parent)
    forecaster, model = (
        cls(**TINY | {"model_path": tiny.name}) for cls in (VisionTSForecaster, VisionTSModel)
    )
    monkeypatch.chdir(tmp_path)
    expected = VisionTS(**TINY).predict([y], 3)[0]
    for each in (forecaster, forecaster.clone(), pickle.loads(pickle.dumps(forecaster))):
        assert_close(each.fit(y).predict(3), expected)
    for each in (model, model.untrained_model(), pickle.loads(pickle.dumps(model))):
        assert_close(each.fit(TimeSeries.from_series(y)).predict(3).values()[:, 0], expected)


def test_a_zero_shot_estimator_is_its_history_and_little_more_and_opens_in_a_new_process():
    y = dated(seasonal(5000, 24), "h")
    fitted = [VisionTSForecaster(**TINY).fit(y), VisionTSModel(**TINY).fit(TimeSeries.from_series(y))]
    expected = fitted[0].predict(3).to_numpy()
    fitted[1].predict(3)
    for estimator in fitted:
        assert len(pickle.dumps(estimator)) < len(pickle.dumps(y)) + 4000
    code = "import pickle, sys; a, b = pickle.load(sys.stdin.buffer); "
    code += "print([a.predict(3).tolist(), b.predict(3).values()[:, 0].tolist()])"
    output = subprocess.check_output([sys.executable, "-c", code], input=pickle.dumps(fitted))
    assert_close(json.loads(output), [expected, expected])


@pytest.mark.parametrize("preset", ["tuned", "compact"])
def test_models_finetuned_on_the_real_weights_in_version_1_give_the_same_forecasts(preset):
    model = pickle.loads((SAVED / f"real-{preset}-1.pkl").read_bytes())
    expected = json.loads((SAVED / "real-forecasts-1.json").read_text())[preset]
    histories = [seasonal(), seasonal(900, 24)]
    assert_close(model.predict(histories, 6), expected, 1e-4)
    assert np.abs(model.with_weights(None).predict(histories, 6) - expected).max() > 0.005


@pytest.mark.parametrize(
    "estimator",
    [VisionTS(**TINY), VisionTSForecaster(**TINY), VisionTSModel(**TINY)],
    ids=["core", "sktime", "darts"],
)
def test_an_older_state_gets_the_keywords_that_it_lacks_and_a_newer_one_is_refused(estimator):
    state, restored = copy.deepcopy(estimator.__getstate__()), object.__new__(type(estimator))
    del state["state_version"], state.get("_model_params", state)["nonnegative"]
    restored.__setstate__(state)
    assert dict(restored._keywords())["nonnegative"] == "auto"
    assert vars(restored).keys() == vars(estimator).keys()
    with pytest.raises(ValueError, match=r"state version 99.*Upgrade"):
        restored.__setstate__(state | {"state_version": 99})
