import argparse
import json
import pickle
import re
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from visionts_core import TINY_CHECKPOINT, CheckpointError, VisionTS
from visionts_core.backbone import cache, checkpoint, files, linear
from visionts_core.backbone.hardware import choose_hardware

from training.tiny import random_tensors

from ...interfaces import QUICK_FINETUNE, TINY, assert_close, seasonal, through_core


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(TINY_CHECKPOINT, tmp_path / "mae"))


def rewrite(folder, change):
    tensors = {name: tensor.clone() for name, tensor in load_file(folder / "model.safetensors").items()}
    save_file(change(tensors), folder / "model.safetensors")


def without(word):
    return lambda tensors: {name: tensor for name, tensor in tensors.items() if word not in name}


def test_an_offline_copy_runs_the_adapter(folder):
    assert_close(through_core(seasonal(), 6, model_path=folder), through_core(seasonal(), 6), 0)


def test_another_hub_id_is_fetched_at_its_revision(monkeypatch):
    def download(repo, filename, revision):
        assert (repo, revision) == ("someone/mae", "v2")
        return Path(TINY_CHECKPOINT, filename)

    monkeypatch.setattr(files, "hf_hub_download", download)
    assert_close(
        through_core(seasonal(), 6, model_path="someone/mae", revision="v2"), through_core(seasonal(), 6), 0
    )


def test_tuned_refuses_other_weights(folder):
    rewrite(folder, lambda tensors: tensors | {"norm.bias": tensors["norm.bias"] + 0.01})
    with pytest.raises(ValueError, match=r"holds others\. Use preset='compact'"):
        through_core(seasonal(), 6, model_path=folder)


@pytest.mark.parametrize(("patch", "depth"), [(16, 1), (14, 3)])
def test_shapes_come_from_the_checkpoint_in_either_format(tmp_path, folder, patch, depth):
    tensors = random_tensors(width=48, decoder_width=32, depth=depth, patch=patch)
    torch.save({"model": tensors, "args": argparse.Namespace(norm_pix_loss=False)}, tmp_path / "mae.pth")
    rewrite(folder, lambda _: tensors)
    (folder / "config.json").write_text(json.dumps({"num_attention_heads": 16}))
    meta, hub = (
        VisionTS("paper", model_path=path).explain(seasonal(), 6) for path in (tmp_path / "mae.pth", folder)
    )
    assert meta.reconstruction.shape == (224, 224)
    assert_close(meta.forecast, hub.forecast, 0)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "model.safetensors").unlink(), "was not found"),
        (lambda folder: shutil.rmtree(folder), "was not found"),
        (
            lambda folder: (folder / "model.safetensors").open("r+b").truncate(90_000),
            "cut short, damaged, or",
        ),
        (lambda folder: rewrite(folder, without("decoder")), "has no decoder"),
        (lambda folder: rewrite(folder, without("blocks.1.mlp")), "lacks 'blocks.1.mlp.fc1.weight'"),
        (lambda folder: (folder / "config.json").write_text('{"norm_pix_loss": true}'), "norm_pix_loss"),
    ],
)
def test_an_unusable_checkpoint_says_what_is_wrong(interface, folder, damage, message):
    damage(folder)
    with pytest.raises(CheckpointError, match=message):
        interface(seasonal(), 6, model_path=folder, preset="compact")


class Unsafe:
    def __reduce__(self):
        return pytest.fail, ("code in a checkpoint ran",)


@pytest.mark.parametrize(
    ("content", "size", "message"),
    [
        ({"model": random_tensors()}, 5000, "cut short, damaged, or"),
        ({"model": random_tensors()}, 0, "cut short, damaged, or"),
        ({"model": random_tensors(), "args": argparse.Namespace(norm_pix_loss=True)}, None, "norm_pix_loss"),
        ({"model": without("decoder")(random_tensors())}, None, "has no decoder"),
        ({"model": Unsafe()}, None, "could run code"),
        (torch.nn.Linear(2, 2), None, r"holds a torch\.nn.*Linear"),
        ({"model": random_tensors(), "args": argparse.Namespace(out=Path("out"))}, None, "holds a pathlib"),
        (torch.zeros(2), None, "holds a Tensor"),
        ({"model": {}, "args": {"lr": 1}}, None, "has no decoder"),
        ({"model": random_tensors(), "args": {"norm_pix_loss": True}}, None, "norm_pix_loss"),
    ],
)
def test_an_unusable_meta_file_says_what_is_wrong(tmp_path, content, size, message):
    path = tmp_path / "mae.pth"
    torch.save(content, path)
    path.write_bytes(path.read_bytes()[:size])
    with pytest.raises(CheckpointError, match=message) as caught:
        through_core(seasonal(), 6, model_path=path, preset="compact")
    assert not re.search("delete|weights_only", str(caught.value), re.IGNORECASE)


