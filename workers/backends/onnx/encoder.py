"""The default encoder: a BERT graph on ONNX Runtime, fed batches that are packed without padding."""

import os
from pathlib import Path

import numpy as np

# ONNX Runtime reports usage over the network unless this is set before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

from ...models.built import built_once
from ...models.spec import Model, read_json
from ...models.tokenizer import calibration_sequences, sequencer
from ...models.weights import WORD_TABLE, map_weights

_HEADER_BYTES = 4


class Encoder:
    def __init__(self, model: Model, cache_dir: Path, *, profile: bool = False) -> None:
        self._model = model
        self._sequences = sequencer(model)
        self._weights = map_weights(Path(model.folder))
        # The table stays outside the graph: it is most of the model, and a batch touches few of its rows.
        self._words = self._weights[WORD_TABLE]
        path = cache_dir / "graphs" / f"{model.fingerprint}.graph"
        self.session = open_session(bytes(built_once(path, self._build, _HEADER_BYTES)), profile=profile)

    def encode(self, texts: list[str]) -> np.ndarray:
        sequences = self._sequences(texts)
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
        peaks = probe.run(None, self._pack(calibration_sequences(self._model))[0])
        return build_graph(self._weights, config, peaks=[np.asarray(peak) for peak in peaks])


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
