"""The remote encoder against a real llama.cpp server on loopback, where `llama-server` is on the path."""

import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import gguf
import httpx2
import numpy as np
import pytest
from tokenizers import Tokenizer

from mcp_local_semantics import AsyncSemantics, SemanticsError
from mcp_local_semantics.workers.backends import describe
from mcp_local_semantics.workers.models.catalogue import ENGLISH
from mcp_local_semantics.workers.models.spec import Wanted
from mcp_local_semantics.workers.models.tensors import map_tensors
from mcp_local_semantics.workers.models.weights import floats
from rig import PATIENCE, keywords

SERVER = shutil.which("llama-server")
pytestmark = [pytest.mark.model, pytest.mark.skipif(not SERVER, reason="needs llama.cpp")]

TEXTS = ["The ferry leaves at noon.", "How do I get a refund?", "stored words " * 60]


def spelled_for_llama(entry):
    if entry.startswith("[") and entry.endswith("]"):
        return entry
    return entry[2:] if entry.startswith("##") else "▁" + entry


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """The English model as GGUF."""
    source = Path(describe(Wanted(ENGLISH.name)).folder)
    path = tmp_path_factory.mktemp("gguf") / "model.gguf"
    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    writer = gguf.GGUFWriter(path, "bert")
    writer.add_block_count(6)
    writer.add_context_length(512)
    writer.add_embedding_length(384)
    writer.add_feed_forward_length(1536)
    writer.add_head_count(12)
    writer.add_layer_norm_eps(1e-12)
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.MEAN)
    writer.add_tokenizer_model("bert")
    writer.add_token_type_count(2)
    writer.add_token_list([spelled_for_llama(tokenizer.id_to_token(n)) for n in range(tokenizer.get_vocab_size())])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, 6)
    for name, tensor in map_tensors(source).items():
        if "pooler" not in name:
            writer.add_tensor(names.get_name(name, try_suffixes=(".weight", ".bias")), floats(tensor))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


def is_healthy(url):
    with suppress(httpx2.TransportError):
        return httpx2.get(f"{url}/health", trust_env=False).is_success
    return False


@contextmanager
def llama(model, *options):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    line = [SERVER, "--model", model, "--port", str(port), "--threads", "1", *options]
    with subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            deadline = time.monotonic() + PATIENCE
            while not is_healthy(url):
                assert process.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.05)
            yield {"encoder": "remote", "remote_url": f"{url}/v1", "model": ENGLISH.name}
        finally:
            process.kill()


async def embed(folder, settings):
    async with AsyncSemantics(**keywords(folder, **settings)) as semantics:
        return await semantics.embed(TEXTS)


async def test_its_vectors_are_those_of_our_own_encoder(folder, model):
    with llama(model, "--embeddings") as settings:
        theirs = await embed(folder, settings)
    ours = await embed(folder, {"encoder": "native"})
    assert np.einsum("ij,ij->i", theirs, ours).min() > 0.997


@pytest.mark.parametrize(
    ("options", "message"),
    [((), "--embeddings"), (("--embeddings", "--batch-size", "64", "--ubatch-size", "64"), "physical batch size")],
)
async def test_a_fault_in_its_setup_is_told_in_its_own_words(folder, model, options, message):
    with llama(model, *options) as settings, pytest.raises(SemanticsError, match=message):
        await embed(folder, settings)
