"""`POST /v1/embeddings` and `GET /v1/models`, as the OpenAI API has them."""

import base64
from functools import partial
from typing import Annotated, Any, Literal, NotRequired, TypedDict

import numpy as np
from pydantic import BaseModel, BeforeValidator, Field
from starlette.requests import Request
from starlette.responses import Response

from .. import limits
from ..api import AsyncSemantics
from ..embedding.embedder import Embedder
from ..embedding.embedding import Embedding
from ..items.corpus import Corpus
from ..text.wording import listed
from .bodies import Advice, checked_size, failures_as_refusals, invalid, json_response, read_body
from .paths import shown_name

# Up to these sizes, writing the response takes less time than handing it to a thread.
_FEW_TEXTS = 32
_FEW_BYTES = 32_000
_SPECIAL_TOKENS = 2
_ADVICE: Advice = {
    "input": f"Give a string, or a list of 1 to {limits.INLINE_TEXTS:,} strings, none of them empty. Token ids cannot "
    "be used, since they belong to another tokenizer; in LangChain, set check_embedding_ctx_length=False.",
    "encoding_format": "Give float or base64.",
    "dimensions": "Give a whole number, or leave it out.",
    None: 'Send JSON such as {"input": ["some text"], "model": "any"}.',
}


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


class _Body(BaseModel):
    """The request. Its `model` may be anything; the response names the one that ran."""

    input: Annotated[
        list[Annotated[str, Field(min_length=1)]],
        Field(min_length=1, max_length=limits.INLINE_TEXTS, fail_fast=True),
        BeforeValidator(_as_list),
    ]
    encoding_format: Literal["float", "base64"] | None = None
    dimensions: int | None = None


class _Vector(TypedDict):
    object: Literal["embedding"]
    index: int
    embedding: list[float] | str


class _Vectors(TypedDict):
    object: Literal["list"]
    data: list[_Vector]
    model: str
    usage: dict[str, int]
    note: NotRequired[str]


async def embeddings(semantics: AsyncSemantics, request: Request) -> Response:
    body = read_body(_Body, await request.body(), _ADVICE)
    size = checked_size("input", body.input)
    with failures_as_refusals("input"):
        async with semantics.call() as call:
            embedder = await call.models.default(call)
            embedding = await embedder.prepare(call, Corpus.inline(body.input), "", "input")
            await embedder.fill(call, [embedding.missing()])
            write = partial(_response, embedder, embedding, body)
            if len(body.input) <= _FEW_TEXTS and size <= _FEW_BYTES:
                return call.on_loop(write)
            return await call.in_thread(write, items=len(body.input))


async def models(semantics: AsyncSemantics, request: Request) -> Response:
    status = await semantics.status()
    model = {"id": shown_name(status["model"]), "object": "model", "created": 0, "owned_by": "local"}
    return json_response({"object": "list", "data": [model]})


def _response(embedder: Embedder, embedding: Embedding, body: _Body) -> Response:
    vectors = embedding.means().vectors.astype("<f4", copy=False)
    width = vectors.shape[1]
    if body.dimensions not in (None, width):
        message = f"This model's vectors have {width} dimensions, and cannot be shortened. Leave `dimensions` out."
        raise invalid("dimensions", message)

    data = [
        _Vector(object="embedding", index=index, embedding=_written(vector, body.encoding_format))
        for index, vector in enumerate(vectors)
    ]
    tokens = sum(embedder.tokens.count(text) + _SPECIAL_TOKENS for text in body.input)
    usage = {"prompt_tokens": tokens, "total_tokens": tokens}
    answer = _Vectors(object="list", data=data, model=shown_name(embedder.model.name), usage=usage)
    if embedding.spans:
        answer["note"] = (
            f"The input at index {listed(list(embedding.spans), 20)} exceeded the model's window of "
            f"{embedder.model.window} tokens. Nothing was cut: such a vector is the mean of its text's parts."
        )
    return json_response(answer)


def _written(vector: np.ndarray, encoding_format: str | None) -> list[float] | str:
    if encoding_format == "base64":
        return base64.b64encode(vector.tobytes()).decode()
    return vector.tolist()
