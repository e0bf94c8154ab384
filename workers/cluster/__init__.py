"""`ENCODER=ray`: our own encoders as actors on a Ray cluster that is already running."""

import importlib.util
from dataclasses import replace

from ...errors import ModelError
from .. import backends
from ..models.spec import Model, Wanted
from .actor import peculiarity
from .taker import Taker

__all__ = ["Taker", "describe"]


def describe(wanted: Wanted, *, fetch: bool) -> Model | None:
    """The nodes run the back end that `auto` takes here."""
    if importlib.util.find_spec("ray") is None:
        raise ModelError(
            "Ray is not installed. Install the extra here and on every node: "
            'pip install "mcp-local-semantics[ray]" (in a clone: pip install ".[ray]").'
        )
    if not (model := backends.describe(replace(wanted, encoder="auto"), fetch=fetch)):
        return None
    own = model.encoder
    return replace(model, encoder="ray", runs_on=own, address=wanted.address, peculiar_to=peculiarity(own))
