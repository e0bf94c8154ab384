"""One request to the engine for the rows of several embeddings."""

import itertools
from collections.abc import Callable, Sequence

import numpy as np

from ...batching.engine import Engine
from ...errors import BadTextError
from ...workers.models.spec import Model
from .embedding import RowRequest


async def request_rows(
    engine: Engine,
    model: Model,
    requests: Sequence[RowRequest],
    on_arrival: Callable[[int], None] | None = None,
    *,
    background: bool = False,
    bulk: bool = False,
) -> None:
    """Store each vector in its embedding as it arrives. `on_arrival` hears how many each delivery had."""
    texts: list[str] = []
    for embedding, rows in requests:
        texts += [embedding.prefix + embedding.texts[row] for row in rows.tolist()]
    if not texts:
        return
    starts = [0, *itertools.accumulate(len(request.rows) for request in requests)]

    async def deliver(delivered: list[int], data: bytes) -> None:
        positions = np.array(delivered)
        vectors = np.frombuffer(data, "<f4").reshape(len(delivered), -1)
        # In order, each embedding's share is a slice, which needs no copy. Cached vectors arrive so.
        if delivered != sorted(delivered):
            order = np.argsort(positions)
            positions = positions[order]
            vectors = vectors[order]
        cuts = np.searchsorted(positions, starts).tolist()
        for number, (embedding, rows) in enumerate(requests):
            share = slice(cuts[number], cuts[number + 1])
            if share.start < share.stop:
                embedding.store(rows[positions[share] - starts[number]], vectors[share])
        if on_arrival:
            on_arrival(len(delivered))

    try:
        await engine.embed(model, texts, deliver, background=background, bulk=bulk)
    except BadTextError as error:
        number = int(np.searchsorted(starts, error.position, "right")) - 1
        embedding, rows = requests[number]
        row = int(rows[error.position - starts[number]])
        raise embedding.blame(row, str(error)) from error
