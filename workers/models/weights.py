"""Map a safetensors file. All workers then share one copy, and load only the pages that they touch."""

import json
import math
import mmap
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from .download import DamagedModelError

if TYPE_CHECKING:
    import numpy as np

WORD_TABLE = "embeddings.word_embeddings.weight"

_FLOAT_BYTES = {"F32": 4, "F16": 2}


class Tensor(NamedTuple):
    data: memoryview
    item_bytes: int
    shape: list[int]


def map_tensors(folder: Path) -> dict[str, Tensor]:
    """The float tensors, by their names in a bare BERT model."""
    path, tensors = folder / "model.safetensors", dict[str, Tensor]()
    try:
        with path.open("rb") as file:
            data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        start = 8 + int.from_bytes(data[:8], "little")
        header: dict[str, Any] = json.loads(bytes(data[8:start]))
        for name, entry in header.items():
            if item_bytes := _FLOAT_BYTES.get(entry.get("dtype")):
                size = item_bytes * math.prod(entry["shape"])
                if len(own := data[start + entry["data_offsets"][0] :][:size]) < size:
                    raise ValueError(name)
                tensors[name.removeprefix("bert.")] = Tensor(own, item_bytes, entry["shape"])
    except (OSError, ValueError, KeyError, AttributeError) as error:
        raise DamagedModelError(path, "is not a whole safetensors file") from error
    return tensors


def map_weights(folder: Path) -> "dict[str, np.ndarray]":
    # Imported here, since the engine and a native worker need this module but not NumPy.
    import numpy as np

    return {
        name: np.frombuffer(own.data, f"<f{own.item_bytes}").reshape(own.shape)
        for name, own in map_tensors(folder).items()
    }
