"""Fetch and open the files of a checkpoint, and say truly why that fails."""

import argparse
import json
import re
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import (
    HFValidationError,
    LocalEntryNotFoundError,
    RemoteEntryNotFoundError,
    RepositoryNotFoundError,
    RevisionNotFoundError,
)
from safetensors.torch import load_file

SOURCES = (
    "Give model_path a Hugging Face id, a folder with config.json and model.safetensors, or a .pth file."
)


class CheckpointError(OSError):
    """A checkpoint is missing, cannot be fetched or read, or is of no use for forecasting."""


def locate(model_path: str, revision: str | None, *filenames: str) -> Path:
    """The first of these files that a folder or a hub repository has."""
    for filename in filenames:
        if Path(model_path).is_dir():
            if (path := Path(model_path, filename)).exists():
                return path
            continue
        try:
            return Path(hf_hub_download(model_path, filename, revision=revision))
        except RemoteEntryNotFoundError:
            continue
        except (HFValidationError, RepositoryNotFoundError, RevisionNotFoundError) as error:
            raise CheckpointError(f"Checkpoint {model_path!r} was not found ({error}). {SOURCES}") from error
        except Exception as error:  # the HTTP client, the transfer library and the disk each have their own
            unreachable = isinstance(error, LocalEntryNotFoundError)
            last = unreachable and try_to_load_from_cache(model_path, filenames[-1], revision=revision)
            if isinstance(last, str):
                return Path(last)
            cause = error.__cause__ if unreachable and error.__cause__ else error
            raise CheckpointError(
                f"Checkpoint {model_path!r} is no local path, and its {filename} could not be downloaded "
                f"({type(cause).__name__}: {cause}). Try again once that is put right, or give model_path a "
                "local copy."
            ) from error
    raise CheckpointError(f"{filenames[0]} was not found in checkpoint {model_path!r}. {SOURCES}")


def read_file(path: Path) -> dict[str, Any]:
    """The dict in a JSON, safetensors or torch file. None of them can run code."""
    try:
        file = path.open("rb")
    except OSError as error:
        cause = "was not found" if isinstance(error, FileNotFoundError) else "could not be opened"
        raise CheckpointError(f"Checkpoint {str(path)!r} {cause} ({error.strerror}).") from error
    # Leaving the context takes its classes off torch's allow-list, also those that the user put there.
    added: list[Any] = list({argparse.Namespace} - set(torch.serialization.get_safe_globals()))
    try:
        with file, torch.serialization.safe_globals(added):
            if path.suffix == ".json":
                content = json.load(file)
            elif path.suffix == ".safetensors":
                content = load_file(path)
            else:
                content = torch.load(file, "cpu", weights_only=True)
    except Exception as error:  # a parser may raise anything on bytes of another kind
        raise CheckpointError(f"Checkpoint {str(path)!r} {_why_unreadable(error)}") from error
    if not isinstance(content, dict):
        raise CheckpointError(f"Checkpoint {str(path)!r} holds a {type(content).__name__}, not a dict.")
    return content


def _why_unreadable(error: Exception) -> str:
    if isinstance(error, MemoryError) or "allocate memory" in str(error):
        return f"does not fit in the free memory ({error})."
    # torch's own message advises a load that can run code.
    if unsafe := re.search(r"GLOBAL (\S+)", str(error)):
        return f"holds a {unsafe[1]}, and loading that could run code. Save its tensors alone."
    detail = "" if "weights_only" in str(error) else f": {error}"
    return f"is cut short, damaged, or a file of another kind ({type(error).__name__}{detail})."
