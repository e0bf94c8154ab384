"""Which model a service runs. Many services ignore the name that they are sent, so one vector is looked at too."""

import json
from typing import NamedTuple, Self

import numpy as np

from .faults import RefusedError
from .replies import Reply

PROBE = "Which model is this?"

_SIGNS = 32
_STRAY_SIGNS = 2
_SHOWN_CHARS = 80


class Identity(NamedTuple):
    name: str
    width: int
    signs: str
    """The signs of some projections of the probe's vector. They outlast rounding, which differs between batches."""

    @classmethod
    def of_probe(cls, reply: Reply) -> Self:
        [vector] = reply.vectors
        width = len(vector)
        # Fixed directions that look random.
        frequencies = np.arange(1, width + 1) ** 2.0
        multiples = np.arange(1, _SIGNS + 1)
        directions = np.sin(np.outer(multiples, frequencies))
        signs = ["+" if side > 0 else "-" for side in directions @ vector]
        return cls(reply.model_name, width, "".join(signs))

    @classmethod
    def from_digest(cls, digest: str) -> Self:
        return cls(*json.loads(digest))

    @property
    def digest(self) -> str:
        """The form in which it is part of a model's fingerprint."""
        return json.dumps(self)

    def check_reply(self, reply: Reply) -> None:
        """Raise RefusedError if a reply's width or name shows another model."""
        width = reply.vectors.shape[1]
        if width != self.width:
            raise _another_model(f"returned vectors of width {width}, not {self.width} as at the start")
        if reply.model_name != self.name:
            now = reply.model_name[:_SHOWN_CHARS]
            raise _another_model(f"now runs {now}, not {self.name[:_SHOWN_CHARS]} as at the start")

    def check_probe(self, reply: Reply) -> None:
        """Raise RefusedError if the reply to the probe shows another model."""
        self.check_reply(reply)
        pairs = zip(self.signs, self.of_probe(reply).signs, strict=True)
        stray_signs = sum(first != now for first, now in pairs)
        if stray_signs > _STRAY_SIGNS:
            raise _another_model("gives other vectors than at the start")


def _another_model(cause: str) -> RefusedError:
    return RefusedError(cause, "If its model was changed on purpose, restart this server")