def test_one_file_of_a_folder_is_not_called_damaged(folder):
    with pytest.raises(CheckpointError, match="is one file of a folder"):
        through_core(seasonal(), 6, model_path=folder / "model.safetensors")


@pytest.mark.parametrize("allowed", [[], [argparse.Namespace]])
def test_the_allow_list_of_torch_stays_as_it_was(tmp_path, allowed):
    torch.save({"model": random_tensors(), "args": argparse.Namespace()}, tmp_path / "mae.pth")
    with torch.serialization.safe_globals(allowed):
        before = set(torch.serialization.get_safe_globals())
        through_core(seasonal(), 6, model_path=tmp_path / "mae.pth", preset="compact")
        assert set(torch.serialization.get_safe_globals()) == before


def test_a_relative_path_outlasts_a_change_of_directory_and_a_move(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model, expected = VisionTS(**TINY | {"model_path": "mae"}), through_core(seasonal(), 6)
    (tmp_path / "elsewhere" / "mae").mkdir(parents=True)
    monkeypatch.chdir("elsewhere")
    assert_close(model.predict([seasonal()], 6)[0], expected, 0)
    folder.replace("mae")
    assert_close(pickle.loads(pickle.dumps(model)).predict([seasonal()], 6)[0], expected, 0)


def test_weights_load_once_under_threads_and_not_in_the_constructor(folder, monkeypatch):
    reads, barrier = [], threading.Barrier(4)
    monkeypatch.setattr(
        cache, "read_checkpoint", lambda *args: reads.append(args) or checkpoint.read_checkpoint(*args)
    )
    models = [VisionTS(**TINY | {"model_path": folder}) for _ in range(4)]
    assert not reads

    def work(model):
        barrier.wait()
        return model.predict([seasonal()], 6)[0]

    with ThreadPoolExecutor(4) as pool:
        assert_close(list(pool.map(work, models)), [through_core(seasonal(), 6)] * 4)
    assert len(reads) == 1
    assert len(pickle.dumps(models[0])) < 1000


def test_no_global_state_changes(folder):
    def state():
        flags = torch.is_grad_enabled(), torch.get_num_threads(), torch.get_float32_matmul_precision()
        return flags, torch.get_rng_state().tolist(), pickle.dumps(np.random.get_state()), np.geterr()  # noqa: NPY002

    before = state()
    VisionTS(model_path=folder).finetune([seasonal()], 6, **QUICK_FINETUNE).predict([seasonal()], 6)
    assert state() == before


def test_the_plain_fallback_equals_the_packed_products(folder, monkeypatch):
    def finetuned(path):
        return VisionTS("compact", **TINY | {"model_path": path}).finetune(
            [seasonal()], 6, random_state=0, **QUICK_FINETUNE
        )

    expected = finetuned(TINY_CHECKPOINT).predict([seasonal()], 6)
    monkeypatch.setattr(linear, "can_pack", lambda hardware: False)
    assert_close(finetuned(folder).predict([seasonal()], 6), expected, 0.01)


@pytest.mark.parametrize(("native", "dtype"), [(True, torch.bfloat16), (False, torch.float32)])
def test_precision_is_reduced_only_where_it_is_native(monkeypatch, native, dtype):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: native)
    assert choose_hardware("cpu", "auto").dtype == dtype


def test_an_absent_device_is_a_clear_error(interface):
    with pytest.raises(ValueError, match="device='cuda:99' is not available"):
        interface(seasonal(), 6, device="cuda:99")
