"""`ENCODER=remote`: any service that speaks the OpenAI embeddings API."""

from .description import describe
from .taker import Taker

__all__ = ["Taker", "describe"]
