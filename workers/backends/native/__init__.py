"""BERT in int8, in our own C."""

import importlib.util
from pathlib import Path

from ....errors import first_line
from ...models.architecture import bert_obstacle, shape_of
from ...models.spec import Model

# setup.py writes this in the extension's place when no compiler could build it.
_BUILD_FAILURE = Path(__file__).with_name("build-failure.txt")


def best_kernel() -> str:
    """The name of the fastest kernel that this CPU runs."""
    from . import _bert  # pyright: ignore[reportMissingModuleSource]

    return _bert.kernels()[0]


def obstacle(model: Model) -> str | None:
    """Why this encoder cannot run the model here, if it cannot."""
    try:
        from . import _bert  # pyright: ignore[reportMissingModuleSource]
    except ImportError as error:
        return _why_no_extension(error)
    if best_kernel() == "reference":
        return "this CPU has neither AVX2 nor Arm's dot product"
    in_the_model = bert_obstacle(model)
    if in_the_model:
        return in_the_model
    if _bert.sizes(shape_of(model)) is None:
        return "its widths are not multiples of 128"
    return None


def _why_no_extension(error: ImportError) -> str:
    if _BUILD_FAILURE.exists():
        cause = _BUILD_FAILURE.read_text("utf-8", "replace").strip()
        return f"its C extension was not built ({cause}); mend that and install again"
    if importlib.util.find_spec("._bert", __name__):
        return f"its C extension does not load ({first_line(error)}); install again"
    return "its C extension was not built; install again with a working C compiler"
