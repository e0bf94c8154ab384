"""`ENCODER=remote`: any service that speaks the OpenAI embeddings API."""

from .description import describe
from .executor import Executor

__all__ = ["Executor", "describe"]
