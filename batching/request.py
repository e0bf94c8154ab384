"""What a caller asks of the engine."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from ..workers.models.spec import Model

Deliver = Callable[[list[int], bytes], Awaitable[None]]
"""Takes some positions in the caller's list, and their float32 vectors end to end."""

Key = tuple[str, str]
"""What identifies a vector: its model's fingerprint, and the exact text that the model sees."""


@dataclass(frozen=True)
class Request:
    """Texts whose vectors are wanted from one model."""

    model: Model
    texts: list[str]
    is_background: bool = False
    """Nobody waits for it."""
    is_bulk: bool = False
    """It is part of a long job. It gives way to other calls, and leaves the caches as they are."""
    uses_disk: bool = True
    """Off for a client that wants nothing on disk, whatever the engine was started with."""
