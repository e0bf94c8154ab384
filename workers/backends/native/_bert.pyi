from typing_extensions import Buffer

Shape = tuple[int, int, int, int, int, float]

FLOAT32: int
FLOAT16: int
BFLOAT16: int

MEAN: int
FIRST_TOKEN: int
PAIR_SCORE: int

def kernels() -> list[str]: ...
def sizes(shape: Shape, /) -> tuple[int, int] | None: ...
def encode(
    kernel: str,
    shape: Shape,
    packed: Buffer,
    words: Buffer,
    word_format: int,
    pooling: int,
    dimensions: int,
    ids: Buffer,
    lengths: Buffer,
    scratch: Buffer,
    peaks: Buffer,
    second_lengths: Buffer = ...,
    /,
) -> bytes: ...
