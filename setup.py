"""The C extension. All else is in pyproject.toml. If it does not compile, the install goes on without it."""

import sys
from glob import glob

from setuptools import Extension, setup

FOLDER = "workers/backends/native/c"
# A compiler that fused more multiplications and sums than we do would give other bits on another CPU.
FLAGS = (
    ["/O2", "/std:c11", "/fp:precise"]
    if sys.platform == "win32"
    else ["-O3", "-ffp-contract=off", "-fno-math-errno", "-g0"]
)

setup(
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
