"""Backtest VisionTS beside two of darts' own models."""

from darts import TimeSeries
from darts.models import NaiveSeasonal, Theta
from sktime.datasets import load_airline

from darts_visionts import VisionTSModel

series = TimeSeries.from_series(load_airline().to_timestamp())
models = {"VisionTS": VisionTSModel(), "Theta": Theta(), "seasonal naive": NaiveSeasonal(K=12)}

errors = {}
for name, model in models.items():
    errors[name] = model.backtest(series, start=0.5, forecast_horizon=12, stride=3)
    print(f"{name:20} MAPE {errors[name]:.1f}%")
