"""`POST /v1/rerank`, as Cohere's and Jina's clients expect it."""

from typing import Annotated, Any, Literal, NotRequired, TypedDict

import numpy as np
from pydantic import BaseModel, BeforeValidator, Field
from starlette.requests import Request
from starlette.responses import Response

from ...workers.models.catalogue import RERANKER
from .. import limits
from ..api import AsyncSemantics
from ..embedding.reranker import relevances
from .bodies import Advice, checked_size, failures_as_refusals, json_response, read_body

_ADVICE: Advice = {
    "query": f"Give a string that is not blank, of up to {limits.QUERY_CHARS:,} characters.",
    "documents": f'Give a list of 1 to {limits.INLINE_TEXTS:,} strings, or of objects such as {{"text": "…"}}.',
    "top_n": "Give a whole number from 1 up, or leave it out.",
    "return_documents": "Give true or false.",
    "rank_fields": "Only `text` is read. Join the fields into one text, and leave this out.",
    None: 'Send JSON such as {"query": "a question", "documents": ["one text", "another"]}.',
}


def _text_of(document: Any) -> Any:
    return document.get("text") if isinstance(document, dict) else document


class _Body(BaseModel):
    """The request. Its `model` may be anything; the response names the one that ran."""

    query: Annotated[str, Field(pattern=r"\S", max_length=limits.QUERY_CHARS)]
    documents: Annotated[
        list[Annotated[str, BeforeValidator(_text_of)]],
        Field(min_length=1, max_length=limits.INLINE_TEXTS, fail_fast=True),
    ]
    top_n: Annotated[int, Field(ge=1, strict=True)] | None = None
    return_documents: bool | None = None
    rank_fields: list[Literal["text"]] | None = None


class _Ranked(TypedDict):
    index: int
    relevance_score: float
    document: NotRequired[dict[str, str]]


async def rerank(semantics: AsyncSemantics, request: Request) -> Response:
    body = read_body(_Body, await request.body(), _ADVICE)
    checked_size("documents", body.documents)
    with failures_as_refusals(None):
        async with semantics.call() as call:
            scores = await relevances(call, call.models, body.query, body.documents)

    best_first = np.argsort(-scores, kind="stable")
    results: list[_Ranked] = []
    for index in best_first[: body.top_n].tolist():
        result = _Ranked(index=index, relevance_score=float(scores[index]))
        if body.return_documents:
            result["document"] = {"text": body.documents[index]}
        results.append(result)
    return json_response({"model": RERANKER.name, "results": results})
