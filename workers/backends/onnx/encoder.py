"""The default encoder: a BERT graph on ONNX Runtime, fed batches that are packed without padding."""

import os
import tempfile
import zlib
from contextlib import suppress
from pathlib import Path

import numpy as np

# ONNX Runtime reports usage over the network unless this is set before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

from ...models.spec import Model, read_json
from ...models.tokens import load_tokenizer
from ...models.weights import map_weights

_CHECKSUM_BYTES = 4


class Encoder:
    def __init__(self, model: Model, cache_dir: Path, *, profile: bool = False) -> None:
        self._model = model
        self._tokenizer = load_tokenizer(model)
        # A guard only: the front end splits whatever is longer.
        self._tokenizer.enable_truncation(model.window)
        self._weights = map_weights(Path(model.folder))
        # The table stays outside the graph: it is most of the model, and a batch touches few of its rows.
        self._words = self._weights["embeddings.word_embeddings.weight"]
        path = cache_dir / "graphs" / f"{model.fingerprint}.graph"
        self.session = open_session(_read_graph(path) or _store_graph(path, self._build()), profile=profile)

    def encode(self, texts: list[str]) -> np.ndarray:
        texts = [text.strip().lower() if self._model.lower_case else text.strip() for text in texts]
        sequences = [self._tokenizer.encode(text).ids for text in texts]
        order = sorted(range(len(texts)), key=lambda text: len(sequences[text]))
        feed, starts = self._pack([sequences[text] for text in order])
        states = np.asarray(self.session.run(None, feed)[0])
        vectors = np.empty((len(texts), states.shape[1]), np.float32)
        vectors[order] = states[starts] if self._model.pooling == "cls" else np.add.reduceat(states, starts)
        vectors = vectors[:, : self._model.dimensions]
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def _pack(self, sequences: list[list[int]]) -> tuple[dict[str, np.ndarray], np.ndarray]:
        """The graph's input for sequences sorted by length, and the row at which each one starts."""
        lengths = np.array([len(sequence) for sequence in sequences], np.int64)
        starts = np.cumsum(lengths) - lengths
        run_lengths, firsts, counts = np.unique(lengths, return_index=True, return_counts=True)
        feed = {
            "words": self._words[np.concatenate(sequences)].astype(np.float32, copy=False),
            "positions": np.arange(lengths.sum(), dtype=np.int64) - np.repeat(starts, lengths),
            "run_starts": starts[firsts, None],
            "run_ends": (starts[firsts] + run_lengths * counts)[:, None],
            "run_shapes": np.stack([counts, run_lengths, np.full_like(counts, -1)], axis=1).astype(np.int64),
        }
        return feed, starts

    def _build(self) -> bytes:
        from .bert import build_graph

        config = read_json(Path(self._model.folder), "config.json")
        if self._model.precision == "float32":
            return build_graph(self._weights, config)
        probe = open_session(build_graph(self._weights, config, probe=True))
        peaks = probe.run(None, self._pack(self._calibration_sequences())[0])
        return build_graph(self._weights, config, peaks=[np.asarray(peak) for peak in peaks])

    def _calibration_sequences(self) -> list[list[int]]:
        """Fixed strides through the vocabulary. Outlier channels belong to the model, not to any language."""
        special = self._tokenizer.encode("").ids
        size = self._tokenizer.get_vocab_size()
        lengths = sorted(min(length, self._model.window - len(special)) for length in (1, 2, 4, 8, 16, 32, 64) * 3)
        return [
            [*special[:1], *((1009 * (n + 1) + 7919 * (n + 3) * i) % size for i in range(length)), *special[1:]]
            for n, length in enumerate(lengths)
        ]


def open_session(graph: bytes, *, profile: bool = False) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # With more threads than one, ONNX Runtime ignores the affinity mask.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    # The graph is already fused as it should be. The optimiser would bring in the slower SkipLayerNormalization.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    # A memory plan is kept for each input shape, and nearly every batch has a new one.
    options.enable_mem_pattern = False
    options.enable_profiling = profile
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def _checksum(graph: bytes) -> bytes:
    return zlib.crc32(graph).to_bytes(_CHECKSUM_BYTES, "little")


def _read_graph(path: Path) -> bytes | None:
    try:
        with path.open("rb") as file:
            checksum, graph = file.read(_CHECKSUM_BYTES), file.read()
    except OSError:
        return None
    return graph if checksum == _checksum(graph) else None


def _store_graph(path: Path, graph: bytes) -> bytes:
    """Keep the graph if the folder allows it. If not, the next worker builds it again."""
    with suppress(OSError):
        path.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.parent.mkdir(mode=0o700, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(dir=path.parent, suffix=".draft")
        try:
            with open(descriptor, "wb") as file:
                file.writelines((_checksum(graph), graph))
            os.replace(draft, path)
        finally:
            # This also clears what a killed worker left. A live one whose draft goes has the same graph in memory.
            for leftover in path.parent.glob("*.draft"):
                leftover.unlink(missing_ok=True)
    return graph
