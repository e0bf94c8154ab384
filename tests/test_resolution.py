"""The default install resolves to wheels alone, on every Python and system that the README names."""

import itertools
import re
import subprocess
import tomllib

import pytest
from packaging.requirements import Requirement
from uv import find_uv_bin

from rig import PROJECT

WHEELS = ("--only-binary", ":all:")
PYTHONS = ["3.11", "3.12", "3.13", "3.14", "3.15"]
SYSTEMS = [
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
]


def compiled(*arguments):
    line = [find_uv_bin(), "pip", "compile", "--quiet", "--no-header", "--no-annotate", *arguments]
    return subprocess.run(line, capture_output=True, text=True, check=False)


def dependencies():
    return tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]


def resolved(*target):
    """What an installer takes, which is the newest release even without a wheel, and what it takes from wheels."""
    offline = (compiled(*target, "--offline"), compiled(*target, "--offline", *WHEELS))
    if all(outcome.returncode == 0 for outcome in offline):
        return offline
    return compiled(*target), compiled(*target, *WHEELS)


@pytest.mark.model
def test_every_dependency_comes_from_a_wheel(tmp_path):
    zig = re.search('ZIG = "(.*)"', (PROJECT / "setup.py").read_text("utf-8"))[1]
    wanted = tmp_path / "wanted.txt"
    wanted.write_text("\n".join([*dependencies(), zig]))
    # This refreshes uv's cache of the index, so that most of what follows needs no network.
    compiled(wanted, "--universal", "--python-version", PYTHONS[0]).check_returncode()

    for python, system in itertools.product(PYTHONS, SYSTEMS):
        chosen, from_wheels = resolved(wanted, "--python-version", python, "--python-platform", system)
        assert from_wheels.returncode == 0, (python, system, from_wheels.stderr)
        assert chosen.stdout == from_wheels.stdout, (python, system)
        assert "stemmer==" in chosen.stdout


@pytest.mark.parametrize(
    ("python", "platform", "machine", "release", "has_onnx"),
    [
        ("3.11", "darwin", "x86_64", "22.6.0", True),
        ("3.14", "linux", "x86_64", "6.8.0-31-generic", True),
        ("3.14", "win32", "AMD64", "11", True),
        ("3.14", "darwin", "arm64", "24.1.0", True),
        ("3.14", "darwin", "arm64", "22.6.0", False),
        ("3.14", "darwin", "x86_64", "24.1.0", False),
        ("3.15", "linux", "x86_64", "6.8.0-31-generic", False),
    ],
)
def test_onnx_runtime_is_installed_wherever_it_has_a_wheel(python, platform, machine, release, has_onnx):
    computer = {
        "python_version": python,
        "sys_platform": platform,
        "platform_machine": machine,
        "platform_release": release,
    }
    markers = [wanted.marker for wanted in map(Requirement, dependencies()) if wanted.name == "onnxruntime"]
    assert any(marker.evaluate(computer) for marker in markers) == has_onnx
