from typing_extensions import Buffer

Shape = tuple[int, int, int, int, int, float]

def kernels() -> list[str]: ...
def sizes(shape: Shape, /) -> tuple[int, int] | None: ...
def encode(
    kernel: str,
    shape: Shape,
    packed: Buffer,
    words: Buffer,
    word_bytes: int,
    first_only: bool,
    dimensions: int,
    ids: Buffer,
    lengths: Buffer,
    scratch: Buffer,
    peaks: Buffer,
    /,
) -> bytes: ...
