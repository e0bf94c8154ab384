"""A quick start for our own command. A program that imports the library keeps its collector as it is."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def lasting_imports() -> Iterator[None]:
    """Imports build many objects that live for ever. The collector need not look at them, now or later."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def favour_the_loop() -> None:
    """While a thread reads files, the loop gets the interpreter back within a millisecond."""
    sys.setswitchinterval(0.001)
