import numpy as np
import pandas as pd
from darts import TimeSeries
from matplotlib import pyplot
from visionts_core import VisionTS

from darts_visionts import VisionTSModel
from sktime_visionts import VisionTSForecaster

from ..interfaces import TINY, assert_close, dated, seasonal


def test_the_explanation_holds_the_forecast_and_its_images(preset):
    model = VisionTS(preset, **TINY)
    explanation = model.explain(seasonal(), 18)
    assert explanation.period == 12
    assert_close(explanation.forecast, model.predict([seasonal()], 18)[0], 0)
    assert_close(explanation.reconstruction[:, : explanation.image.shape[1]], explanation.image, 0)
    assert list(explanation.bands) == ([0.8, 0.95] if preset == "tuned" else [])


def test_the_paper_image_is_the_folded_history():
    image = (
        VisionTS("paper", interpolation="nearest", **TINY).explain(np.tile([0.0, 2.0], 50), 2, period=2).image
    )
    assert_close(image, np.repeat([[-0.4], [0.4]], 112, 0).repeat(80, 1), 1e-6)


def test_the_plot_draws_the_forecast_and_labels_its_axes():
    explanation = VisionTS(**TINY).explain(dated(seasonal()), 18)
    figure = explanation.plot()
    forecast_line = figure.axes[-1].lines[1]
    assert_close(forecast_line.get_ydata(), explanation.forecast, 0)
    assert pd.Timestamp(forecast_line.get_xdata()[0]) == pd.Timestamp("2011-01-01")
    assert all(axes.get_xlabel() for axes in figure.axes)
    pyplot.close(figure)


def test_both_adapters_explain_the_series_that_is_asked_for():
    frame = pd.DataFrame({"a": dated(seasonal(seed=1)), "b": dated(seasonal(seed=2))})
    expected = VisionTS(**TINY).explain(frame["b"], 6)
    panel = pd.concat({"north": frame * 2, "south": frame})
    for explanation in [
        VisionTSForecaster(**TINY).fit(panel).explain(6, instance="south", column="b"),
        VisionTSModel(**TINY).fit(TimeSeries.from_dataframe(frame)).explain(6, component="b"),
    ]:
        assert_close(explanation.forecast, expected.forecast, 0)
        assert explanation.times.equals(expected.times)
