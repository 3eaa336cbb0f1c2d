"""What the model tells darts about itself."""

from collections.abc import Sequence

from darts.models.forecasting.forecasting_model import GlobalForecastingModel
from darts.utils.likelihood_models.base import Likelihood, LikelihoodType, quantile_names
from visionts_core.base.checks import check_levels
from visionts_core.pipeline.presets import gives_quantiles

_DECILES = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
_FIRST_ORIGIN = 16


class QuantileLevels(Likelihood):
    """Tells darts which quantiles `predict_likelihood_parameters` gives."""

    def __init__(self, quantiles: list[float]) -> None:
        super().__init__(LikelihoodType.Quantile, quantile_names(quantiles))
        self.quantiles = quantiles


def check_quantiles(quantiles: Sequence[float], preset: str) -> list[float]:
    """The `quantiles` parameter as plain values."""
    if not gives_quantiles(preset):
        raise ValueError(
            f"preset={preset!r} gives point forecasts only. Use 'tuned' or 'small' for quantiles."
        )
    levels = check_levels("quantiles", quantiles).tolist()
    if len(set(quantile_names(levels))) < len(levels):
        raise ValueError(f"quantiles must differ within three decimals, which name them: {quantiles!r}.")
    return levels


class Capabilities(GlobalForecastingModel):
    """The flags and lengths that darts asks a model for."""

    @property
    def input_chunk_length(self) -> int | None:
        """The most history to use."""
        return self.model_params["input_chunk_length"]

    @property
    def output_chunk_length(self) -> int | None:
        """None unless given: any horizon is forecast in one pass."""
        return self.model_params["output_chunk_length"]

    @property
    def likelihood(self) -> QuantileLevels | None:
        """The quantile levels, or None for a point preset."""
        levels = self.model_params["quantiles"] or _DECILES
        return QuantileLevels(list(levels)) if self.supports_probabilistic_prediction else None

    @property
    def supports_probabilistic_prediction(self) -> bool:
        """False for the presets that give point forecasts only."""
        return gives_quantiles(self.model_params["preset"])

    @property
    def supports_multivariate(self) -> bool:
        """True: each component is forecast by itself."""
        return True

    @property
    def supports_past_covariates(self) -> bool:
        """True."""
        return True

    @property
    def supports_future_covariates(self) -> bool:
        """True."""
        return True

    @property
    def supports_sample_weight(self) -> bool:
        """False."""
        return False

    @property
    def min_train_samples(self) -> int:
        """One: the model needs no training."""
        return 1

    @property
    def extreme_lags(self) -> tuple:
        """The least history before a backtest's first window. darts adds any horizon to the lag 0."""
        least = self._target_window_lengths[0]
        return -least, -1, -least, -1, -least, 0, 0

    @property
    def _target_window_lengths(self) -> tuple[int, int]:
        return self.model_params["min_history"] or _FIRST_ORIGIN, 0

    @property
    def _model_encoder_settings(self) -> tuple:
        # With these chunk lengths, encodings cover the whole history and the horizon.
        return 1, 0, True, True, None, None
