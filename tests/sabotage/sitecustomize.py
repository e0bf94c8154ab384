"""Makes the hash encoder misbehave on certain texts, in real processes. Switches are files in $SABOTAGE."""

import os
import resource
import signal
import sys
import time
from pathlib import Path

SWITCHES = Path(os.environ["SABOTAGE"])


def first_times(name, count=1):
    for number in range(count):
        try:
            (SWITCHES / f"{name}-{number}").touch(exist_ok=False)
        except FileExistsError:
            continue
        return True
    return False


def misbehave(text, vectors):
    if text == "!exit":
        os._exit(3)
    if text == "!segfault":
        os.kill(os.getpid(), signal.SIGSEGV)
    if text == "!raise":
        raise RuntimeError("bad text")
    if text == "!nan" or (text == "!nan-once" and first_times("nan")):
        vectors[:] = float("nan")
    if text == "!print":
        print("noise", flush=True)
        os.write(1, b"more noise\n")
    if text == "!killed" and first_times("killed", 5):
        os.kill(os.getpid(), signal.SIGKILL)
    if text == "!freeze" and first_times("freeze"):
        os.kill(os.getpid(), signal.SIGSTOP)
    if text == "!half-reply" and first_times("half"):
        # Descriptor 4 is the worker's reply pipe.
        os.write(4, frames.pack({}, vectors.tobytes())[:700])
        os.kill(os.getpid(), signal.SIGKILL)
    if text.startswith("!slow") and not (SWITCHES / "release").exists():
        time.sleep(0.01)
    while text.startswith("!stay"):
        time.sleep(0.005)
    while text.startswith("!hold") and not (SWITCHES / "release").exists():
        (SWITCHES / "holding").touch()
        time.sleep(0.005)


resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
if (SWITCHES / "disk-full").exists():
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
if (SWITCHES / "memory-cap").exists():
    resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
if (SWITCHES / "no-patience").exists() and sys.orig_argv[-1].endswith(".server"):
    from mcp_local_semantics.server.tools import search

    search.PATIENCE_SECONDS = 0.001
if (SWITCHES / "impatient").exists() and sys.orig_argv[-1].endswith((".server", ".shared")):
    from mcp_local_semantics.workers import process

    process._STALL_SECONDS = 2
if sys.orig_argv[-1].endswith(".shared") and (SWITCHES / "no-engine").exists():
    os._exit(1)
if sys.orig_argv[-1].endswith(".workers"):
    with (SWITCHES / "starts").open("a") as starts:
        starts.write("" if (SWITCHES / "disk-full").exists() else ".")
    if (SWITCHES / "no-start").exists():
        os._exit(1)

    from mcp_local_semantics.workers import frames
    from mcp_local_semantics.workers.backends.hashed import Encoder as HashEncoder

    encode = HashEncoder.encode

    def sabotaged(self, texts):
        vectors = encode(self, texts)
        for text in texts:
            misbehave(text, vectors)
        return vectors

    HashEncoder.encode = sabotaged

if (SWITCHES / "strict-parsers").exists() and sys.orig_argv[-1].endswith(".server"):
    from mcp_local_semantics.server import limits

    limits.PARSER_BYTES = 150 << 20
    if (SWITCHES / "no-time-to-parse").exists():
        limits.PARSER_SECONDS = 1.0
if (SWITCHES / "strict-parsers").exists() and sys.orig_argv[-1].endswith(".reader_process"):
    from mcp_local_semantics.server.readers import webpage

    def fail(source):
        if b"!crash" in source.data:
            os.kill(os.getpid(), signal.SIGSEGV)
        _held = b"x" * ((200 << 20) * (b"!swell" in source.data))
        time.sleep(600)

    webpage.read = fail
