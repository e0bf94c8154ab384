"""The resident's process."""

import os

from ....batching.shared.detaching import detach
from ..startup import favour_the_loop, lasting_imports
from .eligibility import to_agree_on

if __name__ == "__main__":
    _, listener = detach()
    try:
        at_the_start = to_agree_on()
        with lasting_imports():
            from .service import serve
        favour_the_loop()
        serve(listener, at_the_start)
    finally:
        listener.give_up_address()
        # A usual exit would wait for a thread that is still downloading or reading.
        os._exit(0)
