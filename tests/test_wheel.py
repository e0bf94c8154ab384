"""The default install, in an environment of its own: torch's pins would hide what it resolves to."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from rig import COMMAND, PROJECT, command, environment

pytestmark = pytest.mark.model

EXAMPLES = PROJECT / "docs" / "examples"
QUESTION = "how are failed uploads retried"
SCRIPT = f"""
from mcp_local_semantics import Semantics

with Semantics() as semantics:
    answer = semantics.search({QUESTION!r}, paths=[{str(EXAMPLES)!r}], k=1)
print(answer["result"][0]["section"])
"""


def test_a_wheel_alone_runs_the_real_model_with_and_without_a_compiler(folder):
    left_out = shutil.ignore_patterns(".*", "*.egg-info", "build", "*.so", "*.pyd", "__pycache__")
    source, scripts = (
        shutil.copytree(PROJECT, folder / "source", ignore=left_out),
        folder / "venv" / Path(COMMAND).parent.name,
    )
    python = scripts / Path(sys.executable).name

    def uv(*arguments, **variables):
        subprocess.run(
            [sys.executable, "-m", "uv", "--quiet", *arguments], check=True, cwd=folder, env=os.environ | variables
        )

    def printed(*line):
        env = environment(folder, encoder="auto", workers=1)
        return subprocess.run(line, cwd=folder, env=env, capture_output=True, text=True, check=True).stdout

    def status():
        return json.loads(printed(scripts / "local-semantics", "status", "--format", "json"))

    # The wheel is built from the source archive, which must so be whole.
    uv("build", source, "--out-dir", "built")
    uv("venv", "venv", "--python", sys.executable)
    uv("pip", "install", "--python", python, *folder.glob("built/*-cp311-abi3-*.whl"))
    package = next((folder / "venv").rglob("site-packages")) / "mcp_local_semantics"
    assert [name for name in ("torch", "sklearn", "ray", "server", "workers") if (package.parent / name).exists()] == []
    wanted = {
        path.relative_to(source)
        for layer in ("server", "batching", "workers")
        for path in source.glob(f"{layer}/**/*.py")
    }
    assert {path.relative_to(package) for path in package.rglob("*.py")} == wanted | {
        Path("__init__.py"),
        Path("errors.py"),
    }
    assert ((package / "py.typed").exists(), status()["encoder"]) == (True, "native")
    assert "uploads.md:5" in printed(scripts / "local-semantics", "search", QUESTION, EXAMPLES).splitlines()[0]
    assert printed(python, "-c", SCRIPT) == "Uploads > When the connection drops\n"
    if sys.platform != "win32":
        uv("pip", "install", "--python", python, "--reinstall-package", "mcp-local-semantics", source, CC="no-compiler")
        assert (status()["encoder"], "no working C compiler" in status()["not_faster_because"]) == ("onnx", True)
        assert printed(python, "-c", SCRIPT) == "Uploads > When the connection drops\n"


@pytest.mark.xfail(
    strict=True, reason="The model reads re-tries as near re-fund (cosine 0.21), not this passage (0.14)."
)
def test_the_question_as_a_single_word(folder):
    assert "uploads.md:5" in command(folder, "search", "retries", str(EXAMPLES), encoder="auto").stdout.splitlines()[0]
