"""The small differences between two texts that turn their meaning, and that embeddings barely notice."""

from .differ import Differ

__all__ = ["Differ"]
