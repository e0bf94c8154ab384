"""`POST /v1/embeddings`, as the OpenAI API has it."""

import base64
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, ValidationError
from starlette.requests import Request
from starlette.responses import Response

from ...errors import InputError, SemanticsError
from .. import limits
from ..api import AsyncSemantics
from ..corpora.corpus import Corpus
from ..embedding.embedder import Embedder
from ..embedding.embedding import Embedding
from ..wording import listed
from .paths import shown_name, without_paths
from .responses import json_response, refusal

_ON_THE_LOOP = 32
_ADVICE = {
    "input": f"Give a string, or a list of 1 to {limits.INLINE_TEXTS:,} strings, none of them empty. Token ids cannot "
    "be used, since they belong to another tokenizer; in LangChain, set check_embedding_ctx_length=False.",
    "encoding_format": "Give float or base64.",
    "dimensions": "Give a whole number, or leave it out.",
    None: 'Send JSON such as {"input": ["some text"], "model": "any"}.',
}


class _Asked(BaseModel):
    """`model` may be anything. The answer names the one that ran."""

    input: Annotated[
        list[Annotated[str, Field(min_length=1)]],
        Field(min_length=1, max_length=limits.INLINE_TEXTS, fail_fast=True),
        BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
    ]
    encoding_format: Literal["float", "base64"] | None = None
    dimensions: int | None = None


async def embeddings(semantics: AsyncSemantics, request: Request) -> Response:
    try:
        asked = _Asked.model_validate_json(await request.body())
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        param = str(first["loc"][0]) if first["loc"] else None
        place = f"{param or 'The body'}{''.join(f'[{part}]' for part in first['loc'][1:])}"
        return refusal(400, "invalid_value", f"{place}: {first['msg']}. {_ADVICE[param]}", param)
    size = sum(len(text.encode()) for text in asked.input)
    if size > limits.INLINE_BYTES:
        message = f"`input` is over the limit of {limits.INLINE_BYTES >> 20} MB. Send less at a time."
        return refusal(400, "invalid_value", message, "input")
    try:
        async with semantics.call() as call:
            embedder = await call.models.default(call)
            embedding = await embedder.prepare(call, Corpus.inline(asked.input), "", "input")
            await embedder.fill(call, [embedding.missing()])
            write = partial(_answer, embedder, embedding, asked)
            if len(asked.input) <= _ON_THE_LOOP and size <= 1000 * _ON_THE_LOOP:
                return call.on_loop(write)
            return await call.in_thread(write, items=len(asked.input))
    except InputError as error:
        return refusal(400, "invalid_value", str(error), "input")
    except SemanticsError as error:
        return refusal(503, "encoder_unavailable", without_paths(str(error)))


async def models(semantics: AsyncSemantics, request: Request) -> Response:
    name = shown_name((await semantics.status())["model"])
    return json_response(
        {"object": "list", "data": [{"id": name, "object": "model", "created": 0, "owned_by": "local"}]}
    )


def _answer(embedder: Embedder, embedding: Embedding, asked: _Asked) -> Response:
    vectors = embedding.means()[1].astype("<f4", copy=False)
    if asked.dimensions not in (None, width := vectors.shape[1]):
        message = f"This model's vectors have {width} dimensions, and cannot be shortened. Leave `dimensions` out."
        return refusal(400, "invalid_value", message, "dimensions")
    form = (lambda row: base64.b64encode(row.tobytes()).decode()) if asked.encoding_format == "base64" else _floats
    # Each text has two special tokens.
    tokens = sum(map(embedder.tokens.count, asked.input)) + 2 * len(asked.input)
    answer: dict[str, Any] = {
        "object": "list",
        "data": [{"object": "embedding", "index": n, "embedding": form(row)} for n, row in enumerate(vectors)],
        "model": shown_name(embedder.model.name),
        "usage": {"prompt_tokens": tokens, "total_tokens": tokens},
    }
    if embedding.spans:
        answer["note"] = (
            f"The input at index {listed(list(embedding.spans), 20)} exceeded the model's window of "
            f"{embedder.model.window} tokens. Nothing was cut: such a vector is the mean of its text's parts."
        )
    return json_response(answer)


def _floats(row: Any) -> list[float]:
    return row.tolist()
