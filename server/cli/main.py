"""The entry point: parse, dispatch, and turn every ending into an exit code."""

import io
import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

from ...errors import SemanticsError
from ...workers.cores import ONE_MATH_THREAD
from ..text.terminal import printable
from . import resident
from .startup import favour_the_loop, lasting_imports

_INTERRUPTED = 130
_PIPE_CLOSED = 141
_TERMINATED = 143


def main(argv: list[str] | None = None) -> NoReturn:
    # Before NumPy loads. The cores belong to the workers, and one thread sums in one order on any machine.
    os.environ.update(ONE_MATH_THREAD, TOKENIZERS_PARALLELISM="false")
    # Looking for its plugins reads the metadata of every installed package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    if _has_faulty_blas():
        os.environ.setdefault("OPENBLAS_CORETYPE", "Sandybridge")
    _make_streams_sound()
    try:
        code = _run(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
    except SemanticsError as error:
        print(f"local-semantics: {printable(str(error))}", file=sys.stderr)
        code = 2
    except KeyboardInterrupt:
        code = _INTERRUPTED
    except resident.TerminatedError:
        code = _TERMINATED
    except BrokenPipeError:
        code = _PIPE_CLOSED
    except OSError as error:
        print(f"local-semantics: {printable(str(error))}", file=sys.stderr)
        code = 1
    with suppress(OSError, AttributeError):
        sys.stderr.flush()
    # All is saved by now. A normal exit would wait for a thread that is still downloading or reading.
    os._exit(code)


def _make_streams_sound() -> None:
    """Python has None for a closed stream, and with PYTHONUNBUFFERED it overlooks a write that was cut short."""
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115
    if sys.stdout is None:
        sys.stdout = open(os.devnull, "w")  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper) and isinstance(sys.stdout.buffer, io.RawIOBase):
        buffered = io.BufferedWriter(sys.stdout.buffer)
        sys.stdout = io.TextIOWrapper(buffered, sys.stdout.encoding, sys.stdout.errors, line_buffering=True)


def _has_faulty_blas() -> bool:
    """OpenBLAS 0.3.34 for Windows crashes on recent AMD CPUs, and Python 3.15 has no NumPy with an older one."""
    is_amd = "AuthenticAMD" in os.environ.get("PROCESSOR_IDENTIFIER", "")
    return sys.platform == "win32" and sys.version_info >= (3, 15) and is_amd


def _run(argv: list[str]) -> int:
    """Parse the arguments, and run the command's module. Returns the exit code."""
    if resident.has_run(argv):
        return 0
    with lasting_imports():
        from .parser import build_parser

        options = build_parser(argv).parse_args(argv)
        run = import_module(f".{options.module}", __package__).run
    favour_the_loop()
    return run(options)
