import numpy as np

from .frozen import FOLDER, forecasts


def test_forecasts_have_not_moved(preset):
    frozen = np.load(FOLDER / f"{preset}.npz")
    for name, forecast in forecasts(preset).items():
        np.testing.assert_allclose(forecast, frozen[name], rtol=0, atol=1e-5, err_msg=name)
