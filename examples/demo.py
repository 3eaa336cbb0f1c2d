"""Forecast the last year of the airline data through both frameworks, beside seasonal naive."""

from darts import TimeSeries
from sktime.datasets import load_airline

from darts_visionts import VisionTSModel
from sktime_visionts import VisionTSForecaster

passengers = load_airline().to_timestamp()
history, truth = passengers[:-12], passengers[-12:].to_numpy()

forecasts = {
    "VisionTS in sktime": VisionTSForecaster().fit(history).predict(fh=range(1, 13)).to_numpy(),
    "VisionTS in darts": VisionTSModel().fit(TimeSeries.from_series(history)).predict(12).values()[:, 0],
    "seasonal naive": history[-12:].to_numpy(),
}
errors = {name: abs(forecast / truth - 1).mean() for name, forecast in forecasts.items()}
for name, error in errors.items():
    print(f"{name:20} MAPE {error:.1%}")
