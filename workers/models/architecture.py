"""The architectures that our own forward passes run: BERT, and RoBERTa and XLM-R, which have its layers."""

from pathlib import Path
from typing import Any, NamedTuple

from .folder import read_json
from .spec import Model
from .tensors import map_tensors


class Shape(NamedTuple):
    """A model's sizes, in the order of `Shape` in the native encoder's bert.h."""

    width: int
    inner: int
    heads: int
    layers: int
    positions: int
    epsilon: float


def shape_of(model: Model) -> Shape:
    config = read_json(Path(model.folder), "config.json")
    return Shape(
        width=config["hidden_size"],
        inner=config["intermediate_size"],
        heads=config["num_attention_heads"],
        layers=config["num_hidden_layers"],
        positions=model.window,
        epsilon=float(config.get("layer_norm_eps", 1e-12)),
    )


def is_roberta(config: dict[str, Any]) -> bool:
    return config.get("model_type") in ("roberta", "xlm-roberta")


def first_position(config: dict[str, Any]) -> int:
    """The row of the position table that a text's first token takes. RoBERTa counts on from its padding token."""
    if is_roberta(config):
        return config.get("pad_token_id", 1) + 1
    return 0


def bert_obstacle(model: Model) -> str | None:
    """Why our own forward passes cannot run the model, if they cannot."""
    folder = Path(model.folder)
    config = read_json(folder, "config.json")
    architecture = config.get("model_type", "not stated")
    if architecture != "bert" and not is_roberta(config):
        return f"its architecture is {architecture}, not bert, roberta or xlm-roberta"
    has_absolute_positions = config.get("position_embedding_type", "absolute") == "absolute"
    if config.get("hidden_act") != "gelu" or not has_absolute_positions:
        return "it is not a standard BERT"
    if model.pooling == "other":
        return "its pooling is not a plain mean or first token"
    for name in ("model.safetensors", "tokenizer.json"):
        if not (folder / name).exists():
            return f"it lacks {name}"
    if "embeddings.LayerNorm.weight" not in map_tensors(folder):
        return "its weights are not floats under BERT's names"
    return None
