"""VisionTS as a darts model."""

from visionts_core.base.extras import require

require("darts", "darts")

from .model import VisionTSModel  # noqa: E402

__all__ = ["VisionTSModel"]
