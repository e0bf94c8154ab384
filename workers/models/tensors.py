"""Map a safetensors file. All workers then share one copy, and load only the pages that they touch.

This needs no NumPy, which the engine and a native worker do without.
"""

import json
import math
import mmap
from pathlib import Path
from typing import Any, NamedTuple

from .folder import DamagedModelError

WORD_TABLE = "embeddings.word_embeddings.weight"

_FLOAT_BYTES = {"F32": 4, "F16": 2, "BF16": 2}
_LENGTH_BYTES = 8


class Tensor(NamedTuple):
    data: memoryview
    format: str
    """`F32`, `F16` or `BF16`."""
    shape: list[int]


def map_tensors(folder: Path) -> dict[str, Tensor]:
    """The model's float tensors, by their names in a bare BERT."""
    path = folder / "model.safetensors"
    try:
        with path.open("rb") as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        return _tensors_in(memoryview(mapped))
    except (OSError, ValueError, KeyError, AttributeError) as error:
        raise DamagedModelError(path, "is not a whole safetensors file") from error


def _tensors_in(file: memoryview) -> dict[str, Tensor]:
    header_end = _LENGTH_BYTES + int.from_bytes(file[:_LENGTH_BYTES], "little")
    header: dict[str, Any] = json.loads(bytes(file[_LENGTH_BYTES:header_end]))
    tensors: dict[str, Tensor] = {}
    for name, entry in header.items():
        float_bytes = _FLOAT_BYTES.get(entry.get("dtype"))
        if float_bytes is None:
            continue
        start = header_end + entry["data_offsets"][0]
        end = start + float_bytes * math.prod(entry["shape"])
        if end > len(file):
            raise ValueError(f"{name} ends after the file")
        bare_name = name.removeprefix("bert.").removeprefix("roberta.")
        tensors[bare_name] = Tensor(file[start:end], entry["dtype"], entry["shape"])
    return tensors
