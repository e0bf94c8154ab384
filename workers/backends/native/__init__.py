"""BERT in int8, in our own C."""

from pathlib import Path
from typing import NamedTuple

from ...models.spec import Model, bert_obstacle, read_json


class Shape(NamedTuple):
    width: int
    inner: int
    heads: int
    layers: int
    positions: int
    epsilon: float

    @classmethod
    def of(cls, model: Model) -> "Shape":
        config = read_json(Path(model.folder), "config.json")
        sizes = (
            config[name] for name in ("hidden_size", "intermediate_size", "num_attention_heads", "num_hidden_layers")
        )
        return cls._make([*sizes, model.window, config.get("layer_norm_eps", 1e-12)])


def best_kernel() -> str:
    from . import _bert  # pyright: ignore[reportMissingModuleSource]

    return _bert.kernels()[0]


def obstacle(model: Model) -> str | None:
    try:
        from . import _bert  # pyright: ignore[reportMissingModuleSource]
    except ImportError:
        return "its C extension was not built, since the install found no working C compiler"
    if best_kernel() == "reference":
        return "this CPU has neither AVX2 nor Arm's dot product"
    return bert_obstacle(model) or (None if _bert.sizes(Shape.of(model)) else "its widths are not multiples of 128")
