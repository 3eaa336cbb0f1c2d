"""Forecast a partitioned panel, and cross-validate, on two Dask workers. Each loads the weights once."""

import numpy as np
import pandas as pd
from dask.distributed import Client
from sktime.datasets import load_airline
from sktime.forecasting.model_evaluation import evaluate
from sktime.split import ExpandingWindowSplitter

from sktime_visionts import VisionTSForecaster

airline = load_airline()
panel = pd.concat({shop: airline.iloc[: 144 - 3 * shop].to_frame() for shop in range(8)})
folds = ExpandingWindowSplitter(fh=[1, 2, 3], initial_window=96, step_length=12)
# In float32, a forecast is the same to many digits whichever batch it is in.
forecaster = VisionTSForecaster(dtype="float32")


def forecast(part: pd.DataFrame) -> pd.DataFrame:
    return forecaster.clone().fit_predict(part, fh=[1, 2, 3])


def main(client: Client) -> tuple[pd.DataFrame, pd.DataFrame]:
    partitions = [panel.loc[shops] for shops in np.array_split(panel.index.unique(0), 4)]
    forecasts = pd.concat(client.gather(client.map(forecast, partitions)))
    scores = evaluate(forecaster, folds, airline, backend="dask", error_score="raise")
    return forecasts, scores


if __name__ == "__main__":
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        print(*main(client), sep="\n")
