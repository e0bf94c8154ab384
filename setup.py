"""Builds the C kernel. Everything else is in pyproject.toml.

The system's compiler is used where it works, and otherwise Zig's, which comes in a wheel. If neither can build the
kernel, the install goes on without it and records why, for the server to say.
"""

import importlib.util
import os
import platform
import subprocess
import sys
import sysconfig
from glob import glob
from pathlib import Path
from tempfile import TemporaryDirectory

from setuptools import Distribution, Extension, find_packages, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py
from setuptools.errors import BaseError, CCompilerError, CompileError

KERNEL = "mcp_local_semantics.workers.backends.native._bert"
SOURCES = "workers/backends/native/c"
FAILURE_FILE = "build-failure.txt"
ZIG = "ziglang>=0.17,<0.18"
IS_WINDOWS = sys.platform == "win32"

# A compiler that fused more multiplications and sums than we do would give other bits on another CPU.
FLAGS = ["-O3", "-ffp-contract=off", "-fno-math-errno", "-g0", "-Werror=implicit-function-declaration"]
MSVC_FLAGS = ["/O2", "/std:c11", "/fp:precise"]
BUILD_ERRORS = (BaseError, CCompilerError, OSError)


def kernel_extension() -> Extension:
    return Extension(
        KERNEL,
        sorted(glob(f"{SOURCES}/*.c")),
        depends=sorted(glob(f"{SOURCES}/*.h")),
        include_dirs=[python_headers()],
        extra_compile_args=list(MSVC_FLAGS if IS_WINDOWS else FLAGS),
        libraries=[] if IS_WINDOWS else ["m"],
        py_limited_api=True,
        optional=True,
    )


def python_headers() -> str:
    """The folder that holds Python.h."""
    installed = sysconfig.get_path("include")
    if Path(installed, "Python.h").exists():
        return installed
    return "toolchain/stable_abi"


def system_compiler_works() -> bool:
    """Tries the real sources, unoptimised, since a compiler can be too old for some of their instructions."""
    extension = kernel_extension()
    extension.extra_compile_args.append("-O0")
    extension.optional = False
    with TemporaryDirectory() as folder:
        command = build_ext(Distribution({"ext_modules": [extension]}))
        command.build_lib = folder
        command.build_temp = folder
        command.ensure_finalized()
        try:
            command.run()
        except BUILD_ERRORS:
            return False
    return True


def zig_processor() -> str | None:
    """Zig's name for the processor that this Python runs on. None if no fast kernel exists for it."""
    # On Windows, platform.machine() names the hardware even when Python is emulated.
    machine = sysconfig.get_platform().removeprefix("win-") if IS_WINDOWS else platform.machine()
    return {"amd64": "x86_64", "x86_64": "x86_64", "arm64": "aarch64", "aarch64": "aarch64"}.get(machine)


def zig_system_options() -> list[str]:
    """With a target named, Zig assumes nothing of this CPU, so the kernel is still chosen at run time."""
    processor = zig_processor()
    if IS_WINDOWS:
        return ["-target", f"{processor}-windows-gnu", str(Path(sys.base_prefix, "libs", "python3.lib"))]
    if sys.platform == "darwin":
        return ["-target", f"{processor}-macos.11.0", "-undefined", "dynamic_lookup"]
    if platform.libc_ver()[0] == "glibc":
        return ["-target", f"{processor}-linux-gnu.2.17", "-lm"]
    return ["-target", f"{processor}-linux-musl"]


def build_requirements() -> list[str]:
    """Zig is a download of 100 MB, so it is asked for only where it is needed."""
    # Installers ask for requirements through this command.
    if "egg_info" not in sys.argv:
        return []
    if sys.platform not in ("linux", "darwin", "win32") or zig_processor() is None:
        return []
    if IS_WINDOWS or not system_compiler_works():
        return [ZIG]
    return []


class BuildKernel(build_ext):
    """Builds with Zig if that was installed for the build, and else with the system's compiler."""

    def run(self) -> None:
        self.failures: list[str] = []
        super().run()
        record = Path(self.get_ext_fullpath(KERNEL)).with_name(FAILURE_FILE)
        record.unlink(missing_ok=True)
        if self.failures:
            record.parent.mkdir(parents=True, exist_ok=True)
            record.write_text("; ".join(self.failures) + "\n", encoding="utf-8")

    def build_extension(self, extension: Extension) -> None:
        output = Path(self.get_ext_fullpath(extension.name))
        # What an earlier build left here must not pass for this one's result.
        output.unlink(missing_ok=True)
        compilers = {"the system's compiler": super().build_extension}
        if importlib.util.find_spec("ziglang"):
            compilers = {"Zig": self.build_with_zig} | compilers
        for name, build in compilers.items():
            try:
                build(extension)
            except BUILD_ERRORS as error:
                self.failures.append(f"{name} failed: {error_line(str(error))}")
            else:
                self.failures.clear()
                return
        self.warn(f"The native encoder was not built: {'; '.join(self.failures)}")

    def build_with_zig(self, extension: Extension) -> None:
        output = Path(self.get_ext_fullpath(extension.name))
        output.parent.mkdir(parents=True, exist_ok=True)
        # Zig writes a cache, and on Windows more files beside its output.
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            built = Path(folder, output.name)
            command = [sys.executable, "-m", "ziglang", "cc", "-shared", "-s", *FLAGS, "-I", python_headers()]
            command += [*extension.sources, *zig_system_options(), "-o", str(built)]
            caches = {"ZIG_GLOBAL_CACHE_DIR": folder, "ZIG_LOCAL_CACHE_DIR": folder}
            outcome = subprocess.run(command, env=os.environ | caches, capture_output=True, check=False)
            if outcome.returncode:
                raise CompileError(outcome.stderr.decode(errors="replace"))
            self.copy_file(str(built), str(output))


def error_line(message: str) -> str:
    """The line of a compiler's message that names the cause."""
    lines = message.strip().splitlines() or ["no cause was given"]
    errors = [line for line in lines if "error" in line.lower()]
    return (errors or lines)[0][:200]


class BuildWithoutThisFile(build_py):
    """Leaves setup.py out of the package, whose top folder is the repository's."""

    def find_package_modules(self, package: str, package_dir: str) -> list[tuple[str, str, str]]:
        modules = super().find_package_modules(package, package_dir)
        return [module for module in modules if module[1] != "setup"]


if __name__ == "__main__":
    layers = find_packages(include=["server*", "batching*", "workers*"])
    setup(
        packages=["mcp_local_semantics", *(f"mcp_local_semantics.{package}" for package in layers)],
        cmdclass={"build_ext": BuildKernel, "build_py": BuildWithoutThisFile},
        ext_modules=[kernel_extension()],
        setup_requires=build_requirements(),
        options={"bdist_wheel": {"py_limited_api": "cp311"}},
    )
