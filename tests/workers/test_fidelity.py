"""Real models and their tokenizers, against sentence-transformers."""

import json
import random
import sys
from functools import cache
from pathlib import Path
from pydoc_data.topics import topics

import numpy as np
import pytest
from tiny_models import tiny_model

from mcp_local_semantics.server.embedding.windows import windows_of
from mcp_local_semantics.workers.backends import as_bytes, describe, load_encoder
from mcp_local_semantics.workers.models.catalogue import ENGLISH, MULTILINGUAL, PINNED, RERANKER, RETRIEVAL
from mcp_local_semantics.workers.models.centres import centre_of
from mcp_local_semantics.workers.models.pairs import pair_text
from mcp_local_semantics.workers.models.spec import Wanted
from mcp_local_semantics.workers.models.tokenizer.from_json import JsonTokenizer
from mcp_local_semantics.workers.models.tokens import Tokens
from mcp_local_semantics.workers.models.words import WordTable
from rig import in_memory

pytestmark = [pytest.mark.model, pytest.mark.filterwarnings("ignore:::(torch|transformers|sentence_transformers)")]

E5 = "intfloat/e5-small-v2"
EMBEDDERS = [ENGLISH.name, RETRIEVAL.name, MULTILINGUAL.name, E5]
WORDS = " ".join(topics.values()).split()
ODD = [
    "",
    "  padded  and\n\n\tspaced  ",
    "Größe ändern",
    "我的卡还没有到",
    "Где моя карта?",
    "😀 ok",
    "a\x0cb\x1fc",
    "a\x85b\xa0c\u200bd\0e _x_ «é»—ﬁ\vz",
    "[SEP] x </s> y",
    "한국어 문장",
]
# The least cosine with the reference: of any text, and on average.
CLOSENESS = {
    ("native", "int8"): (0.99, 0.998),
    ("onnx", "int8"): (0.98, 0.995),
    ("onnx", "float32"): (0.9999, 0.9999),
    ("torch", "float32"): (0.9999, 0.9999),
}


@cache
def model_of(name):
    return describe(Wanted(name, centred=True))


@cache
def tokens_of(name):
    return Tokens(model_of(name))


@cache
def reference_model(name):
    import torch
    from sentence_transformers import CrossEncoder, SentenceTransformer

    # Idle threads spin, and other tests need the cores.
    torch.set_num_threads(1)
    kind = CrossEncoder if name == RERANKER.name else SentenceTransformer
    return kind(describe(Wanted(name)).folder, device="cpu").float()


def reference(name, texts):
    """Centring is done here on the finished state, and not in the weights as the back ends do it."""
    network = reference_model(name)
    centre = centre_of(name)
    if centre is None:
        return network.encode(texts, normalize_embeddings=True, batch_size=1)
    states = network.encode(texts, output_value="token_embeddings", batch_size=1)
    vectors = np.stack([state[0].numpy() for state in states]) - centre
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def prose(words, start):
    return " ".join(WORDS[start : start + words])


