"""The mean state of a model, which centring takes out of its last norm's bias.

Granite gives any two texts a cosine of 0.4 or more. Without its mean, unrelated texts score about 0, as they do with
the English model. `python -m bench.centres --write` computes the file.
"""

import hashlib
import json
from functools import cache
from pathlib import Path

FILE = Path(__file__).with_name("centres.json")


def centre_of(name: str) -> list[float] | None:
    """The mean state, or None for a model that needs no centring."""
    return _centres().get(name)


def centre_digest(name: str) -> str:
    """A hash of the mean for the model's fingerprint, or nothing if it has none."""
    centre = centre_of(name)
    if centre is None:
        return ""
    written = json.dumps(centre).encode()
    return hashlib.sha256(written).hexdigest()[:12]


@cache
def _centres() -> dict[str, list[float]]:
    return json.loads(FILE.read_bytes())
