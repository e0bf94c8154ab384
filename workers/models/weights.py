"""Map a safetensors file. All workers then share one copy, and load only the pages that they touch."""

import json
import math
import mmap
from pathlib import Path
from typing import Any

import numpy as np

from .download import DamagedModelError

FLOAT_TYPES = {"F32": "<f4", "F16": "<f2"}


def map_weights(folder: Path) -> dict[str, np.ndarray]:
    """The float tensors, by their names in a bare BERT model."""
    path = folder / "model.safetensors"
    try:
        with path.open("rb") as file:
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        start = 8 + int.from_bytes(data[:8], "little")
        header: dict[str, Any] = json.loads(data[8:start])
        return {
            name.removeprefix("bert."): np.frombuffer(
                data, FLOAT_TYPES[entry["dtype"]], math.prod(entry["shape"]), start + entry["data_offsets"][0]
            ).reshape(entry["shape"])
            for name, entry in header.items()
            if entry.get("dtype") in FLOAT_TYPES
        }
    except (OSError, ValueError, KeyError, AttributeError) as error:
        raise DamagedModelError(path, "is not a whole safetensors file") from error
