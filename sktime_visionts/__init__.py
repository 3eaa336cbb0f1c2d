"""VisionTS as an sktime forecaster."""

from visionts_core.base.extras import require

require("sktime", "sktime", "skpro")

from .forecaster import VisionTSForecaster  # noqa: E402

__all__ = ["VisionTSForecaster"]
