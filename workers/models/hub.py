"""Fetch a model's files from the Hugging Face hub. This is the only code that uses the network for a model.

The hub's client locks and replaces each file, and knows which are shared. Nothing is deleted here.
"""

import os
import re
from pathlib import Path
from typing import Any

from huggingface_hub import constants, errors, hf_hub_download, model_info
from huggingface_hub.utils.tqdm import tqdm

from ...errors import ModelError, first_line
from .catalogue import PINNED
from .progress import Progress, reported
from .snapshots import SETTINGS_FILES

_SIDE_FILES = (".json", ".txt", ".model")
_EXPORTS = ("onnx/", "openvino/", "coreml/")
_PICKLED_WEIGHTS = re.compile(r"pytorch_model.*\.bin$")
# To connect, read, write and wait for a connection. A network that drops packets shows at the first.
_LISTING_TIMEOUTS: Any = (4, 15, 15, 15)


def fetch_model(name: str, damaged_file: str = "") -> Path:
    """Fetch what the cache lacks of a model, and `damaged_file` anew. Returns the model's folder."""
    # The client has read the variable by now, and looks at the constant for each request.
    if "HF_HUB_DISABLE_TELEMETRY" not in os.environ:
        constants.HF_HUB_DISABLE_TELEMETRY = True
    pinned = PINNED.get(name)
    revision = pinned.revision if pinned else None
    megabytes = pinned.megabytes if pinned else 0
    try:
        with reported(name, megabytes) as progress:
            return _fetch_files(name, revision, damaged_file, progress)
    except ModelError:
        raise
    except Exception as error:
        raise _explained(name, error) from error


def _fetch_files(name: str, revision: str | None, damaged_file: str, progress: Progress) -> Path:
    listed = _listed_files(name, revision)
    if listed and "config.json" not in listed:
        raise ModelError(
            f"The model {name} has no config.json at its top, so it is no transformer that can run here. "
            "Choose a sentence-transformers model, or serve it and set MCP_SEMANTICS_ENCODER=remote."
        )
    # Asking for settings that the model lacks leaves a mark of that in the cache. A pinned model needs none.
    settings = [] if revision else list(SETTINGS_FILES)
    wanted = dict.fromkeys(["config.json", *settings, *_side_files_among(listed), *_weights_among(listed)])
    paths: dict[str, Path] = {}
    fetched_bytes = 0
    for file in wanted:
        try:
            path = hf_hub_download(
                name,
                file,
                revision=revision,
                force_download=file == damaged_file,
                tqdm_class=_reporting_bar(progress, fetched_bytes),
            )
        except errors.RemoteEntryNotFoundError:
            if file in listed or file == "config.json":
                raise
            continue
        paths[file] = Path(path)
        fetched_bytes += os.path.getsize(path)
        progress.reach(fetched_bytes, fetched_bytes)
    return paths["config.json"].parent


def _listed_files(name: str, revision: str | None) -> list[str]:
    listing = model_info(name, revision=revision, timeout=_LISTING_TIMEOUTS)
    files = [sibling.rfilename for sibling in listing.siblings or []]
    return [file for file in files if not file.startswith(_EXPORTS)]


def _side_files_among(listed: list[str]) -> list[str]:
    return [file for file in listed if file.endswith(_SIDE_FILES)]


def _weights_among(listed: list[str]) -> list[str]:
    """The weight files. The top folder's go last, so that their presence means that the download finished."""
    weights = [file for file in listed if file.endswith(".safetensors")]
    covered_folders = {os.path.dirname(file) for file in weights}
    for file in listed:
        if _PICKLED_WEIGHTS.search(file) and os.path.dirname(file) not in covered_folders:
            weights.append(file)
    return sorted(weights, key=lambda file: "/" not in file)


def _reporting_bar(progress: Progress, earlier_bytes: int) -> type[tqdm]:
    """The client's own progress bar for one file, which also tells `progress`."""

    class ReportingBar(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options)
            # A bar that is not shown does not count.
            self._done_bytes = earlier_bytes + (options.get("initial") or 0)
            self._total_bytes = earlier_bytes + (options.get("total") or 0)

        def update(self, n: float | None = 1) -> bool | None:
            self._done_bytes += int(n or 0)
            progress.reach(self._done_bytes, self._total_bytes)
            return super().update(n)

    return ReportingBar


def _explained(name: str, error: Exception) -> ModelError:
    response = getattr(error, "response", None)
    is_refused = getattr(response, "status_code", None) in (401, 403, 404)
    if is_refused and name in PINNED:
        return ModelError(
            f"The model {name} could not be downloaded, since the hub refused it ({first_line(error)}). "
            "Check HF_ENDPOINT and HF_TOKEN, then call again or run `local-semantics download`."
        )
    if is_refused or isinstance(error, errors.HFValidationError):
        return ModelError(
            f"The model {name} is unknown, private or gated. "
            "Set MCP_SEMANTICS_MODEL to a Hugging Face name such as owner/model, or to a folder."
        )
    if "Unknown scheme for proxy" in str(error):
        return ModelError(
            f"The model {name} could not be downloaded, since a proxy variable (ALL_PROXY, HTTPS_PROXY or "
            "HTTP_PROXY) has a scheme that cannot be used. Begin it with socks5://, socks5h:// or http://."
        )
    return ModelError(
        f"The model {name} could not be downloaded ({first_line(error)}). Check the network, any proxy and the "
        "disk, then call again or run `local-semantics download`. MCP_SEMANTICS_ENCODER=hash needs no model."
    )
