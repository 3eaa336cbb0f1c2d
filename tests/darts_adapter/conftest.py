import pytest


@pytest.fixture(autouse=True)
def _finetuning_on_little_data(any_gain_convinces):
    pass
