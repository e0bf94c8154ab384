"""The real models, against sentence-transformers."""

import importlib.util
import json
import random
import shutil
import sys
from dataclasses import replace
from functools import cache
from pydoc_data.topics import topics

import numpy as np
import psutil
import pytest

from mcp_local_semantics.errors import ModelError
from mcp_local_semantics.server.embedding.windows import windows_of
from mcp_local_semantics.workers.backends import describe, load_encoder, native
from mcp_local_semantics.workers.models.spec import DEFAULT_MODEL, MULTILINGUAL_MODEL, Wanted
from mcp_local_semantics.workers.models.tokenizer import load_tokenizer
from mcp_local_semantics.workers.models.tokens import Tokens
from rig import over_stdio

pytestmark = [pytest.mark.model, pytest.mark.filterwarnings("ignore:::(torch|transformers|sentence_transformers)")]

E5, MPNET = "intfloat/e5-small-v2", "sentence-transformers/all-mpnet-base-v2"
MODELS = [DEFAULT_MODEL, "sentence-transformers/all-MiniLM-L12-v2", E5, MULTILINGUAL_MODEL]
WORDS = " ".join(topics.values()).split()
ODD = [
    "",
    "  padded  ",
    "Größe ändern",
    "我的卡还没有到",
    "Где моя карта?",
    "😀 ok",
    "a\x0cb\x1fc",
    "[SEP] x",
    "한국어 문장",
]


def reference(name, texts):
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(describe(Wanted(name, "auto", "auto")).folder, device="cpu")
    return model.encode(texts, normalize_embeddings=True, batch_size=4)


