"""The default install, in an environment of its own: torch's pins would hide what it resolves to."""

import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from rig import COMMAND, PROJECT, command, environment

pytestmark = [pytest.mark.model, pytest.mark.xdist_group("wheel")]

EXAMPLES = PROJECT / "docs" / "examples"
NATIVE = Path("workers", "backends", "native")
QUESTION = "how are failed uploads retried"
SEARCH = f"""
from mcp_local_semantics import Semantics, SemanticsError

with Semantics() as semantics:
    try:
        semantics.search({QUESTION!r}, paths=[{str(EXAMPLES)!r}], k=1)
    except SemanticsError as error:
        print(error)
"""
KERNELS = "from mcp_local_semantics.workers.backends.native import _bert; print(_bert.kernels())"
VECTORS = f"""
from mcp_local_semantics import Semantics

with Semantics() as semantics:
    print(semantics.embed([{QUESTION!r}, "word " * 200]).tobytes().hex())
"""
NO_COMPILER = {"CC": "no-compiler"}


class Installation:
    """A copy of the source, and an environment to install it in."""

    def __init__(self, folder):
        self.folder = folder
        left_out = shutil.ignore_patterns(".*", "*.egg-info", "build", "*.so", "*.pyd", "__pycache__")
        self.source = shutil.copytree(PROJECT, folder / "source", ignore=left_out)
        self.scripts = folder / "venv" / Path(COMMAND).parent.name
        self.python = self.scripts / Path(sys.executable).name
        self.uv("venv", "venv", "--python", sys.executable)
        self.site = next((folder / "venv").rglob("site-packages"))
        self.package = self.site / "mcp_local_semantics"

    def uv(self, *arguments, **variables):
        subprocess.run([find_uv_bin(), "--quiet", *arguments], check=True, cwd=self.folder, env=os.environ | variables)

    def install(self, what, *options, **variables):
        anew = ["--reinstall-package", "mcp-local-semantics"]
        self.uv("pip", "install", "--python", self.python, *anew, *options, what, **variables)

    def printed(self, *line):
        env = environment(self.folder, encoder="auto", workers=1, disk_mb=0)
        return subprocess.run(line, cwd=self.folder, env=env, capture_output=True, text=True, check=True).stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A wheel that was built with no compiler on the computer, from the source archive, which must so be whole."""
    installation = Installation(tmp_path_factory.mktemp("wheel"))
    installation.uv("build", "source", "--out-dir", "built", **NO_COMPILER)
    [wheel] = installation.folder.glob("built/*-cp311-abi3-*.whl")
    installation.install(wheel)
    return installation


def files_in(folder):
    paths = [path for layer in ("server", "batching", "workers") for path in (folder / layer).rglob("*")]
    endings = (".py", ".json", ".js", ".css", ".html")
    return {path.relative_to(folder) for path in paths if path.suffix in endings}


def test_a_wheel_holds_the_package_and_brings_nothing_heavy(installed):
    assert files_in(installed.package) == files_in(installed.source)
    assert {path.name for path in installed.package.glob("*.py")} == {"__init__.py", "errors.py"}
    assert (installed.package / "py.typed").exists()
    for name in ("torch", "sklearn", "ray", "ziglang", "server", "workers"):
        assert not (installed.site / name).exists()


def test_without_a_compiler_it_runs_on_native_with_the_same_vectors(installed):
    search = installed.printed(installed.scripts / "local-semantics", "search", QUESTION, EXAMPLES)
    assert "uploads.md:5" in search.splitlines()[0]
    assert not (installed.package / NATIVE / "build-failure.txt").exists()
    script = f"{KERNELS}\n{VECTORS}"
    assert installed.printed(installed.python, "-c", script) == installed.printed(sys.executable, "-c", script)


def test_a_failed_build_is_named_with_what_to_install(installed):
    (installed.source / NATIVE / "c" / "a_first_file.c").write_text("#error broken on purpose\n")
    installed.install(installed.source, "--no-deps")
    message = installed.printed(installed.python, "-c", SEARCH)
    assert "broken on purpose" in message
    assert "[onnx]" in message


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("cc"), reason="it builds with cc, for Linux")
def test_the_module_builds_and_runs_without_pythons_headers(tmp_path):
    setup = runpy.run_path(str(PROJECT / "setup.py"))
    sources = sorted((PROJECT / NATIVE).glob("c/*.c"))
    flags = [*setup["FLAGS"], "-O0", "-shared", "-fPIC", "-I", PROJECT / "toolchain" / "stable_abi"]
    subprocess.run(["cc", *flags, *sources, "-lm", "-o", tmp_path / "_bert.so"], check=True)
    calls = "print(_bert.kernels(), _bert.sizes((384, 1536, 12, 6, 256, 1e-12)), _bert.sizes((1, 1, 1, 1, 1, 1)))"
    ours = subprocess.check_output([sys.executable, "-c", f"import _bert; {calls}"], cwd=tmp_path)
    usual_import = "from mcp_local_semantics.workers.backends.native import _bert"
    assert ours == subprocess.check_output([sys.executable, "-c", f"{usual_import}; {calls}"])


@pytest.mark.xfail(
    strict=True, reason="The model reads re-tries as near re-fund (cosine 0.21), not this passage (0.14)."
)
def test_the_question_as_a_single_word(folder):
    assert "uploads.md:5" in command(folder, "search", "retries", str(EXAMPLES), encoder="auto").stdout.splitlines()[0]
