import subprocess
import sys

import pytest


def run_without(blocked, code):
    """Run code in a new process, where the `blocked` packages look uninstalled."""
    script = f"import sys; sys.modules.update(dict.fromkeys({blocked!r})); {code}"
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)


@pytest.mark.parametrize(
    ("package", "blocked"),
    [
        ("visionts_core", ["sktime", "darts", "matplotlib"]),
        ("sktime_visionts", ["darts"]),
        ("darts_visionts", ["sktime", "skpro", "pytorch_lightning"]),
    ],
)
def test_each_package_imports_alone_and_loads_no_weights(package, blocked):
    code = f"import {package}; "
    code += "from visionts_core.backbone import cache; print(cache._load.cache_info().misses)"
    result = run_without([*blocked, "transformers"], code)
    assert result.stdout == "0\n", result.stderr


@pytest.mark.parametrize(
    ("module", "blocked", "extra"),
    [
        ("sktime_visionts", "sktime", "sktime"),
        ("darts_visionts", "darts", "darts"),
        ("visionts_core.plot", "matplotlib", "plot"),
    ],
)
def test_a_missing_dependency_names_its_extra(module, blocked, extra):
    assert f'pip install "visionts-forecaster[{extra}]"' in run_without([blocked], f"import {module}").stderr
