"""Forks and memory caps, each in a process of its own."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="forks, and caps the address space")

PREAMBLE = """
import multiprocessing, numpy as np, resource, torch
from visionts_core import TINY_CHECKPOINT, VisionTS
model = VisionTS(model_path=TINY_CHECKPOINT, device="cpu", dtype="float32")
histories = np.random.default_rng(0).normal(size=(300, 100))
"""
FORK = """
from visionts_core.backbone import cache
torch.set_num_threads(2)
expected = model.predict(histories[:20], 12)
with cache._LOADING:  # as if another thread were loading
    pool = multiprocessing.get_context("fork").Pool(1)
with pool:
    forked = pool.apply_async(model.predict, (histories[:20], 12)).get(30)
print(np.abs(forked - expected).max() < 1e-3, torch.get_num_threads())
"""
CAPPED = """
torch.set_num_threads(1)
model.predict_samples(histories, 2, 2)
cap = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize() + 300_000_000
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for request in (
    lambda: model.predict_quantiles(histories, 900_000, np.arange(1, 100) / 100),
    lambda: model.predict_distribution(histories, 900_000),
    lambda: model.predict_samples(histories, 10, 10**12),
    lambda: model.predict_distribution(histories, 10).sample(np.int64(10**17), np.random.default_rng()),
    lambda: model.predict_distribution(histories[:1], 40_000).covariance(),
    lambda: model.predict_samples(histories[:1], 2, 10**7),  # 160 MB, so it has no room for a copy
    lambda: model.predict_quantiles(histories, 60, np.arange(1, 1000) / 1000),
):
    try:
        print(request().size)
    except ValueError as error:
        print("past the limit of 1,000,000,000" in str(error))
"""


def output_of(code):
    result = subprocess.run(
        [sys.executable, "-c", PREAMBLE + code], capture_output=True, text=True, timeout=300
    )
    assert result.returncode == 0, result.stderr
    return result.stdout.split()


def test_a_child_forked_after_a_forecast_or_during_a_load_forecasts_alike():
    assert output_of(FORK) == ["True", "2"]


def test_a_result_past_the_limit_is_refused_and_one_below_needs_little_more_than_its_size():
    assert output_of(CAPPED) == ["True"] * 5 + ["20000000", "17982000"]
