"""The code in the README, the docs, the docstrings and examples/ runs, on the real weights."""

import doctest
import re
import runpy
from pathlib import Path

import pandas as pd
import pytest
import visionts_core.model
from dask.distributed import Client
from sktime.forecasting.model_evaluation import evaluate

import darts_visionts.model
from examples import dask_cluster

DECIMAL = re.compile(r"\d+\.\d*")
ROOT = Path(__file__).parents[2]
PAGES = [
    path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if "```pycon" in path.read_text()
]


class WithinRounding(doctest.OutputChecker):
    """Decimal numbers may differ by 1%, since machines with and without bfloat16 round differently."""

    def check_output(self, want, got, optionflags):
        texts = [" ".join(DECIMAL.sub("#", text).split()) for text in (want, got)]
        wanted, found = ([float(number) for number in DECIMAL.findall(text)] for text in (want, got))
        return texts[0] == texts[1] and found == pytest.approx(wanted, rel=0.01)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_docs_print_what_they_say(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "```python" not in page.read_text(), "write examples as pycon blocks, so that they run"
    code = "\n".join(re.findall(r"```pycon\n(.*?)```", page.read_text(), re.DOTALL))
    test = doctest.DocTestParser().get_doctest(code, {}, page.name, str(page), 0)
    results = doctest.DocTestRunner(WithinRounding()).run(test)
    assert results.attempted
    assert not results.failed


@pytest.mark.parametrize("module", [visionts_core.model, darts_visionts.model])
def test_the_docstrings_print_what_they_say(module):
    results = doctest.testmod(module)
    assert results.attempted
    assert not results.failed


@pytest.mark.parametrize("name", ["demo", "sktime_pipeline", "darts_comparison", "finetuning"])
def test_each_example_beats_its_baseline(name):
    ours, *_, baseline = runpy.run_path(str(ROOT / "examples" / f"{name}.py"))["errors"].values()
    assert ours < baseline


def count_loads():
    from visionts_core.backbone import cache

    return cache._load.cache_info().misses


def test_a_dask_cluster_equals_the_serial_result_and_loads_once_a_worker():
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        forecasts, scores = dask_cluster.main(client)
        assert list(client.run(count_loads).values()) == [1, 1]
    pd.testing.assert_frame_equal(forecasts, dask_cluster.forecast(dask_cluster.panel), rtol=1e-4)
    serial = evaluate(dask_cluster.forecaster, dask_cluster.folds, dask_cluster.airline)
    pd.testing.assert_series_equal(scores.iloc[:, 0], serial.iloc[:, 0], atol=1e-5, check_index=False)
