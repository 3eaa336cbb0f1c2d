import matplotlib
import pytest
from hypothesis import settings
from visionts_core.pipeline import infer

from .interfaces import INTERFACES

matplotlib.use("Agg")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(params=INTERFACES)
def interface(request):
    return INTERFACES[request.param]


@pytest.fixture(params=["paper", "compact", "tuned"])
def preset(request):
    return request.param


@pytest.fixture
def passes(monkeypatch):
    """The size of each batch that goes through the network."""
    sizes, paint = [], infer.paint

    def counting(network, batch):
        sizes.append(len(batch))
        return paint(network, batch)

    monkeypatch.setattr(infer, "paint", counting)
    return sizes
