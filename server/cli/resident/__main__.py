"""The resident's process."""

import os
import sys

from ....batching.shared.detaching import detach
from ..startup import lasting_imports
from .eligibility import circumstances, installation

if __name__ == "__main__":
    _, listener = detach()
    try:
        at_the_start = {"installation": installation(), "circumstances": circumstances()}
        with lasting_imports():
            from .service import serve
        sys.setswitchinterval(0.001)
        serve(listener, at_the_start)
    finally:
        listener.give_up_address()
        # A usual exit would wait for a thread that is still downloading or reading.
        os._exit(0)
