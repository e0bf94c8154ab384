"""A BERT graph on ONNX Runtime, fed batches that are packed without padding."""

import os
from pathlib import Path

import numpy as np

# ONNX Runtime reports usage over the network unless this is set before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

from ...models.built import built_once
from ...models.spec import Model
from ...models.tensors import WORD_TABLE, map_tensors
from ...models.tokenizer import TokenSequence, calibration_sequences, load_tokenizer
from ...models.weights import PairHead, floats, read_weights

_HEADER_BYTES = 4


class Encoder:
    def __init__(self, model: Model, cache_dir: Path) -> None:
        self._model = model
        self._tokenizer = load_tokenizer(model)
        # The table stays outside the graph: it is most of the model, and a batch touches few of its rows.
        self._words = map_tensors(Path(model.folder))[WORD_TABLE]
        self._head = read_weights(model).head if model.scores_pairs else None
        path = cache_dir / "graphs" / f"{model.fingerprint}.graph"
        graph = built_once(path, self._build, _HEADER_BYTES)
        self._session = _open_session(bytes(graph))

    def encode(self, texts: list[str]) -> np.ndarray:
        sequences = self._tokenizer.sequences(texts)
        lengths = np.array([len(sequence.ids) for sequence in sequences], np.int64)
        order = np.argsort(lengths, kind="stable")
        feed = self._feed([sequences[text] for text in order])
        [states] = self._session.run(None, feed)
        sorted_rows = self._pool(np.asarray(states), _starts(lengths[order]))
        rows = np.empty_like(sorted_rows)
        rows[order] = sorted_rows
        return rows

    def _feed(self, sequences: list[TokenSequence]) -> dict[str, np.ndarray]:
        """The graph's input, for sequences that are sorted by length."""
        lengths = np.array([len(sequence.ids) for sequence in sequences], np.int64)
        starts = _starts(lengths)
        ids = np.concatenate([sequence.ids for sequence in sequences])
        words = floats(self._words, ids)
        if self._head:
            for sequence, end in zip(sequences, starts + lengths, strict=True):
                words[end - sequence.second_length : end] += self._head.second_text
        run_lengths, first_texts, run_texts = np.unique(lengths, return_index=True, return_counts=True)
        run_starts = starts[first_texts]
        run_ends = run_starts + run_lengths * run_texts
        any_width = np.full_like(run_texts, -1)
        return {
            "words": words,
            "positions": np.arange(len(ids), dtype=np.int64) - np.repeat(starts, lengths),
            "run_starts": run_starts[:, None],
            "run_ends": run_ends[:, None],
            "run_shapes": np.column_stack([run_texts, run_lengths, any_width]).astype(np.int64),
        }

    def _pool(self, states: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """One row for each text, from the states of its tokens."""
        if self._head:
            return np.stack([_logit(self._head, state) for state in states[starts]])
        vectors = states[starts] if self._model.pooling == "cls" else np.add.reduceat(states, starts)
        vectors = vectors[:, : self._model.dimensions]
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def _build(self) -> bytes:
        from .bert import peaks_graph, states_graph

        weights = read_weights(self._model)
        if self._model.precision == "float32":
            return states_graph(weights)
        sequences = calibration_sequences(self._tokenizer, self._model.window)
        peaks = _open_session(peaks_graph(weights)).run(None, self._feed(sequences))
        return states_graph(weights, [np.asarray(peak) for peak in peaks])


def _starts(lengths: np.ndarray) -> np.ndarray:
    """The row at which each text starts."""
    return np.cumsum(lengths) - lengths


def _logit(head: PairHead, first_state: np.ndarray) -> np.ndarray:
    """One pair's score. Pairs go one at a time, since the last bits of a product depend on its number of rows."""
    pooled = np.tanh(first_state @ head.pooler.matrix + head.pooler.bias)
    return pooled @ head.classifier.matrix + head.classifier.bias


def _open_session(graph: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # With more threads than one, ONNX Runtime ignores the affinity mask.
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    # The graph is already fused as it should be. The optimiser would bring in the slower SkipLayerNormalization.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    # A memory plan is kept for each input shape, and nearly every batch has a new one.
    options.enable_mem_pattern = False
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
