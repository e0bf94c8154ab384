"""Find a model's files, and fetch them if they are missing or damaged. The only code that uses the network."""

import hashlib
import json
import os
import re
from functools import lru_cache
from pathlib import Path

from ...errors import ModelError, first_line

WEIGHTS = ("model.safetensors", "pytorch_model.bin")
_SETTINGS = ("config.json", "modules.json", "sentence_bert_config.json", "tokenizer.json")
_SIDE_FILES = (".json", ".txt", ".model")
_EXPORTS = ("onnx/", "openvino/", "coreml/")
_MODULES_WITH_WEIGHTS = ("Dense", "LayerNorm", "WeightedLayerPooling")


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
    folder = _snapshot(name) or (_download(name) if fetch else None)
    replaced: set[Path] = set()
    while folder:
        try:
            return folder, digest(folder)
        except DamagedModelError as damage:
            if not fetch:
                return None
            if damage.path in replaced:
                raise
            replaced.add(damage.path)
            folder = _download(name, again=damage.path.relative_to(folder).as_posix())
    return None


def weight_files(folder: Path) -> list[Path]:
    """Each module has its own format: safetensors where it has them."""
    return [path for part in _module_folders(folder) for path in _own_weights(part)]


def digest(folder: Path) -> str:
    """A hash of everything that decides a vector. Reading it all also finds damage."""
    if not weight_files(folder):
        raise ModelError(
            f"The model folder {folder} holds no weights ({' or '.join(WEIGHTS)}). "
            "Set MCP_SEMANTICS_MODEL to a sentence-transformers model, or run `local-semantics download`."
        )
    return _digest(folder, stamp(folder))


@lru_cache(maxsize=4)
def _digest(folder: Path, _stamp: str) -> str:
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
        # The hub's cache links a large file to its SHA-256. That may link on, to a name that is some other hash.
        blob = path.readlink().name if path.is_symlink() and path.readlink().parent.name == "blobs" else ""
        if re.fullmatch("[0-9a-f]{64}", blob) and blob != own:
            raise DamagedModelError(path, "does not match its checksum")
        total.update(own.encode())
    return total.hexdigest()


def stamp(folder: Path) -> str:
    """Changes whenever the digest may have, and costs no reading."""
    found = [path.stat() for path in _deciding_files(folder) if path.exists()]
    return " ".join(f"{file.st_size}:{file.st_mtime_ns}:{file.st_ctime_ns}" for file in found)


def _module_folders(folder: Path) -> list[Path]:
    return [*sorted(folder.glob("[0-9]*/")), folder]


def _own_weights(part: Path) -> list[Path]:
    return sorted(part.glob("model*.safetensors")) or sorted(part.glob("pytorch_model*.bin"))


def _deciding_files(folder: Path) -> list[Path]:
    """Not hidden files, such as the `._config.json` that macOS leaves."""
    return [
        *weight_files(folder),
        *sorted(path for part in _module_folders(folder) for path in part.glob("[!.]*.json")),
    ]


def _snapshot(name: str) -> Path | None:
    """A finished download. Reads the hub's documented `refs` and `snapshots`, since its client takes 0.4 s to load."""
    from huggingface_hub import constants

    repository = Path(constants.HF_HUB_CACHE, "models--" + name.replace("/", "--"))
    try:
        revision = (repository / "refs" / "main").read_text().strip()
        folder, absent = repository / "snapshots" / revision, repository / ".no_exist" / revision
        settled = all((folder / file).exists() or (absent / file).exists() for file in _SETTINGS)
        return folder if revision and settled and _has_every_module(folder) else None
    except (OSError, ValueError):
        return None


def _has_every_module(folder: Path) -> bool:
    try:
        modules = json.loads((folder / "modules.json").read_bytes())
    except (OSError, ValueError):
        # A model may have none, and the digest finds a damaged one.
        modules = []
    weighted = [folder, *(folder / one["path"] for one in modules if one["type"].endswith(_MODULES_WITH_WEIGHTS))]
    pooling = [folder / one["path"] / "config.json" for one in modules if one["type"].endswith("Pooling")]
    shards = [(part, re.search(r"-of-(\d+)", path.name)) for part in weighted for path in _own_weights(part)[:1]]
    is_whole = all(len(_own_weights(part)) >= int(total[1]) for part, total in shards if total)
    return len(shards) == len(weighted) and is_whole and all(map(Path.exists, [*pooling, *weight_files(folder)]))


def _download(name: str, again: str = "") -> Path:
    """The hub's client locks and replaces each file, and knows which are shared. Nothing is deleted here."""
    from huggingface_hub import constants, errors, hf_hub_download, model_info

    # The client has read the variable by now, and looks at the constant for each request.
    if "HF_HUB_DISABLE_TELEMETRY" not in os.environ:
        constants.HF_HUB_DISABLE_TELEMETRY = True
    try:
        listed = [file.rfilename for file in model_info(name, timeout=15).siblings or []]
        listed = [file for file in listed if not file.startswith(_EXPORTS)]
        config = Path(hf_hub_download(name, "config.json", force_download=again == "config.json"))
        side_files = [file for file in listed if file.endswith(_SIDE_FILES) and file != "config.json"]
        for file in dict.fromkeys([*_SETTINGS[1:], *side_files, *_weights_among(listed)]):
            try:
                hf_hub_download(name, file, force_download=file == again)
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
        if "Unknown scheme for proxy" in str(error):
            raise ModelError(
                f"The model {name} could not be downloaded, since a proxy variable (ALL_PROXY, HTTPS_PROXY or "
                "HTTP_PROXY) has a scheme that cannot be used. Begin it with socks5://, socks5h:// or http://."
            ) from error
        raise ModelError(
            f"The model {name} could not be downloaded ({first_line(error)}). Check the network, any proxy and the "
            "disk, then call again or run `local-semantics download`. MCP_SEMANTICS_ENCODER=hash needs no model."
        ) from error
    return config.parent


def _weights_among(listed: list[str]) -> list[str]:
    """The top folder's go last, so that their presence means the download finished."""
    safe = [file for file in listed if file.endswith(".safetensors")]
    covered = set(map(os.path.dirname, safe))
    pickled = [file for file in listed if re.search(r"pytorch_model.*\.bin$", file)]
    chosen = [*safe, *(file for file in pickled if os.path.dirname(file) not in covered)]
    return sorted(chosen, key=lambda file: "/" not in file)
