"""VisionTS: forecasting by inpainting. The core that the sktime and darts adapters share."""

from .backbone.checkpoint import TINY_CHECKPOINT
from .backbone.files import CheckpointError
from .distribution import Distribution
from .explanation import Explanation
from .finetuning import FinetuneReport
from .model import VisionTS

__all__ = ["TINY_CHECKPOINT", "CheckpointError", "Distribution", "Explanation", "FinetuneReport", "VisionTS"]
