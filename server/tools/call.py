"""A call as a tool gets it."""

import numpy as np

from ..call import Call, Threads
from ..corpora.corpora import Corpora
from ..embedding.models import Models
from ..files.roots import Roots


class ToolCall(Call):
    """A call, with the two things that a tool asks: `corpora` for items, and then `models` for their vectors."""

    def __init__(self, corpora: Corpora, models: Models, threads: Threads, roots: Roots, seconds: float) -> None:
        super().__init__(threads, roots, seconds)
        self.corpora = corpora
        self.models = models
        self.model_name: str | None = None
        """The model that embedded the items."""
        self.item_vectors: np.ndarray | None = None
        """Those of the items that were embedded last. The result page makes its map from them."""