@cache
def sample(name):
    """Texts from one word to the full window, and their reference vectors."""
    model, draw = describe(Wanted(name, "onnx", "auto")), random.Random(0)
    starts = {length: draw.sample(range(len(WORDS) - 600), 5) for length in (1, 2, 4, 8, 12, 20, 40)}
    texts = [" ".join(WORDS[start : start + length]) for length in starts for start in starts[length]] + ODD
    tokenizer, long = load_tokenizer(model), model.passage_prefix + " ".join(WORDS[5000:5600])
    texts += [long[: tokenizer.encode(long).offsets[count - 2][1]] for count in (model.window // 2, model.window)]
    assert len(tokenizer.encode(texts[-1])) == model.window
    return texts, reference(name, texts)


@pytest.mark.parametrize("precision", ["float32", "int8"])
@pytest.mark.parametrize("name", MODELS)
def test_vectors_match_the_reference_and_do_not_depend_on_their_batch(name, precision, tmp_path):
    texts, expected = sample(name)
    encoder = load_encoder(describe(Wanted(name, "onnx", precision)), tmp_path)
    vectors = encoder.encode(texts)
    cosines = (vectors * expected).sum(axis=1)
    assert cosines.min() >= (0.9999 if precision == "float32" else 0.98)
    assert cosines.mean() >= 0.995
    assert np.abs(np.vstack([encoder.encode([text]) for text in texts]) - vectors).max() <= 1e-5
    assert np.abs(encoder.encode(texts[::-3]) - vectors[::-3]).max() <= 1e-5


@pytest.mark.parametrize("name", MODELS)
def test_native_vectors_match_the_reference_and_have_the_same_bits_in_any_batch(name, tmp_path):
    texts, expected = sample(name)
    encoder = load_encoder(describe(Wanted(name, "native")), tmp_path)
    vectors = np.frombuffer(encoder.encode(texts), "<f4").reshape(len(texts), -1)
    cosines = (vectors * expected).sum(axis=1)
    assert (cosines.min() >= 0.99, cosines.mean() >= 0.998) == (True, True)
    assert b"".join(encoder.encode([text]) for text in texts[::-3]) == vectors[::-3].tobytes()


async def test_a_native_worker_maps_checked_weights_and_loads_no_runtime(folder):
    model = describe(Wanted(DEFAULT_MODEL))
    before = load_encoder(model, folder / "cache").encode(["text"])
    [weights] = (folder / "cache" / "graphs").iterdir()
    sound = weights.read_bytes()
    weights.write_bytes(sound[:5_000_000] + bytes(1000) + sound[5_001_000:])
    assert (load_encoder(model, folder / "cache").encode(["text"]), weights.read_bytes()) == (before, sound)
    async with over_stdio(folder, encoder="auto", share=1, workers=1) as caller:
        # Before any call.
        await caller.until(lambda status: status["workers"])
        await caller.search("a", ["b"])
        status = await caller.status()
        assert (status["encoder"], status["kernel"]) == ("native", native.best_kernel())
        if sys.platform == "linux":
            mapped = " ".join(own.path for own in psutil.Process(status["workers"][0]["pid"]).memory_maps())
            assert [name for name in (weights.name, "onnx", "numpy") if name in mapped] == [weights.name]


@pytest.mark.parametrize("name", [DEFAULT_MODEL, E5, MULTILINGUAL_MODEL])
def test_no_window_is_cut_by_the_model_in_any_script(name):
    model = describe(Wanted(name, "onnx", "auto"))
    tokenizer, tokens = load_tokenizer(model), Tokens(model)
    runs = [*ODD, "ﷺ", "a.b,", "x" * 90 + " ", "0123456789abcdef", "カードが届きません。"]
    for text in [" ".join(WORDS[:3000]), *(run * count for run in runs for count in (30, 125, 700))]:
        for start, end in windows_of(text, tokens) or [(0, len(text))]:
            assert len(tokenizer.encode(model.passage_prefix + text[start:end].strip())) <= model.window
    for text in [*ODD[:-2], " ".join(WORDS[:3000]), "a\x85b\xa0c\u200bd\0e _x_ «é»—ﬁ\vz"]:
        assert tokens.count(text) == len(tokenizer.encode(text, add_special_tokens=False))
    assert windows_of("word " * (model.window - 6), tokens) is None


def test_a_damaged_graph_is_built_again_and_changed_weights_are_refused(tmp_path):
    model = describe(Wanted(DEFAULT_MODEL, "onnx", "int8"))
    before = load_encoder(model, tmp_path).encode(["text"])
    [graph] = (tmp_path / "graphs").iterdir()
    sound = graph.read_bytes()
    graph.write_bytes(sound[:5_000_000] + bytes(1000) + sound[5_001_000:])
    assert (load_encoder(model, tmp_path).encode(["text"]) == before).all()
    assert graph.read_bytes() == sound
    with pytest.raises(ModelError, match="changed after the start"):
        load_encoder(replace(model, digest="other", stamp="other"), tmp_path)


def test_fingerprints_tell_backends_precisions_and_weights_apart(tmp_path):
    choices = [(DEFAULT_MODEL, "onnx", "int8"), (DEFAULT_MODEL, "onnx", "float32"), (DEFAULT_MODEL, "torch", "auto")]
    models = [
        describe(Wanted(*choice))
        for choice in (*choices, (E5, "onnx", "int8"), ("", "hash"), (DEFAULT_MODEL, "native"))
    ]
    assert len({model.fingerprint for model in models}) == 6
    copy = shutil.copytree(models[0].folder, tmp_path / "copy")
    assert describe(Wanted(str(copy), "onnx", "int8")).fingerprint == models[0].fingerprint


def test_an_architecture_that_onnx_lacks_goes_to_torch_or_names_the_extra(monkeypatch):
    assert describe(Wanted(MPNET, "auto", "auto")).encoder == "torch"
    with pytest.raises(ModelError, match="Set MCP_SEMANTICS_ENCODER to auto or torch"):
        describe(Wanted(MPNET, "onnx", "auto"))
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(ModelError, match=r'pip install "mcp-local-semantics\[torch\]"'):
        describe(Wanted(MPNET, "auto", "auto"))


@pytest.mark.parametrize(("name", "prefixes"), [(E5, ("query: ", "passage: ")), (MPNET, ("", ""))])
async def test_scores_through_the_pool_equal_the_reference_with_prefixes(folder, name, prefixes):
    query, documents = "how do I get a refund", ["how do I get a refund", "The cat sat on the mat."]
    expected = reference(name, [prefixes[0] + query, *(prefixes[1] + text for text in documents)])
    async with over_stdio(folder, encoder="auto", model=name, precision="float32", workers=1) as caller:
        scores = [hit["score"] for hit in (await caller.search(query, documents))["result"]]
    assert scores == pytest.approx(expected[1:] @ expected[0], abs=2e-4)


def altered(tmp_path, changes):
    copy = shutil.copytree(describe(Wanted(DEFAULT_MODEL, "onnx", "auto")).folder, tmp_path / "model")
    for name, change in changes.items():
        (copy / name).write_text(json.dumps(json.loads((copy / name).read_text()) | change))
    return str(copy)


CASED = {"tokenizer_config.json": {"do_lower_case": False}}
CASED_FILE = {"type": "BertNormalizer", "clean_text": True, "handle_chinese_chars": True, "strip_accents": None}
SETTINGS = {
    "truncate_dim": {"config_sentence_transformers.json": {"truncate_dim": 64}},
    "cased by its config": CASED,
    "lowered by its config": {"tokenizer.json": {"normalizer": CASED_FILE | {"lowercase": False}}},
    "lowered by its module": CASED | {"sentence_bert_config.json": {"do_lower_case": True}},
    "no prompt to leave out": {"1_Pooling/config.json": {"include_prompt": False}},
}


@pytest.mark.parametrize("changes", SETTINGS.values(), ids=SETTINGS)
def test_a_models_settings_count_as_in_the_reference(tmp_path, changes):
    name, texts = altered(tmp_path, changes), ["Hello From Zürich", "plain words"]
    vectors = load_encoder(describe(Wanted(name, "onnx", "float32")), tmp_path).encode(texts)
    expected = reference(name, texts)
    assert (vectors * expected).sum(axis=1).min() >= 0.9999
    packed = load_encoder(describe(Wanted(name, "native")), tmp_path).encode(texts)
    assert (np.frombuffer(packed, "<f4").reshape(2, -1) * expected).sum(axis=1).min() >= 0.99


def test_a_model_that_pools_without_its_prompts_is_refused_by_name(tmp_path):
    prompts = {"config_sentence_transformers.json": {"prompts": {"query": "Find: "}}}
    name = altered(tmp_path, prompts | SETTINGS["no prompt to leave out"])
    with pytest.raises(ModelError, match=r"model leaves its prompts out .*include_prompt"):
        describe(Wanted(name, "auto", "auto"))
