"""`ENCODER=ray`: our own encoders as actors on a Ray cluster that is already running."""

import importlib.util
from dataclasses import replace

from ...errors import ModelError, how_to_add
from .. import backends
from ..models.spec import HASH_MODEL, Model, Wanted
from .actor import peculiarity
from .executor import Executor

__all__ = ["Executor", "describe"]


def describe(wanted: Wanted, *, fetch: bool) -> Model | None:
    """The model as the nodes are to run it: on the back end that `auto` takes here."""
    if importlib.util.find_spec("ray") is None:
        raise ModelError(f"Ray is not installed. Here and on every node, {how_to_add('ray')}.")
    encoder = HASH_MODEL.encoder if wanted.name == HASH_MODEL.name else "auto"
    local = backends.describe(replace(wanted, encoder=encoder), fetch=fetch)
    if local is None:
        return None
    return replace(
        local,
        encoder="ray",
        runs_on=local.encoder,
        address=wanted.address,
        peculiar_to=peculiarity(local.encoder),
    )
