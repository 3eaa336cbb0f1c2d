import matplotlib
import pytest
from hypothesis import settings
from visionts_core import finetuning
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


@pytest.fixture
def any_gain_convinces(monkeypatch):
    """Fine-tuning keeps any weights that gain, so that tests of what becomes of them need little data."""
    monkeypatch.setattr(finetuning, "_FEWEST_TRIALS", 1)
    monkeypatch.setattr(finetuning, "chance_of_gain", lambda gains, trials: 0.0)
