"""Engines without a server in front, and stand-ins for further models."""

import os
from contextlib import asynccontextmanager
from dataclasses import replace
from unittest.mock import patch

import anyio
import numpy as np

from mcp_local_semantics.batching.engine import LocalEngine
from mcp_local_semantics.batching.shared.client import SharedEngine
from mcp_local_semantics.server.settings import Settings
from mcp_local_semantics.workers.backends.hashed import Encoder
from mcp_local_semantics.workers.models.spec import HASH_MODEL
from rig import PATIENCE, environment, sabotaged


def model_named(name):
    """A model of its own fingerprint. tests/sabotage says what a name does to the hash encoder."""
    return replace(HASH_MODEL, name=name, digest=name)


ROLLED = model_named("rolled")
LENGTHS = model_named("lengths")
"""Its vector is one number, as a reranker's is."""
MODELS = (HASH_MODEL, ROLLED, LENGTHS)


def expected_vectors(model, texts):
    if model == LENGTHS:
        return np.array([[len(text)] for text in texts])
    vectors = Encoder().encode(texts)
    return np.roll(vectors, 1, axis=1) if model == ROLLED else vectors


def inherited(folder, **settings):
    """Within it, processes that this one starts have the folder's settings and obey its switches."""
    return patch.dict(os.environ, environment(folder, **sabotaged(folder), **settings), clear=True)


@asynccontextmanager
async def engine_in(folder, model=HASH_MODEL, **settings):
    """A local engine, or with `share` a client of the shared one."""
    with inherited(folder, **settings):
        loaded = Settings.load()
        config = loaded.engine_config(model)
        async with anyio.create_task_group() as group:
            if loaded.share:
                engine = SharedEngine(config, group)
            else:
                engine = LocalEngine(config)
                group.start_soon(engine.run)
            yield engine
            group.cancel_scope.cancel()


async def embed(engine, model, texts, **options):
    rows = {}

    async def deliver(positions, data):
        assert not rows.keys() & set(positions)
        vectors = np.frombuffer(data, "<f4").reshape(len(positions), -1)
        rows.update(zip(positions, vectors, strict=True))

    with anyio.fail_after(PATIENCE):
        await engine.embed(model, texts, deliver, **options)
    return np.array([rows[position] for position in range(len(texts))])


async def check_vectors(engine, model, texts, **options):
    assert np.array_equal(await embed(engine, model, texts, **options), expected_vectors(model, texts))
