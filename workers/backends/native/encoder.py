"""Tokens in, vectors out. Once the weights are packed, this loads neither NumPy nor any runtime."""

import mmap
from array import array
from functools import cache
from pathlib import Path

from ...models.architecture import shape_of
from ...models.built import built_once
from ...models.spec import Model
from ...models.tensors import WORD_TABLE, map_tensors
from ...models.tokenizer import TokenSequence, calibration_sequences, load_tokenizer
from . import _bert, best_kernel  # pyright: ignore[reportMissingModuleSource]

_WORD_FORMATS = {"F32": _bert.FLOAT32, "F16": _bert.FLOAT16, "BF16": _bert.BFLOAT16}
_POOLINGS = {"mean": _bert.MEAN, "cls": _bert.FIRST_TOKEN}
_FLOAT_BYTES = 4


class Encoder:
    def __init__(self, model: Model, cache_dir: Path, kernel: str | None = None) -> None:
        self._model = model
        self._kernel = kernel or best_kernel()
        self._shape = shape_of(model)
        self._tokenizer = load_tokenizer(model)
        self._words = map_tensors(Path(model.folder))[WORD_TABLE]
        if model.scores_pairs:
            self._pooling = _bert.PAIR_SCORE
            self._dimensions = 1
        else:
            self._pooling = _POOLINGS[model.pooling]
            self._dimensions = min(model.dimensions or self._shape.width, self._shape.width)
        _, scratch_bytes = _bert.sizes(self._shape) or (0, 1)
        self._scratch = _scratch(scratch_bytes)
        self._packed = built_once(cache_dir / "graphs" / f"{model.fingerprint}.packed", self._build)

    def encode(self, texts: list[str]) -> bytes:
        sequences = self._tokenizer.sequences(texts)
        return self._run(self._packed, sequences, peaks=bytearray())

    def _run(self, packed: bytes | memoryview, sequences: list[TokenSequence], peaks: bytearray) -> bytes:
        ids = array("i")
        lengths = array("i")
        second_lengths = array("i")
        for sequence in sequences:
            ids.fromlist(sequence.ids)
            lengths.append(len(sequence.ids))
            second_lengths.append(sequence.second_length)
        return _bert.encode(
            self._kernel,
            self._shape,
            packed,
            self._words.data,
            _WORD_FORMATS[self._words.format],
            self._pooling,
            self._dimensions,
            ids,
            lengths,
            self._scratch,
            peaks,
            second_lengths,
        )

    def _build(self) -> bytes:
        """The packed weights. The kernel itself calibrates them, so that every CPU packs the same."""
        from ...models.weights import read_weights
        from .packing import pack

        weights = read_weights(self._model)
        norms = 2 * self._shape.layers + 1
        peaks = bytearray(_FLOAT_BYTES * self._shape.width * norms)
        sequences = calibration_sequences(self._tokenizer, self._model.window)
        self._run(pack(weights, None), sequences, peaks)
        return pack(weights, peaks)


@cache
def _scratch(size: int) -> mmap.mmap:
    """Working memory, which models of one shape share. The kernel holds the GIL, so two never run at once."""
    return mmap.mmap(-1, size, access=mmap.ACCESS_COPY)
