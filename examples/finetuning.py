"""Teach the training-free preset that the airline data keeps growing."""

from sktime.datasets import load_airline

from sktime_visionts import VisionTSForecaster

y = load_airline()
history, truth = y[:-12], y[-12:]
recipe = {"max_steps": 10, "windows_per_step": 8, "learning_rate": 0.01}

errors = {}
for name, finetune in [("fine-tuned", recipe), ("zero-shot", None)]:
    forecaster = VisionTSForecaster(preset="compact", finetune=finetune, random_state=0)
    forecast = forecaster.fit_predict(history, fh=range(1, 13))
    errors[name] = (forecast / truth - 1).abs().mean()
    print(f"{name:20} MAPE {errors[name]:.1%}")
