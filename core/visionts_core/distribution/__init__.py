"""What a probabilistic forecast consists of."""

from .marginals import Distribution

__all__ = ["Distribution"]
