"""The default install resolves to wheels alone, on every Python and system that the README names."""

import itertools
import re
import subprocess
import tomllib

import pytest
from packaging.requirements import Requirement
from uv import find_uv_bin

from rig import PROJECT

PYTHONS = ["3.11", "3.12", "3.13", "3.14", "3.15"]
SYSTEMS = [
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
]


def compiled(requirements, *options):
    line = [find_uv_bin(), "pip", "compile", "-", "--quiet", "--no-header", "--no-annotate", *options]
    outcome = subprocess.run(line, input="\n".join(requirements), capture_output=True, text=True, check=False)
    assert outcome.returncode == 0, (options, outcome.stderr)
    return outcome.stdout.splitlines()


def dependencies():
    return tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]


@pytest.mark.model
def test_every_dependency_comes_from_a_wheel():
    zig = re.search('ZIG = "(.*)"', (PROJECT / "setup.py").read_text("utf-8"))[1]
    # Dependencies are followed once, for all platforms. To follow them on each would download most of the wheels.
    pins = compiled(dependencies(), "--universal", "--python-version", PYTHONS[0]) + compiled([zig], "--no-deps")
    # An installer takes the newest release even if only an older one has a wheel, so that is the one to check.

    for python, system in itertools.product(PYTHONS, SYSTEMS):
        target = ["--python-version", python, "--python-platform", system]
        wheels = compiled(pins, *target, "--only-binary", ":all:", "--no-deps", "--offline")
        assert any("stemmer==" in pin for pin in wheels)


def test_windows_gets_no_numpy_that_crashes_on_amd_processors():
    computer = {"python_version": "3.13", "sys_platform": "win32"}
    bounds = [wanted for wanted in map(Requirement, dependencies()) if wanted.name == "numpy"]
    in_force = [bound for bound in bounds if bound.marker is None or bound.marker.evaluate(computer)]
    assert not all("2.5.5" in bound.specifier for bound in in_force)


def test_the_default_install_has_no_second_encoder():
    names = {Requirement(dependency).name for dependency in dependencies()}
    assert names.isdisjoint({"onnx", "onnxruntime", "torch", "scikit-learn"})
