"""Find a model's files, and fetch them if they are missing or damaged. The only code that uses the network."""

import hashlib
import json
import os
import re
from pathlib import Path

from .errors import ModelError, first_line

WEIGHTS = ("model.safetensors", "pytorch_model.bin")
_SETTINGS = ("config.json", "modules.json", "sentence_bert_config.json", "tokenizer.json")
_SIDE_FILES = (".json", ".txt", ".model")
_EXPORTS = ("onnx/", "openvino/", "coreml/")


class DamagedModelError(ModelError):
    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(
            f"The model is damaged on disk: {path} {cause}. "
            "Run `local-semantics download` to fetch it again, or replace the file if the model is your own folder."
        )
        self.path = path


def locate(name: str, *, fetch: bool) -> tuple[Path, str] | None:
    """The model's folder and a digest of its files. None if that needs a download and `fetch` is off."""
    if Path(name).is_dir():
        return Path(name), digest(Path(name))
    folder = _snapshot(name)
    # Each round removes one damaged file and fetches it again.
    for attempts_left in reversed(range(5)):
        if folder is None:
            if not fetch:
                return None
            folder = _download(name)
        try:
            return folder, digest(folder)
        except DamagedModelError as damage:
            if fetch and not (attempts_left and _discard(damage.path)):
                raise
            folder = None
    return None


def weight_files(folder: Path) -> list[Path]:
    for pattern in ("model*.safetensors", "pytorch_model*.bin"):
        if found := sorted([*folder.glob(pattern), *folder.glob(f"[0-9]*/{pattern}")]):
            return found
    return []


def digest(folder: Path) -> str:
    """A hash of everything that decides a vector. Reading it all also finds damage."""
    if not weight_files(folder):
        raise ModelError(
            f"The model folder {folder} holds no weights ({' or '.join(WEIGHTS)}). "
            "Set MCP_SEMANTICS_MODEL to a sentence-transformers model, or run `local-semantics download`."
        )
    total = hashlib.sha256()
    for path in _deciding_files(folder):
        try:
            with path.open("rb") as file:
                own = hashlib.file_digest(file, "sha256").hexdigest()
            if path.suffix == ".json":
                # Dropping each object as it is parsed keeps a large vocabulary out of memory.
                json.loads(path.read_bytes(), object_pairs_hook=len)
        except (OSError, ValueError) as error:
            raise DamagedModelError(path, f"cannot be read ({first_line(error)})") from error
        # The hub's cache names a large file after its SHA-256.
        blob = path.resolve().name
        if re.fullmatch("[0-9a-f]{64}", blob) and blob != own:
            raise DamagedModelError(path, "does not match its checksum")
        total.update(own.encode())
    return total.hexdigest()


def stamp(folder: Path) -> str:
    """Changes whenever the digest may have, and costs no reading."""
    found = [path.stat() for path in _deciding_files(folder) if path.exists()]
    return " ".join(f"{file.st_size}:{file.st_mtime_ns}:{file.st_ctime_ns}" for file in found)


def _deciding_files(folder: Path) -> list[Path]:
    return [*weight_files(folder), *sorted([*folder.glob("*.json"), *folder.glob("[0-9]*/*.json")])]


def _snapshot(name: str) -> Path | None:
    """A finished download. Reads the hub's documented cache layout, since importing its client costs 0.4 s."""
    from huggingface_hub import constants

    repository = Path(constants.HF_HUB_CACHE, "models--" + name.replace("/", "--"))
    try:
        revision = (repository / "refs" / "main").read_text().strip()
    except (OSError, ValueError):
        return None
    folder, absent = repository / "snapshots" / revision, repository / ".no_exist" / revision
    settled = all((folder / file).exists() or (absent / file).exists() for file in _SETTINGS)
    return folder if revision and settled and weight_files(folder) else None


def _download(name: str) -> Path:
    """The hub's client locks each file and renames it into place, so parallel and broken downloads are safe."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import errors, hf_hub_download, model_info

    try:
        listed = [file.rfilename for file in model_info(name, timeout=15).siblings or []]
        listed = [file for file in listed if not file.startswith(_EXPORTS)]
        weights = [file for file in listed if file.endswith(".safetensors")] or [
            file for file in listed if file.endswith(".bin") and "pytorch_model" in file
        ]
        config = Path(hf_hub_download(name, "config.json"))
        # Weights go last, so that their presence means the download finished.
        for file in dict.fromkeys([*_SETTINGS[1:], *(file for file in listed if file.endswith(_SIDE_FILES)), *weights]):
            try:
                hf_hub_download(name, file)
            except errors.RemoteEntryNotFoundError:
                if file in listed:
                    raise
    except Exception as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status in (401, 403, 404) or isinstance(error, errors.HFValidationError):
            raise ModelError(
                f"The model {name} is unknown, private or gated. "
                "Set MCP_SEMANTICS_MODEL to a Hugging Face name such as owner/model, or to a folder."
            ) from error
        raise ModelError(
            f"The model {name} could not be downloaded ({first_line(error)}). Check the network and the disk, then "
            "call again or run `local-semantics download`. MCP_SEMANTICS_ENCODER=hash works without a model."
        ) from error
    return config.parent


def _discard(path: Path) -> bool:
    try:
        path.resolve().unlink(missing_ok=True)
        path.unlink(missing_ok=True)
    except OSError:
        return False
    return True
