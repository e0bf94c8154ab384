"""The choice of a back end, what it says when it cannot have one, and what it stores."""

import importlib.util
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest
from tiny_models import random_tensors, safetensors, tiny_model

from mcp_local_semantics.errors import ModelError
from mcp_local_semantics.workers import backends
from mcp_local_semantics.workers.backends import as_bytes, describe, load_encoder, native
from mcp_local_semantics.workers.memo import WordMemo
from mcp_local_semantics.workers.models.spec import Wanted
from rig import over_stdio

needs_onnx = pytest.mark.skipif(not importlib.util.find_spec("onnxruntime"), reason="needs ONNX Runtime")

MPNET = {"config.json": {"model_type": "mpnet"}}


@pytest.fixture
def name(tmp_path):
    return tiny_model(tmp_path / "model")


@pytest.fixture
def installed(monkeypatch):
    """The libraries that seem to be there."""
    libraries = {"onnx", "onnxruntime", "sentence_transformers"}
    monkeypatch.setattr(importlib.util, "find_spec", lambda library, package=None: library in libraries or None)
    return libraries


@pytest.fixture
def no_extension(monkeypatch, tmp_path):
    """Takes the C extension away, and gives the file in which an install records why."""
    monkeypatch.delattr(native, "_bert", raising=False)
    monkeypatch.setitem(sys.modules, f"{native.__name__}._bert", None)
    monkeypatch.setattr(native, "_BUILD_FAILURE", tmp_path / "build-failure.txt")
    return tmp_path / "build-failure.txt"


def test_auto_takes_the_fastest_that_can_run_the_model_and_says_why_no_faster(tmp_path, name, installed):
    fastest = describe(Wanted(name))
    assert (fastest.encoder, fastest.precision, fastest.passed_over) == ("native", "int8", "")
    exact = describe(Wanted(name, precision="float32"))
    assert exact.encoder == "onnx"
    assert exact.passed_over.endswith("it has no float32.")
    narrow = describe(Wanted(tiny_model(tmp_path / "narrow", {"config.json": {"intermediate_size": 200}})))
    assert narrow.encoder == "onnx"
    assert "not multiples of 128" in narrow.passed_over


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (MPNET, "its architecture is mpnet"),
        ({"config.json": {"hidden_act": "relu"}}, "not a standard BERT"),
        ({"config.json": {"position_embedding_type": "relative_key"}}, "not a standard BERT"),
        ({"1_Pooling/config.json": {"pooling_mode_max_tokens": True}}, "its pooling is not"),
    ],
)
def test_a_model_that_only_torch_runs_goes_there_or_names_the_extra(tmp_path, installed, changes, cause):
    name = tiny_model(tmp_path, changes)
    assert describe(Wanted(name)).encoder == "torch"
    with pytest.raises(ModelError, match=f"{cause}.* Set MCP_SEMANTICS_ENCODER to auto or torch"):
        describe(Wanted(name, "onnx"))
    with pytest.raises(ModelError, match="Set MCP_SEMANTICS_PRECISION to auto or float32"):
        describe(Wanted(name, precision="int8"))
    installed.clear()
    with pytest.raises(ModelError, match=rf'{cause}.* again as "mcp-local-semantics\[torch\] @ git'):
        describe(Wanted(name))


@pytest.mark.parametrize(("int8_is_faster", "precision"), [(True, "int8"), (False, "float32")])
def test_onnx_takes_int8_only_where_it_is_faster(name, installed, monkeypatch, int8_is_faster, precision):
    monkeypatch.setattr(backends, "int8_is_faster", lambda: int8_is_faster)
    assert describe(Wanted(name, "onnx")).precision == precision
    assert describe(Wanted(name)).precision == "int8"


@pytest.mark.parametrize("library", ["onnx", "onnxruntime"])
def test_without_onnx_the_default_works_and_asking_for_it_says_what_to_install(name, installed, library):
    installed.remove(library)
    assert describe(Wanted(name)).encoder == "native"
    with pytest.raises(ModelError, match=r'again as "mcp-local-semantics\[onnx\] @ git'):
        describe(Wanted(name, "onnx"))
    assert "The onnx encoder is not installed." in describe(Wanted(name, precision="float32")).passed_over


def test_a_missing_extension_is_never_silent(name, installed, no_extension):
    assert "its C extension was not built" in describe(Wanted(name)).passed_over
    installed.add("._bert")
    assert "its C extension does not load (ModuleNotFoundError" in describe(Wanted(name)).passed_over
    no_extension.write_text("cc: no such file\n")
    slow = describe(Wanted(name))
    assert slow.encoder == "onnx"
    assert "was not built (cc: no such file)" in slow.passed_over
    installed.clear()
    with pytest.raises(ModelError, match=r"cc: no such file.*mcp-local-semantics\[onnx\]"):
        describe(Wanted(name))


def test_weights_under_other_names_or_in_a_subfolder_go_to_torch(tmp_path, name, installed):
    renamed = {f"model.{key}": tensor for key, tensor in random_tensors().items()}
    Path(name, "model.safetensors").write_bytes(safetensors(renamed))
    assert "not floats under BERT's names" in describe(Wanted(name)).passed_over
    modules = Path(tiny_model(tmp_path / "nested"), "modules.json")
    modules.write_text(modules.read_text().replace('"path": ""', '"path": "0_Transformer"'))
    assert describe(Wanted(str(modules.parent))).encoder == "torch"


