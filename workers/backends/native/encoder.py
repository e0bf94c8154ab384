"""Tokens in, vectors out. Once the weights are packed, this loads neither NumPy nor any runtime."""

import itertools
import mmap
from array import array
from pathlib import Path

from ...models.built import built_once
from ...models.spec import Model
from ...models.tokenizer import calibration_sequences, sequencer
from ...models.weights import WORD_TABLE, map_tensors
from . import Shape, _bert, best_kernel  # pyright: ignore[reportMissingModuleSource]


class Encoder:
    def __init__(self, model: Model, cache_dir: Path, kernel: str | None = None) -> None:
        self._model = model
        self._kernel = kernel or best_kernel()
        self._shape = Shape.of(model)
        self._sequences = sequencer(model)
        self._words = map_tensors(Path(model.folder))[WORD_TABLE]
        self._scratch = mmap.mmap(-1, (_bert.sizes(self._shape) or (0, 1))[1], access=mmap.ACCESS_COPY)
        self._packed = built_once(cache_dir / "graphs" / f"{model.fingerprint}.packed", self._build)

    def encode(self, texts: list[str]) -> bytes:
        return self._run(self._packed, self._sequences(texts), bytearray())

    def _run(self, packed: bytes | memoryview, sequences: list[list[int]], peaks: bytearray) -> bytes:
        ids, lengths = array("i", itertools.chain.from_iterable(sequences)), array("i", map(len, sequences))
        dimensions = min(self._model.dimensions or self._shape.width, self._shape.width)
        pooling, words = (self._model.pooling == "cls", dimensions), (self._words.data, self._words.item_bytes)
        return _bert.encode(self._kernel, self._shape, packed, *words, *pooling, ids, lengths, self._scratch, peaks)

    def _build(self) -> bytes:
        """Calibrated by the kernel itself, so that every CPU packs the same weights."""
        from .packing import pack

        folder, peaks = Path(self._model.folder), bytearray(4 * self._shape.width * (2 * self._shape.layers + 1))
        self._run(pack(folder, self._shape, None), calibration_sequences(self._model), peaks)
        return pack(folder, self._shape, peaks)
