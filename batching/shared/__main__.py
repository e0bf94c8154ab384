"""The shared engine's process."""

import json
import os
import sys

if __name__ == "__main__":
    setup = json.load(sys.stdin)
    # Forking is safe here: no thread exists yet.
    if sys.platform != "win32" and os.fork():
        os._exit(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    from .daemon import main

    main(setup)