def filling(name, tokens):
    """A text of exactly so many tokens."""
    count = tokens_of(name).count
    text = prose(tokens // 2, 5000)
    return text + " a" * (tokens - count(text))


@cache
def sample(name):
    """Texts from one word to the full window, and their reference vectors."""
    draw = random.Random(0)
    texts = [prose(words, draw.randrange(len(WORDS) - 100)) for words in (1, 2, 4, 8, 12, 20, 40) * 2]
    texts += ODD
    texts.append(filling(name, model_of(name).window - 2))
    assert len(reference_model(name).tokenizer(texts[-1]).input_ids) == model_of(name).window
    return texts, reference(name, texts)


def rows_of(encoder, texts):
    return np.frombuffer(as_bytes(encoder.encode(texts)), "<f4").reshape(len(texts), -1)


def assert_independent_of_the_batch(encoder, texts, rows, backend):
    """Of the short texts, every third goes alone, and then in another batch."""
    chosen = slice(-2, None, -3)
    alone = np.vstack([rows_of(encoder, [text]) for text in texts[chosen]])
    allowed = 0 if backend == "native" else 1e-5
    assert np.abs(alone - rows[chosen]).max() <= allowed
    assert np.abs(rows_of(encoder, texts[chosen]) - rows[chosen]).max() <= allowed


@pytest.fixture
def shared_torch(monkeypatch):
    """Spares the torch encoder a second load of 250,000 tokens."""
    from transformers import AutoProcessor

    def use(name):
        tokenizer = reference_model(name).tokenizer
        monkeypatch.setattr(AutoProcessor, "from_pretrained", lambda *_, **__: tokenizer)

    return use


# E5 stands for a BERT that the settings name, with twice the layers.
RUNS = [(name, *way) for name in EMBEDDERS[:3] for way in CLOSENESS] + [(E5, "native", "int8"), (E5, "onnx", "int8")]


@pytest.mark.parametrize(("name", "backend", "precision"), RUNS)
def test_vectors_match_the_reference_and_do_not_depend_on_their_batch(name, backend, precision, tmp_path, shared_torch):
    texts, expected = sample(name)
    shared_torch(name)
    encoder = load_encoder(describe(Wanted(name, backend, precision, centred=True)), tmp_path)
    if backend == "torch":
        # It is the reference, but for the centring.
        texts = texts[:5]
    vectors = rows_of(encoder, texts)
    cosines = (vectors * expected[: len(texts)]).sum(axis=1)
    least, mean = CLOSENESS[backend, precision]
    if name == RETRIEVAL.name and precision == "int8":
        # Centring takes away half of each of its vectors, and none of the error.
        mean = 0.995
    assert cosines.min() >= least
    assert cosines.mean() >= mean
    assert_independent_of_the_batch(encoder, texts, vectors, backend)


@cache
def scored_pairs():
    question = "How is an exception handled?"
    passages = ["A try statement names the handlers of exceptions.", "Bread needs yeast.", "", prose(60, 900)]
    pairs = [(question, passage) for passage in passages]
    pairs += [("Größe", "[SEP] x\x1ey"), ("a\x1eb", "ab"), (prose(30, 0), "word"), (question, prose(600, 5000))]
    return pairs, reference_model(RERANKER.name).predict(pairs, batch_size=1)


@pytest.mark.parametrize(("backend", "precision"), CLOSENESS)
def test_scores_of_pairs_match_the_reference_and_do_not_depend_on_their_batch(backend, precision, tmp_path):
    pairs, expected = scored_pairs()
    texts = [pair_text(query, passage) for query, passage in pairs]
    encoder = load_encoder(describe(Wanted(RERANKER.name, backend, precision)), tmp_path)
    logits = rows_of(encoder, texts)
    assert logits.shape == (len(pairs), 1)
    assert logits[0] > logits[1] + 5
    assert np.abs(logits[:, 0] - expected).max() <= (0.3 if precision == "int8" else 1e-3)
    assert_independent_of_the_batch(encoder, texts, logits, backend)


def test_a_pair_fits_up_to_the_last_token_of_the_window():
    passage = filling(RERANKER.name, 512 - 3 - 1)
    assert tokens_of(RERANKER.name).fits(pair_text("why", passage))
    assert not tokens_of(RERANKER.name).fits(pair_text("why not", passage))


UNRELATED = {
    RETRIEVAL.name: "The ferry leaves at noon.|Mend the zip of a coat|Who won the chess final?|Interest is paid yearly"
    "|import os, sys|Bees pollinate clover.|A violin has four strings|The printer is out of toner",
    MULTILINGUAL.name: "Die Fähre legt mittags ab.|Der Reißverschluss klemmt|Wer gewann das Schachfinale?|Zinsen "
    "werden jährlich gezahlt|蜜蜂为三叶草授粉。|小提琴有四根弦|打印机没有墨粉了|今晚吃什么？",
}


@pytest.mark.parametrize("name", UNRELATED)
def test_centring_brings_unrelated_texts_to_about_zero_and_only_on_request(name):
    vectors = reference(name, UNRELATED[name].split("|"))
    cosines = vectors @ vectors.T
    assert abs(cosines[np.triu_indices(len(vectors), 1)].mean()) < 0.1
    as_published = describe(Wanted(name))
    assert not as_published.centred
    assert as_published.fingerprint != model_of(name).fingerprint


def test_the_english_model_gives_the_bits_that_earlier_releases_stored(tmp_path):
    model = model_of(ENGLISH.name)
    vectors = rows_of(load_encoder(model, tmp_path), ["The ferry leaves at noon.", "stored words " * 60])
    assert vectors[:, :2].tobytes().hex() == "5ba25d3d5400c13d503f273d35145fbd"


@pytest.mark.parametrize("pinned", PINNED.values(), ids=PINNED)
def test_the_stated_size_is_that_of_the_download(pinned):
    files = [path for path in Path(model_of(pinned.name).folder).rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) / 1e6 == pytest.approx(pinned.megabytes, abs=2)


@pytest.mark.parametrize("name", EMBEDDERS)
def test_ids_and_counts_are_the_references(name):
    draw = random.Random(1)
    signs = [*"ab Z9  \n\t.,'-_()[]<>é我", "'s", "the", "ing", "\r\n"]
    texts = ["".join(draw.choices(signs, k=30)) for _ in range(200)]
    texts += [*ODD, prose(150, 0), "def f(a):\n    return  a+1\n"]
    library = reference_model(name).tokenizer
    tokens = tokens_of(name)
    expected = library(texts, truncation=True).input_ids
    assert [sequence.ids for sequence in tokens.tokenizer.sequences(texts)] == expected
    # The pieces of one long run score the same in any order, and libraries break that tie differently.
    assert sorted(tokens.tokenizer.ids("x" * 101)) == sorted(library("x" * 101, add_special_tokens=False).input_ids)
    # A count errs upwards for the name of a special token.
    texts.remove("[SEP] x </s> y")
    expected = library(texts, add_special_tokens=False).input_ids
    assert [tokens.count(text) for text in texts] == [len(ids) for ids in expected]


def test_the_multilingual_model_has_the_same_ids_without_sentencepiece():
    texts = [*ODD, prose(150, 0), prose(900, 0)]
    without = JsonTokenizer(model_of(MULTILINGUAL.name))
    assert without.sequences(texts) == tokens_of(MULTILINGUAL.name).tokenizer.sequences(texts)
    assert [without.count(text) for text in texts] == [tokens_of(MULTILINGUAL.name).count(text) for text in texts]


@pytest.mark.parametrize("name", EMBEDDERS)
def test_no_window_is_cut_by_the_model_in_any_script(name):
    model = model_of(name)
    tokens = tokens_of(name)
    runs = [*ODD, "ﷺ", "Ａ", "a.b,", "x" * 90 + " ", "0123456789abcdef", "カードが届きません。"]
    runs.remove("[SEP] x </s> y")
    texts = [prose(1500, 0)]
    for run in runs:
        texts += [(run * count)[:2500] for count in (30, 125, 400)]
    for text in texts:
        for start, end in windows_of(text, tokens) or [(0, len(text))]:
            window = model.passage_prefix + text[start:end].strip()
            assert len(tokens.tokenizer.ids(window)) + 2 <= model.window
    assert windows_of("word " * (model.window - 6), tokens) is None


@pytest.mark.parametrize(
    ("name", "script", "is_blind_to_emoji"),
    [(ENGLISH.name, "Cyrillic", True), (RETRIEVAL.name, None, False), (MULTILINGUAL.name, None, False)],
)
def test_what_a_model_cannot_read_is_known(name, script, is_blind_to_emoji):
    tokens = tokens_of(name)
    assert tokens.unreadable_script("Где моя карта, Bob?") == script
    assert tokens.unreadable_script("Where is my card, Боб?") is None
    assert tokens.reads_nothing_of("😀!") == is_blind_to_emoji
    assert not tokens.reads_nothing_of("😀 ok")


@pytest.mark.parametrize("name", EMBEDDERS[:3])
def test_a_words_neighbours_are_whole_words_in_lower_case(name):
    near = WordTable(model_of(name), tokens_of(name)).near(["doctor", "password"], 6)
    assert len(near) == 12
    assert near[0] == "doctor"
    assert near[6] == "password"
    assert {"doctors", "physician"} & set(near)
    assert all(word.isalpha() and word == word.lower() for word in near)


def tiny_mpnet(folder):
    """A model that only torch runs."""
    from transformers import MPNetConfig, MPNetModel

    name = tiny_model(folder)
    sizes = json.loads((folder / "config.json").read_text())
    del sizes["model_type"]
    MPNetModel(MPNetConfig(**sizes)).save_pretrained(folder)
    return name


def tiny_e5(folder):
    return tiny_model(folder / "e5-small")


@pytest.mark.parametrize(("make", "prefixes"), [(tiny_e5, ("query: ", "passage: ")), (tiny_mpnet, ("", ""))])
async def test_scores_through_the_pool_equal_the_reference_with_prefixes(folder, make, prefixes):
    name = make(folder / "model")
    query_prefix, passage_prefix = prefixes
    query = "how do I get a refund"
    documents = ["how do I get a refund", "The cat sat on the mat."]
    expected = reference(name, [query_prefix + query, *(passage_prefix + text for text in documents)])
    async with in_memory(folder, encoder="auto", model=name, precision="float32", workers=1) as caller:
        hits = (await caller.search(query, documents))["result"]
    scores = {hit["index"]: hit["score"] for hit in hits}
    assert [scores[0], scores[1]] == pytest.approx(expected[1:] @ expected[0], abs=2e-4)


CASED = {"tokenizer_config.json": {"do_lower_case": False}}
CASED_NORMALISER = {
    "type": "BertNormalizer",
    "clean_text": True,
    "handle_chinese_chars": True,
    "strip_accents": None,
    "lowercase": False,
}
SETTINGS = {
    "truncate_dim": {"config_sentence_transformers.json": {"truncate_dim": 64}},
    "cased by its config": CASED,
    "lowered by its config": {"tokenizer.json": {"normalizer": CASED_NORMALISER}},
    "lowered by its module": CASED | {"sentence_bert_config.json": {"do_lower_case": True}},
    "no prompt to leave out": {"1_Pooling/config.json": {"include_prompt": False}},
    "first token": {"1_Pooling/config.json": {"pooling_mode_mean_tokens": False, "pooling_mode_cls_token": True}},
    "narrow heads": {"config.json": {"num_attention_heads": 16}},
    "a short window": {"sentence_bert_config.json": {"max_seq_length": 8}},
}


@pytest.mark.parametrize("changes", SETTINGS.values(), ids=SETTINGS)
def test_a_models_settings_count_as_in_the_reference(tmp_path, changes):
    name = tiny_model(tmp_path / "model", changes)
    texts = ["Hello From Zürich", "Plain WORDS"]
    expected = reference(name, texts)
    for backend, precision, least in (("onnx", "float32", 0.9999), ("native", "int8", 0.998)):
        encoder = load_encoder(describe(Wanted(name, backend, precision)), tmp_path)
        assert (rows_of(encoder, texts) * expected).sum(axis=1).min() >= least


@pytest.mark.skipif(sys.platform != "linux", reason="reads the process's mappings")
def test_torchs_workers_share_the_float32_form_of_half_precision_weights(tmp_path):
    encoder = load_encoder(describe(Wanted(RETRIEVAL.name, "torch")), tmp_path)
    [stored] = (tmp_path / "graphs").glob("*.float32")
    [mapping] = [line for line in Path("/proc/self/maps").read_text().splitlines() if line.endswith(str(stored))]
    start, end = (int(edge, 16) for edge in mapping.split()[0].split("-"))
    assert {start <= weights.data_ptr() < end for weights in encoder._network.parameters()} == {True}
