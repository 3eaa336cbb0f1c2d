"""What goes wrong on the way from the hub, against an in-process mock of it."""

import hashlib
import io
import uuid
from pathlib import Path

import pytest
import torch
from huggingface_hub import constants, set_client_factory
from huggingface_hub.utils import _http
from safetensors.torch import load_file
from visionts_core import TINY_CHECKPOINT, CheckpointError
from visionts_core.backbone import files
from visionts_core.backbone.checkpoint import read_checkpoint

httpx = getattr(_http, "httpx2", None) or _http.httpx
FILES = {name: Path(TINY_CHECKPOINT, name).read_bytes() for name in ("config.json", "model.safetensors")}
FINGERPRINT = read_checkpoint(TINY_CHECKPOINT, None).fingerprint


class Hub:
    """Serves `files`, except that `fault(request)` may answer for the weights."""

    def __init__(self):
        self.files, self.fault, self.asked = dict(FILES), lambda request: None, set()
        self.repository = f"someone/{uuid.uuid4().hex}"

    def __call__(self, request):
        self.asked.add(name := request.url.path.rsplit("/", 1)[-1])
        if name == "model.safetensors" and (response := self.fault(request)):
            return response
        if name not in self.files:
            return httpx.Response(404, headers={"X-Error-Code": "EntryNotFound"})
        body = self.files[name]
        headers = {"X-Repo-Commit": "a" * 40, "ETag": hashlib.sha1(body).hexdigest()}
        headers["Content-Length"] = str(len(body))
        return httpx.Response(200, headers=headers, content=body if request.method == "GET" else b"")

    def load(self):
        return read_checkpoint(self.repository, None).fingerprint


@pytest.fixture
def hub(monkeypatch, tmp_path):
    settings = {"HF_HUB_CACHE": str(tmp_path), "HF_HUB_DISABLE_IMPLICIT_TOKEN": True, "HF_HUB_OFFLINE": False}
    for name, value in settings.items():
        monkeypatch.setattr(constants, name, value)
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    hub = Hub()
    set_client_factory(lambda: httpx.Client(transport=httpx.MockTransport(hub)))
    yield hub
    set_client_factory(_http.default_client_factory)


def raising(error):
    def fault(*args, **kwargs):
        raise error

    return fault


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (lambda request: httpx.Response(503), "503"),
        (raising(httpx.ProxyError("407 Proxy Authentication Required")), "407 Proxy"),
        (lambda request: request.method == "GET" and raising(httpx.ReadTimeout("slow"))(), "ReadTimeout"),
    ],
)
def test_a_failed_download_names_its_cause_and_can_be_tried_again(hub, fault, cause):
    hub.fault = fault
    with pytest.raises(CheckpointError, match=f"could not be downloaded.*{cause}"):
        hub.load()
    assert "pytorch_model.bin" not in hub.asked
    hub.fault = lambda request: None
    assert hub.load() == FINGERPRINT


@pytest.mark.parametrize("error", [OSError(28, "No space left on device"), RuntimeError("CAS service error")])
def test_a_full_disk_or_a_failed_transfer_is_neither_absence_nor_damage(monkeypatch, error):
    monkeypatch.setattr(files, "hf_hub_download", raising(error))
    with pytest.raises(CheckpointError, match=f"could not be downloaded.*{error.args[-1]}"):
        read_checkpoint("someone/mae", None)


def test_a_repository_without_weights_is_not_found(hub):
    del hub.files["model.safetensors"]
    with pytest.raises(CheckpointError, match="safetensors was not found"):
        hub.load()


def test_the_torch_format_is_the_second_choice_and_then_works_offline(hub, monkeypatch):
    torch.save(load_file(Path(TINY_CHECKPOINT, "model.safetensors")), stored := io.BytesIO())
    hub.files = {"config.json": FILES["config.json"], "pytorch_model.bin": stored.getvalue()}
    assert hub.load() == FINGERPRINT
    hub.fault = raising(httpx.ConnectError("no network"))
    assert hub.load() == FINGERPRINT
