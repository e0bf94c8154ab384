import io

import pytest

from mcp_local_semantics.workers import frames

FRAME = frames.pack({"text": "猫"}, b"body")


def test_a_frame_that_is_cut_short_is_the_end_of_the_pipe():
    for length in range(len(FRAME)):
        pipe = io.BytesIO(FRAME + FRAME[:length])
        assert list(frames.read_all(pipe)) == [({"text": "猫"}, b"body")]


@pytest.mark.parametrize(
    ("head", "cause"),
    [(b"[]", "not an object"), (b"[" * 100_000, "too deeply"), (b" " * 200_000, "too large")],
    ids=len,
)
async def test_what_is_no_frame_is_refused(head, cause):
    pipe = io.BytesIO(len(head).to_bytes(8, "little") + head)

    async def read_exactly(size):
        return pipe.read(size)

    with pytest.raises(ValueError, match=cause):
        await frames.receive(read_exactly, max_part=150_000)
