"""A call as a tool gets it."""

import numpy as np

from ..call import Call, Threads
from ..corpora.corpora import Corpora
from ..embedding.embedding import Embedding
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
        self.item_embedding: Embedding | None = None
        """Their windows. A streamed job meets the rows of its sample again, and takes their vectors from here."""
