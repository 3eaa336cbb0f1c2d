"""Teach the training-free preset that the series of a panel tend to grow."""

import numpy as np
import pandas as pd

from sktime_visionts import VisionTSForecaster

walks = 100 + np.random.default_rng(0).normal(0.5, 1, (30, 108)).cumsum(1)
history = pd.concat({shop: pd.DataFrame({"sales": walk[:100]}) for shop, walk in enumerate(walks)})

errors = {}
for name, finetune in [("fine-tuned", {"max_steps": 16, "windows_per_step": 16}), ("zero-shot", None)]:
    forecaster = VisionTSForecaster(sp=1, preset="compact", finetune=finetune, random_state=0)
    forecast = forecaster.fit_predict(history, fh=range(1, 9))
    errors[name] = np.abs(forecast["sales"].to_numpy() - walks[:, 100:].ravel()).mean()
    print(f"{name:12} MAE {errors[name]:.2f}")
