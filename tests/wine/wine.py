"""Runs a Windows build of Python under Wine, with this checkout installed in it.

    python tests/wine/wine.py                  the fast tests, the demo and the command line
    python tests/wine/wine.py -m pytest FILE   any other line for that Python

It needs `wine` and `micromamba` on the PATH. All that it sets up is in the folder .wine.
"""

import os
import runpy
import shutil
import subprocess
import sys
import threading
import tomllib
from pathlib import Path

from huggingface_hub import constants
from uv import find_uv_bin

PROJECT = Path(__file__).resolve().parents[2]
NATIVE = PROJECT / "workers" / "backends" / "native"
FOLDER = PROJECT / ".wine"
BASE = FOLDER / "python"
VENV = FOLDER / "venv"
PYTHON = VENV / "Scripts" / "python.exe"
COMMAND = VENV / "Scripts" / "local-semantics.exe"
VERSION = "3.12"


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


def copy_output(pipe):
    while output := pipe.read(65536):
        os.write(sys.stdout.fileno(), output)


def wine(*line, check=True):
    variables = {
        "WINEPREFIX": str(FOLDER / "prefix"),
        "WINEDEBUG": "-all",
        # Wine 8's own C runtime lacks functions that NumPy calls. The others would open dialogs to offer downloads.
        "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree,mshtml=",
        "WINEPATH": ";".join(map(windows_path, (BASE, BASE / "Library" / "bin"))),
        "HF_HUB_CACHE": windows_path(constants.HF_HUB_CACHE),
        # A socket on Windows refuses the nearly endless timeout that some computers have set here.
        "HF_HUB_ETAG_TIMEOUT": "300",
        # Wine 8 reports that it has made a symbolic link, and makes none.
        "HF_HUB_DISABLE_SYMLINKS": "1",
        "LC_ALL": "C.UTF-8",
    }
    command = ["wine", *map(str, line)]
    # Python under Wine cannot start with every kind of file as a standard stream, but it can with pipes.
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    process = subprocess.Popen(command, env=os.environ | variables, bufsize=0, **streams)
    process.stdin.close()
    # Under Wine a shared engine keeps the pipe open after the command has ended, so its end is not waited for.
    copier = threading.Thread(target=copy_output, args=[process.stdout], daemon=True)
    copier.start()
    process.wait()
    copier.join(timeout=1)
    if check and process.returncode:
        sys.exit(f"{' '.join(command)} ended with {process.returncode}.")
    return process.returncode


def install_python():
    packages = ["--channel", "conda-forge", "--platform", "win-64", f"python={VERSION}"]
    subprocess.run(["micromamba", "create", "--quiet", "--yes", "--prefix", BASE, *packages], check=True)
    wine("winecfg", "-v", "win10")
    # Wine 8 hangs in a query of WMI, and lacks CopyFile2. Python does without both.
    (BASE / "DLLs" / "_wmi.pyd").unlink(missing_ok=True)
    (BASE / "Lib" / "sitecustomize.py").write_text("import _winapi\ndel _winapi.CopyFile2\n")
    wine(BASE / "python.exe", "-m", "venv", "--without-pip", windows_path(VENV))


def install_dependencies():
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]
    wanted = [*project["dependencies"], *project["optional-dependencies"]["test"], "pip", "setuptools"]
    target = ["--python-version", VERSION, "--python-platform", "x86_64-pc-windows-msvc", "--only-binary", ":all:"]
    place = ["--python", sys.executable, "--target", VENV / "Lib" / "site-packages"]
    subprocess.run([find_uv_bin(), "pip", "install", "--quiet", *target, *place, *wanted], check=True)


def build_libraries():
    """Zig's own Windows build needs file locks that Wine 8 lacks, so its Linux build compiles for Windows."""
    setup = runpy.run_path(str(PROJECT / "setup.py"))
    zig = [find_uv_bin(), "tool", "run", "--quiet", "--from", setup["ZIG"], "python", "-m", "ziglang"]
    compiler = [*zig, "cc", "-shared", "-s", "-target", "x86_64-windows-gnu", *setup["FLAGS"]]

    missing = [Path(__file__).with_name("process_prng.c"), "-o", BASE / "bcryptprimitives.dll"]
    subprocess.run([*compiler, *missing], check=True)

    built = FOLDER / "_bert.pyd"
    kernel = [*sorted(NATIVE.glob("c/*.c")), "-I", BASE / "include", BASE / "libs" / "python3.lib", "-o", built]
    subprocess.run([*compiler, *kernel], check=True)
    built.replace(NATIVE / built.name)
    (NATIVE / setup["FAILURE_FILE"]).unlink(missing_ok=True)


def install_project():
    """Installs the checkout and builds its kernel, whenever what they are made from has changed."""
    stamp = FOLDER / "installed"
    sources = [PROJECT / "pyproject.toml", PROJECT / "setup.py", *NATIVE.glob("c/*")]
    if stamp.exists() and all(source.stat().st_mtime < stamp.stat().st_mtime for source in sources):
        return
    install_dependencies()
    if not COMMAND.exists():
        offline = ["--no-index", "--no-deps", "--no-build-isolation"]
        wine(PYTHON, "-m", "pip", "install", "--quiet", *offline, "--editable", windows_path(PROJECT))
    build_libraries()
    stamp.touch()


def check_everything():
    wine(PYTHON, "-c", "from mcp_local_semantics.workers.backends.native import _bert; print(_bert.kernels())")
    lines = [
        (PYTHON, "-m", "pytest", "-m", "not model and not slow"),
        (PYTHON, "-m", "bench.demo"),
        (COMMAND, "search", "how are failed uploads retried", "docs\\examples\\notes", "-k", "1"),
        (COMMAND, "status"),
        (COMMAND, "stop", "--all"),
    ]
    return max(wine(*line, check=False) for line in lines)


def main():
    missing = [program for program in ("wine", "micromamba") if not shutil.which(program)]
    if missing:
        sys.exit(f"Install {' and '.join(missing)} first.")
    if not PYTHON.exists():
        install_python()
    install_project()
    if sys.argv[1:]:
        return wine(PYTHON, *sys.argv[1:], check=False)
    return check_everything()


if __name__ == "__main__":
    sys.exit(main())
