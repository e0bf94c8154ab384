"""Find a finished download in the hub's cache.

This reads the cache's documented `refs` and `snapshots`, since the hub's client takes 0.4 s to load.
"""

import json
import re
from pathlib import Path

from .catalogue import PinnedModel
from .folder import module_weights

SETTINGS_FILES = ("config.json", "modules.json", "sentence_bert_config.json", "tokenizer.json")
"""A finished download has each of these, or a mark that the model has none."""

_MODULES_WITH_WEIGHTS = ("Dense", "LayerNorm", "WeightedLayerPooling")


def pinned_snapshots(pinned: PinnedModel) -> list[Path]:
    """The folders that have all of a pinned model's files, with that of its revision first.

    Another revision will do if its checksums match, as when only the model's card has changed.
    """
    complete: list[Path] = []
    for folder in sorted(_repository(pinned.name).glob("snapshots/*")):
        if all((folder / name).exists() for name in pinned.checksums):
            complete.append(folder)
    complete.sort(key=lambda folder: folder.name != pinned.revision)
    return complete


def latest_snapshots(name: str) -> list[Path]:
    """The folder of the model's main branch as it was last fetched, or none if that did not finish."""
    repository = _repository(name)
    try:
        revision = (repository / "refs" / "main").read_text().strip()
        folder = repository / "snapshots" / revision
        marks = repository / ".no_exist" / revision
        is_finished = revision and _has_settings(folder, marks) and _has_every_module(folder)
    except (OSError, ValueError):
        return []
    return [folder] if is_finished else []


def _repository(name: str) -> Path:
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE, "models--" + name.replace("/", "--"))


def _has_settings(folder: Path, marks: Path) -> bool:
    missing = [name for name in SETTINGS_FILES if not (folder / name).exists()]
    return all((marks / name).exists() for name in missing)


def _has_every_module(folder: Path) -> bool:
    for module in _listed_modules(folder):
        module_folder = folder / module["path"]
        if module["type"].endswith(_MODULES_WITH_WEIGHTS) and not _has_every_shard(module_folder):
            return False
        if module["type"].endswith("Pooling") and not (module_folder / "config.json").exists():
            return False
    return _has_every_shard(folder)


def _listed_modules(folder: Path) -> list[dict[str, str]]:
    try:
        return json.loads((folder / "modules.json").read_bytes())
    except (OSError, ValueError):
        # A model may have none, and the digest finds a damaged one.
        return []


def _has_every_shard(module_folder: Path) -> bool:
    shards = module_weights(module_folder)
    if not shards:
        return False
    total = re.search(r"-of-(\d+)", shards[0].name)
    return total is None or len(shards) >= int(total[1])
