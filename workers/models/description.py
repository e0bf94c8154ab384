"""Read a model's settings from its folder, as sentence-transformers would."""

import json
import re
from pathlib import Path
from typing import Any

from ...errors import ModelError
from .architecture import first_position
from .catalogue import RERANKER
from .folder import DamagedModelError, read_json, stamp
from .prefixes import read_prefixes
from .spec import Model

_USUAL_POSITIONS = 512
_POOLING_FLAGS = {"pooling_mode_mean_tokens": "mean", "pooling_mode_cls_token": "cls"}
_BERT_NORMALISER = re.compile(rb'\{[^{}]*"type":\s*"BertNormalizer"[^{}]*\}')
_BYTES_BEFORE_VOCABULARY = 1 << 20


def read_model(name: str, folder: Path, digest: str) -> Model:
    """The model in this folder, with no back end chosen yet."""
    prefixes = read_prefixes(name, folder)
    pools_prompts = _pooling_config(folder).get("include_prompt", True)
    if any(prefixes) and not pools_prompts:
        raise ModelError(
            f"The model {name} leaves its prompts out of the pooling (include_prompt is false), which no encoder "
            "here does. Set MCP_SEMANTICS_MODEL to another model."
        )
    lower_case = read_json(folder, "sentence_bert_config.json").get("do_lower_case")
    dimensions = read_json(folder, "config_sentence_transformers.json").get("truncate_dim")
    return Model(
        name=name,
        encoder="",
        precision="",
        window=_window(folder),
        folder=str(folder),
        digest=digest,
        stamp=stamp(folder),
        pooling=_pooling(folder),
        scores_pairs=name == RERANKER.name,
        lower_case=bool(lower_case),
        query_prefix=prefixes.query,
        passage_prefix=prefixes.passage,
        text_prefix=prefixes.text,
        dimensions=dimensions,
        normalising=_normalising(folder),
    )


def _window(folder: Path) -> int:
    """The most tokens that the model's makers allow, and that it has positions for."""
    config = read_json(folder, "config.json")
    positions = config.get("max_position_embeddings", _USUAL_POSITIONS) - first_position(config)
    limit = read_json(folder, "sentence_bert_config.json").get("max_seq_length")
    if not limit:
        limit = read_json(folder, "tokenizer_config.json").get("model_max_length", _USUAL_POSITIONS)
    return int(min(limit, positions))


def _pooling(folder: Path) -> str:
    """`mean` or `cls` if the model is a transformer, that pooling and at most a normalisation. Else `other`."""
    paths: dict[str, str] = {}
    for module in read_json(folder, "modules.json"):
        kind = module["type"].rpartition(".")[2]
        paths[kind] = module["path"]
    if not paths:
        return "mean"
    paths.pop("Normalize", None)
    if set(paths) != {"Transformer", "Pooling"} or paths["Transformer"]:
        return "other"
    modes = _pooling_modes(_pooling_config(folder))
    if modes in (["mean"], ["cls"]):
        return modes[0]
    return "other"


def _pooling_modes(config: dict[str, Any]) -> list[str]:
    """The modes that are on. Newer models name one, and older ones have a flag for each."""
    modes: list[str] = []
    for key, value in config.items():
        if key == "pooling_mode":
            modes.append(value)
        elif key.startswith("pooling_mode_") and value:
            modes.append(_POOLING_FLAGS.get(key, key))
    return modes


def _pooling_config(folder: Path) -> dict[str, Any]:
    for module in read_json(folder, "modules.json"):
        if module["type"].endswith(".Pooling"):
            path = folder / module["path"] / "config.json"
            if not path.exists():
                raise DamagedModelError(path, "is missing")
            return json.loads(path.read_bytes())
    return {}


def _normalising(folder: Path) -> str:
    """The settings of BERT's normaliser in tokenizer_config.json, if tokenizer.json has others.

    transformers goes by the former.
    """
    config = read_json(folder, "tokenizer_config.json")
    tokenizer_class = str(config.get("tokenizer_class") or "BertTokenizer")
    path = folder / "tokenizer.json"
    if not path.exists() or not tokenizer_class.startswith("BertTokenizer"):
        return ""
    with path.open("rb") as file:
        # The vocabulary takes long to parse.
        normaliser = _BERT_NORMALISER.search(file.read(_BYTES_BEFORE_VOCABULARY))
    if not normaliser:
        return ""
    in_file = json.loads(normaliser[0])
    in_config = {
        "lowercase": config.get("do_lower_case", True),
        "strip_accents": config.get("strip_accents"),
        "handle_chinese_chars": config.get("tokenize_chinese_chars", True),
    }
    if in_config.items() <= in_file.items():
        return ""
    return json.dumps(in_config)
