"""The servers to measure against: one process, one library on all cores, and an LRU.

`python -m bench.plain torch` is the baseline. `fastembed` and `openvino` are the peers.
"""

import sys
import threading
from collections import OrderedDict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from mcp.server.mcpserver import MCPServer

from mcp_local_semantics.workers.cores import allowed_cpus
from mcp_local_semantics.workers.models.spec import DEFAULT_MODEL

Encode = Callable[[list[str]], Any]

_ONNX_EXPORT = "Xenova/all-MiniLM-L6-v2"
_OPENVINO_FILE = Path(__file__).parent / "out" / "openvino" / "int8.xml"
_LRU_ENTRIES = 70_000


def load_torch() -> Encode:
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    logging.disable_progress_bar()
    model = SentenceTransformer(DEFAULT_MODEL, device="cpu", local_files_only=True)
    return lambda texts: model.encode(texts, normalize_embeddings=True, show_progress_bar=False)


def load_fastembed() -> Encode:
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    TextEmbedding.add_custom_model(_ONNX_EXPORT, PoolingType.MEAN, True, ModelSource(hf=_ONNX_EXPORT), dim=384)
    model = TextEmbedding(_ONNX_EXPORT, threads=len(allowed_cpus()))
    # The same window as everywhere else, and no padding beyond a batch's longest text.
    model.model.tokenizer.enable_truncation(256)
    model.model.tokenizer.enable_padding()
    return lambda texts: list(model.embed(texts, batch_size=32))


def load_openvino() -> Encode:
    """Static int8, as sentence-transformers exports it, but without that library's own overhead."""
    import openvino
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(DEFAULT_MODEL, "tokenizer.json", local_files_only=True))
    tokenizer.enable_truncation(256)
    tokenizer.enable_padding()

    def inputs(texts: list[str]) -> dict[str, np.ndarray]:
        batch = tokenizer.encode_batch_fast(texts)
        ids, mask = np.array([own.ids for own in batch]), np.array([own.attention_mask for own in batch])
        return {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}

    if not _OPENVINO_FILE.exists():
        import nncf

        from .harness import Texts

        samples = nncf.Dataset([inputs([text]) for text in Texts(7).short(300)])
        exact = openvino.Core().read_model(hf_hub_download(_ONNX_EXPORT, "onnx/model.onnx"))
        openvino.save_model(nncf.quantize(exact, samples, model_type=nncf.ModelType.TRANSFORMER), _OPENVINO_FILE)
    model = openvino.Core().compile_model(_OPENVINO_FILE, "CPU")

    def encode(texts: list[str]) -> np.ndarray:
        feeds = (inputs(texts[start : start + 32]) for start in range(0, len(texts), 32))
        sums = np.vstack([np.einsum("btw,bt->bw", model(own)[0], own["attention_mask"].astype("f4")) for own in feeds])
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)

    return encode


def serve(encode: Encode) -> None:
    app, lock = MCPServer("plain", log_level="WARNING"), threading.Lock()
    cache: OrderedDict[str, np.ndarray] = OrderedDict()

    def embed(texts: list[str]) -> np.ndarray:
        with lock:
            # Sorted by length, so that both libraries pad as little as they can.
            if misses := sorted({text for text in texts if text not in cache}, key=len):
                cache.update(zip(misses, np.asarray(encode(misses), np.float32), strict=True))
            for text in texts:
                cache.move_to_end(text)
            vectors = np.array([cache[text] for text in texts])
            while len(cache) > _LRU_ENTRIES:
                cache.popitem(last=False)
        return vectors

    @app.tool()
    def semantic_search(query: str, documents: list[str], k: int = 5) -> dict[str, Any]:
        vectors = embed([query, *documents])
        scores = vectors[1:] @ vectors[0]
        best = np.argsort(-scores)[:k].tolist()
        return {"result": [{"index": n, "score": round(float(scores[n]), 4), "text": documents[n]} for n in best]}

    app.run()


if __name__ == "__main__":
    serve({"torch": load_torch, "fastembed": load_fastembed, "openvino": load_openvino}[sys.argv[1]]())