def test_robertas_window_leaves_out_the_positions_before_its_first(tmp_path):
    name = tiny_model(tmp_path, {"config.json": {"model_type": "roberta", "pad_token_id": 1}})
    assert describe(Wanted(name)).window == 64 - 2


def test_a_cpu_without_a_fast_kernel_is_named(name, installed, monkeypatch):
    monkeypatch.setattr(native, "best_kernel", lambda: "reference")
    assert "this CPU has neither AVX2" in describe(Wanted(name)).passed_over


def test_fingerprints_tell_back_ends_precisions_and_files_apart(tmp_path, name, installed):
    other = tiny_model(tmp_path / "other", {"sentence_bert_config.json": {"max_seq_length": 8}})
    choices = [("native", "int8"), ("onnx", "int8"), ("onnx", "float32"), ("torch", "auto"), ("hash", "auto")]
    models = [describe(Wanted(name, encoder, precision)) for encoder, precision in choices]
    first = models[0]
    models += [describe(Wanted(other)), replace(first, centre="a"), replace(first, centre="b")]
    models.append(replace(first, scores_pairs=True))
    assert len({model.fingerprint for model in models}) == len(models)
    copy = shutil.copytree(name, tmp_path / "copy")
    assert describe(Wanted(str(copy), centred=True)).fingerprint == first.fingerprint


@pytest.mark.parametrize("encoder", ["native", pytest.param("onnx", marks=needs_onnx)])
def test_what_was_built_is_built_again_when_damaged(tmp_path, name, encoder):
    model = describe(Wanted(name, encoder, "int8"))
    before = as_bytes(load_encoder(model, tmp_path).encode(["text"]))
    [built] = (tmp_path / "graphs").iterdir()
    sound = built.read_bytes()
    built.write_bytes(sound[:100_000] + bytes(1000) + sound[101_000:])
    built.with_name("killed.draft").touch()
    assert as_bytes(load_encoder(model, tmp_path).encode(["text"])) == before
    assert built.read_bytes() == sound
    assert list(built.parent.iterdir()) == [built]


def test_a_cache_that_cannot_be_written_costs_only_time(tmp_path, name):
    model = describe(Wanted(name))
    (tmp_path / "file").touch()
    assert load_encoder(model, tmp_path / "file").encode(["a"]) == load_encoder(model, tmp_path).encode(["a"])


def test_files_that_changed_after_the_start_are_refused_but_touched_ones_are_not(tmp_path, name):
    model = describe(Wanted(name))
    assert load_encoder(replace(model, stamp="earlier"), tmp_path)
    Path(name, "sentence_bert_config.json").write_text("{}")
    with pytest.raises(ModelError, match="changed after the start"):
        load_encoder(model, tmp_path)


def test_a_broken_folder_is_named(name):
    weights = Path(name, "model.safetensors")
    weights.write_bytes(weights.read_bytes()[:-4])
    with pytest.raises(ModelError, match="is not a whole safetensors file"):
        describe(Wanted(name))
    Path(name, "1_Pooling", "config.json").unlink()
    with pytest.raises(ModelError, match=r"config.json is missing"):
        describe(Wanted(name))
    weights.unlink()
    with pytest.raises(ModelError, match="holds no weights"):
        describe(Wanted(name))


def test_prefixes_are_those_declared_or_those_of_a_renamed_e5(tmp_path, name):
    prompts = {"prompts": {"query": "Q: ", "passage": "P: ", "any": "A: "}, "default_prompt_name": "any"}
    model = describe(Wanted(tiny_model(tmp_path / "declared", {"config_sentence_transformers.json": prompts})))
    assert (model.query_prefix, model.passage_prefix, model.text_prefix) == ("Q: ", "P: ", "A: ")
    assert describe(Wanted(name)).query_prefix == ""
    Path(name, "README.md").write_text("---\n---\n# E5-small-v2\n")
    assert describe(Wanted(name)).passage_prefix == "passage: "


def test_a_model_that_pools_without_its_prompts_is_refused_by_name(tmp_path):
    changes = {
        "config_sentence_transformers.json": {"prompts": {"query": "Find: "}},
        "1_Pooling/config.json": {"include_prompt": False},
    }
    with pytest.raises(ModelError, match=r"model leaves its prompts out .*include_prompt"):
        describe(Wanted(tiny_model(tmp_path / "model", changes)))


def test_a_logit_passes_but_nothing_infinite():
    assert as_bytes(np.array([[-11.5]])) == np.float32(-11.5).tobytes()
    for number in (np.nan, np.inf):
        with pytest.raises(ValueError, match="NaN"):
            as_bytes(np.array([[0, number]]))


def test_a_memo_stays_within_its_bounds():
    memo = WordMemo(len, max_words=2)
    assert [memo[word] for word in ("a", "bb", "ccc", "d" * 100)] == [1, 2, 3, 100]
    assert memo == {"ccc": 3}


async def test_a_native_worker_maps_its_weights_and_loads_no_runtime(folder, name):
    load_encoder(describe(Wanted(name)), folder / "cache")
    [weights] = (folder / "cache" / "graphs").iterdir()
    async with over_stdio(folder, encoder="auto", model=name, share=1, workers=1) as caller:
        # Before any call.
        await caller.until(lambda status: status["workers"])
        await caller.search("a", ["b"])
        status = await caller.status()
        assert (status["encoder"], status["kernel"]) == ("native", native.best_kernel())
        if sys.platform == "linux":
            worker = psutil.Process(status["workers"][0]["pid"])
            mapped = " ".join(region.path for region in worker.memory_maps())
            assert weights.name in mapped
            assert "onnx" not in mapped
            assert "numpy" not in mapped
