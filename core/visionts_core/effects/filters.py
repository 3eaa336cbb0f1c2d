"""Causal filters along the last axis."""

import numpy as np
from scipy import fft


def convolve(rows: np.ndarray, kernels: np.ndarray) -> np.ndarray:
    """Filter rows as if each had always stood at its first value. Rows and kernels broadcast."""
    points, first = rows.shape[-1], rows[..., :1]
    size = fft.next_fast_len(points + kernels.shape[-1], real=True)
    kernels = kernels.astype(rows.dtype)
    filtered = fft.irfft(fft.rfft(rows - first, size) * fft.rfft(kernels, size), size)[..., :points]
    return filtered + first * kernels.sum(-1, keepdims=True)


def moving_averages(half_lives: np.ndarray, length: int) -> np.ndarray:
    """The kernels of exponential moving averages, as rows."""
    weights = 0.5 ** (np.arange(length) / half_lives[:, None])
    return weights / weights.sum(1, keepdims=True)


def unfilter(kernel: np.ndarray, innovations: np.ndarray) -> np.ndarray:
    """The series from rest that `kernel` turns into these innovations."""
    # Damping everything exponentially keeps the transform from wrapping round, even at a unit root.
    size = fft.next_fast_len(4 * len(innovations), real=True)
    damping = 1e-3 ** (np.arange(len(innovations)) / len(innovations))
    kernel = kernel[: len(innovations)]
    spectrum = fft.rfft(innovations * damping, size) / fft.rfft(kernel * damping[: len(kernel)], size)
    return fft.irfft(spectrum, size)[: len(innovations)] / damping


def lagged(rows: np.ndarray, lags: list[int]) -> np.ndarray:
    """Each row at each lag, repeating its ends. A negative lag is a lead."""
    time = np.arange(rows.shape[-1])
    return rows[..., np.clip(time - np.array(lags)[:, None], 0, time[-1])].reshape(-1, len(time))
