"""The C extension. All else is in pyproject.toml. If it does not compile, the install goes on without it."""

import sys
from glob import glob

from setuptools import Extension, find_packages, setup
from setuptools.command.build_py import build_py

FOLDER = "workers/backends/native/c"
# A compiler that fused more multiplications and sums than we do would give other bits on another CPU.
FLAGS = (
    ["/O2", "/std:c11", "/fp:precise"]
    if sys.platform == "win32"
    else ["-O3", "-ffp-contract=off", "-fno-math-errno", "-g0"]
)


class BuildWithoutThisFile(build_py):
    """The top folder is the package."""

    def find_package_modules(self, package: str, package_dir: str) -> list[tuple[str, str, str]]:
        return [module for module in super().find_package_modules(package, package_dir) if module[1] != "setup"]


LAYERS = find_packages(include=["server*", "batching*", "workers*"])

setup(
    packages=["mcp_local_semantics", *(f"mcp_local_semantics.{package}" for package in LAYERS)],
    cmdclass={"build_py": BuildWithoutThisFile},
    ext_modules=[
        Extension(
            "mcp_local_semantics.workers.backends.native._bert",
            sorted(glob(f"{FOLDER}/*.c")),
            depends=sorted(glob(f"{FOLDER}/*.h")),
            extra_compile_args=FLAGS,
            libraries=[] if sys.platform == "win32" else ["m"],
            py_limited_api=True,
            optional=True,
        )
    ],
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
