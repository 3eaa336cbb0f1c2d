import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
import torch
from visionts_core import TINY_CHECKPOINT, VisionTS

from ...interfaces import QUICK_FINETUNE, TINY, assert_close, seasonal

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
SERIES = [seasonal(150 + seed, seed=seed) + 0.2 * np.arange(150 + seed) for seed in range(8)]


@pytest.mark.parametrize(("dtype", "tolerance"), [("float32", 0.005), ("auto", 0.1)])
def test_the_gpu_agrees_with_the_cpu(preset, dtype, tolerance):
    on_gpu = VisionTS(preset, model_path=TINY_CHECKPOINT, device="cuda", dtype=dtype).predict(SERIES, 12)
    assert_close(on_gpu, VisionTS(preset, **TINY).predict(SERIES, 12), tolerance)


def test_a_model_finetuned_on_the_gpu_opens_without_one(preset):
    model = VisionTS(preset, 24, model_path=TINY_CHECKPOINT, dtype="float32")
    model = model.finetune(SERIES, 6, random_state=0, **QUICK_FINETUNE)
    assert model.finetune_report.error_after < model.finetune_report.error_before
    code = "import pickle, sys; m, s = pickle.load(sys.stdin.buffer); "
    code += "pickle.dump(m.predict(s, 6), sys.stdout.buffer)"
    hidden = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    output = subprocess.check_output(
        [sys.executable, "-c", code], input=pickle.dumps((model, SERIES)), env=hidden
    )
    assert_close(pickle.loads(output), model.predict(SERIES, 6), 0.005)
