"""`POST /v1/rerank` on a real server with the real reranker, through Cohere's own clients."""

import cohere
import httpx2
import pytest

from mcp_local_semantics.server import limits
from rig import PATIENCE, http_server

pytestmark = [pytest.mark.model, pytest.mark.xdist_group("rerank_route")]

TOKEN = "a-secret-for-tests"
QUERY = "How long do I have to return a parcel?"
DOCUMENTS = [
    "Our office is closed on public holidays.",
    "Parcels leave the warehouse within two days.",
    "You may return any parcel within 30 days of its delivery.",
    "Our office is closed on public holidays.",
]


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    with (
        http_server(tmp_path_factory.mktemp("rerank"), token=TOKEN, encoder="auto", workers=1) as server,
        httpx2.Client(base_url=server.url, timeout=PATIENCE, trust_env=False) as web,
    ):
        web.headers["Authorization"] = f"Bearer {TOKEN}"
        yield web


def client_of(kind, web, token=TOKEN):
    return kind(api_key=token, base_url=str(web.base_url), timeout=PATIENCE)


@pytest.mark.parametrize("kind", [cohere.Client, cohere.ClientV2])
def test_the_best_document_comes_first(web, kind):
    with client_of(kind, web) as client:
        results = client.rerank(model="any", query=QUERY, documents=DOCUMENTS).results
        assert [result.index for result in results] == [2, 1, 0, 3]
        assert 1 >= results[0].relevance_score > 0.9
        assert 0 <= results[-1].relevance_score < 0.1
        assert client.rerank(model="any", query=QUERY, documents=DOCUMENTS, top_n=2).results == results[:2]
        # A score does not depend on the other documents.
        [alone] = client.rerank(model="any", query=QUERY, documents=[DOCUMENTS[1]], top_n=5).results
        assert alone.relevance_score == results[1].relevance_score
    with client_of(kind, web, "wrong") as client, pytest.raises(cohere.UnauthorizedError):
        client.rerank(model="any", query=QUERY, documents=DOCUMENTS)


def test_documents_may_be_objects_or_long_and_come_back_on_request(web):
    filler = DOCUMENTS[0] * 90
    texts = [filler, "", filler + "\n\n" + DOCUMENTS[2]]
    documents = [{"text": text} for text in texts]
    with client_of(cohere.Client, web) as client:
        results = client.rerank(query=QUERY, documents=documents, return_documents=True).results
    assert [result.document.text for result in results] == [texts[result.index] for result in results]
    scores = {result.index: result.relevance_score for result in results}
    # The answer lies past the model's window. If texts were cut, the two would score alike.
    assert scores[2] > scores[0]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"query": " "}, "not blank"),
        ({"query": "word " * 300}, "limit of 256 tokens"),
        ({"documents": []}, "documents"),
        ({"documents": ["a"] * (limits.INLINE_TEXTS + 1)}, "documents"),
        ({"documents": ["a" * (limits.INLINE_BYTES + 1)]}, "limit of 8 MB"),
        ({"documents": ["a", {"title": "no text"}]}, "documents[1]"),
        ({"top_n": 0}, "top_n"),
        ({"rank_fields": ["title"]}, "Join the fields"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(web, change, cause):
    response = web.post("/v1/rerank", json={"query": QUERY, "documents": DOCUMENTS} | change)
    assert response.status_code == 400
    assert cause in response.json()["error"]["message"]
