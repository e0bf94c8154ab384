"""What is known of a model without loading it: its backend, window, prefixes and fingerprint."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...errors import ModelError
from ..addresses import without_secrets
from . import download
from .weights import map_tensors

DEFAULT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_POOLING_FLAGS = {"pooling_mode_mean_tokens": "mean", "pooling_mode_cls_token": "cls"}


@dataclass(frozen=True)
class Model:
    name: str
    encoder: str
    precision: str
    window: int
    """The most tokens that the model reads, special tokens included."""
    version: int = 1
    """Of the back end."""
    passed_over: str = ""
    """Why `auto` took no faster back end."""
    folder: str = ""
    digest: str = ""
    stamp: str = ""
    pooling: str = "mean"
    lower_case: bool = False
    query_prefix: str = ""
    passage_prefix: str = ""
    text_prefix: str = ""
    """For texts that are compared with their own kind."""
    dimensions: int | None = None
    """Set if the model keeps only the first so many."""
    normalising: str = ""
    """JSON of the settings in tokenizer_config.json that overrule tokenizer.json."""

    address: str = ""
    """Of the service or the cluster that runs it, if this computer does not."""
    key: str = field(default="", repr=False)
    runs_on: str = ""
    """The back end on a cluster's nodes."""
    peculiar_to: str = ""
    """What else the vectors depend on: a service, or a kind of CPU."""

    @property
    def destination(self) -> str:
        return without_secrets(self.address)

    @property
    def engine_name(self) -> str:
        """Servers share an engine only if they would reach the same place with the same key."""
        return f"{self.fingerprint} {self.address} {self.key}" if self.address else self.fingerprint

    @property
    def fingerprint(self) -> str:
        identity = f"{self.runs_on or self.encoder} {self.version} {self.precision} {self.digest}"
        # Earlier releases ignored these two, so what they stored for such a model is wrong.
        if self.dimensions or self.normalising:
            identity += f" {self.dimensions} {self.normalising}"
        return hashlib.sha256((identity + self.peculiar_to).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Wanted:
    """What the settings ask for."""

    name: str
    encoder: str = "auto"
    precision: str = "auto"
    address: str = ""
    key: str = field(default="", repr=False)
    window: int | None = None


HASH_MODEL = Model(name="hash", encoder="hash", precision="float32", window=256)


def read_model(name: str, folder: Path, digest: str) -> Model:
    """Without a back end yet."""
    config, sentence = read_json(folder, "config.json"), read_json(folder, "sentence_bert_config.json")
    positions = config.get("max_position_embeddings", 512)
    tokenizer_limit = read_json(folder, "tokenizer_config.json").get("model_max_length", 512)
    query, passage, text = _prefixes(name, folder)
    if (query or passage or text) and not _pooling_config(folder).get("include_prompt", True):
        raise ModelError(
            f"The model {name} leaves its prompts out of the pooling (include_prompt is false), which no encoder "
            "here does. Set MCP_SEMANTICS_MODEL to another model."
        )
    return Model(
        name=name,
        encoder="",
        precision="",
        window=int(min(sentence.get("max_seq_length") or tokenizer_limit, positions)),
        folder=str(folder),
        digest=digest,
        stamp=download.stamp(folder),
        pooling=_pooling(folder) or "other",
        lower_case=bool(sentence.get("do_lower_case")),
        query_prefix=query,
        passage_prefix=passage,
        text_prefix=text,
        dimensions=read_json(folder, "config_sentence_transformers.json").get("truncate_dim"),
        normalising=_normalising(folder),
    )


def read_json(folder: Path, name: str) -> Any:
    path = folder / name
    return json.loads(path.read_bytes()) if path.exists() else {}


def _pooling(folder: Path) -> str | None:
    """`mean` or `cls` if the model is a transformer, that pooling and at most a normalisation."""
    modules = {module["type"].rpartition(".")[2]: module["path"] for module in read_json(folder, "modules.json")}
    if not modules:
        return "mean"
    if set(modules) - {"Normalize"} != {"Transformer", "Pooling"} or modules["Transformer"]:
        return None
    config = _pooling_config(folder)
    modes = [config["pooling_mode"]] if "pooling_mode" in config else []
    modes += [_POOLING_FLAGS.get(key, key) for key, on in config.items() if key.startswith("pooling_mode_") and on]
    return modes[0] if modes in (["mean"], ["cls"]) else None


def _pooling_config(folder: Path) -> dict[str, Any]:
    for module in read_json(folder, "modules.json"):
        if module["type"].endswith(".Pooling"):
            path = folder / module["path"] / "config.json"
            if not path.exists():
                raise download.DamagedModelError(path, "is missing")
            return json.loads(path.read_bytes())
    return {}


def _normalising(folder: Path) -> str:
    """transformers builds BERT's normaliser from tokenizer_config.json, whatever tokenizer.json says."""
    path, config = folder / "tokenizer.json", read_json(folder, "tokenizer_config.json")
    if not path.exists() or not str(config.get("tokenizer_class") or "BertTokenizer").startswith("BertTokenizer"):
        return ""
    with path.open("rb") as file:
        # It stands before the vocabulary, which takes long to parse.
        found = re.search(rb'\{[^{}]*"type":\s*"BertNormalizer"[^{}]*\}', file.read(1 << 20))
    wanted = {
        "lowercase": config.get("do_lower_case", True),
        "strip_accents": config.get("strip_accents"),
        "handle_chinese_chars": config.get("tokenize_chinese_chars", True),
    }
    return json.dumps(wanted) if found and not wanted.items() <= json.loads(found[0]).items() else ""


def bert_obstacle(model: Model) -> str | None:
    """Why our own forward passes cannot run the model."""
    folder = Path(model.folder)
    config = read_json(folder, "config.json")
    if config.get("model_type") != "bert":
        return f"its architecture is {config.get('model_type', 'not stated')}, not bert"
    if config.get("hidden_act") != "gelu" or config.get("position_embedding_type", "absolute") != "absolute":
        return "it is not a standard BERT"
    if model.pooling == "other":
        return "its pooling is not a plain mean or first token"
    if not (folder / "model.safetensors").exists() or not (folder / "tokenizer.json").exists():
        return "it lacks model.safetensors or tokenizer.json"
    if "embeddings.LayerNorm.weight" not in map_tensors(folder):
        return "its weights are not float32 or float16 under BERT's names"
    return None


def _prefixes(name: str, folder: Path) -> tuple[str, str, str]:
    config = read_json(folder, "config_sentence_transformers.json")
    prompts: dict[str, str] = {key: prompt for key, prompt in (config.get("prompts") or {}).items() if prompt}
    # A copy may be renamed; its card is not.
    card = folder / "README.md"
    titles = [Path(name).name, *folder.parts[-3:-2]]
    if card.exists():
        titles += re.findall(r"^# (.*)", card.read_text("utf-8", "replace"), re.MULTILINE)[:1]
    if not prompts:
        return named_prefixes(titles)
    default = prompts.get(config.get("default_prompt_name") or "", "")
    passage = next((prompts[key] for key in ("document", "passage", "corpus") if key in prompts), default)
    return prompts.get("query", default), passage, default


def named_prefixes(titles: list[str]) -> tuple[str, str, str]:
    """The E5 family was trained with these prefixes but does not declare them."""
    is_e5 = any(re.search(r"\be5-(small|base|large)(?!.*instruct)", title, re.I) for title in titles)
    return ("query: ", "passage: ", "query: ") if is_e5 else ("", "", "")
