"""Makes the hash encoder misbehave on certain texts and models, in real processes. Switches are files in $SABOTAGE."""

import os
import signal
import sys
import time
from pathlib import Path

SWITCHES = Path(os.environ["SABOTAGE"])
MODULE = sys.orig_argv[-1]


def is_on(switch):
    return (SWITCHES / switch).exists()


def first_times(name, count=1):
    for number in range(count):
        try:
            (SWITCHES / f"{name}-{number}").touch(exist_ok=False)
        except FileExistsError:
            continue
        return True
    return False


def kill_this_process():
    os.kill(os.getpid(), signal.SIGKILL)


def misbehave(text, vectors):
    """Do what the first word of a text says."""
    word, _, _ = text.partition(" ")
    if word == "!exit":
        os._exit(3)
    if word == "!segfault":
        os.kill(os.getpid(), signal.SIGSEGV)
    if word == "!raise":
        raise RuntimeError("bad text")
    if word == "!nan" or (word == "!nan-once" and first_times("nan")):
        vectors[:] = float("nan")
    if word == "!print":
        print("noise", flush=True)
        os.write(1, b"more noise\n")
    if word == "!killed" and first_times("killed", 5):
        kill_this_process()
    if word == "!freeze" and first_times("freeze"):
        os.kill(os.getpid(), signal.SIGSTOP)
    if word == "!half-reply" and first_times("half"):
        # Descriptor 4 is the worker's reply pipe.
        os.write(4, frames.pack({}, vectors.tobytes())[:700])
        kill_this_process()
    if word == "!niceness":
        vectors[:] = os.nice(0)
    if text.startswith("!slow") and not is_on("release"):
        time.sleep(0.01)
    while text.startswith("!stay"):
        time.sleep(0.005)
    while text.startswith("!hold") and not is_on("release"):
        (SWITCHES / "holding").touch()
        time.sleep(0.005)


def misbehave_on_load(name):
    """Do what a model's name says."""
    if not is_on("disk-full"):
        with (SWITCHES / "loads").open("a") as loads:
            print(name, file=loads)
    if name == "!raises" and not is_on("mended"):
        raise RuntimeError("bad model")
    if name == "!exits":
        os._exit(4)
    if name == "!always-killed" or (name == "!killed" and first_times("killed-on-load", 3)):
        kill_this_process()


def sabotage_hash_encoder():
    import numpy as np

    from mcp_local_semantics.workers.backends.hashed import Encoder

    load = Encoder.__init__
    encode = Encoder.encode

    def sabotaged_load(self, model, cache_dir):
        misbehave_on_load(model.name)
        load(self, model, cache_dir)
        self.name = model.name

    def sabotaged_encode(self, texts):
        vectors = encode(self, texts)
        for text in texts:
            misbehave(text, vectors)
        if self.name == "rolled":
            return np.roll(vectors, 1, axis=1)
        if self.name == "lengths":
            return np.array([[len(text)] for text in texts], np.float32)
        if "!short" in texts:
            return vectors[:, 1:]
        return vectors

    Encoder.__init__ = sabotaged_load
    Encoder.encode = sabotaged_encode


def lose_patience_when_switched():
    from mcp_local_semantics.workers import pulse

    is_frozen = pulse.Pulse.is_frozen.fget

    def is_frozen_by_the_switch(self):
        pulse.STALL_SECONDS = 2 if is_on("impatient") else 10
        return is_frozen(self)

    pulse.Pulse.is_frozen = property(is_frozen_by_the_switch)


if sys.platform != "win32":
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if is_on("disk-full"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
    if is_on("memory-cap"):
        resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
if is_on("no-patience") and MODULE.endswith(".server"):
    from mcp_local_semantics.server.tools.search import vectors

    vectors.PATIENCE_SECONDS = 0.001
if MODULE.endswith(".shared"):
    if is_on("no-engine"):
        os._exit(1)
    lose_patience_when_switched()
if MODULE.endswith(".workers"):
    if not is_on("disk-full"):
        with (SWITCHES / "starts").open("a") as starts:
            starts.write(".")
    if is_on("no-start"):
        os._exit(1)

    from mcp_local_semantics.workers import frames

    sabotage_hash_encoder()

if is_on("strict-parsers") and MODULE.endswith(".server"):
    from mcp_local_semantics.server import limits

    limits.PARSER_BYTES = 150 << 20
    if is_on("no-time-to-parse"):
        limits.PARSER_SECONDS = 1.0
if is_on("strict-parsers") and MODULE.endswith(".reader_pool.process"):
    from mcp_local_semantics.server.readers.documents import webpage

    def fail(source):
        if b"!crash" in source.data:
            os.kill(os.getpid(), signal.SIGSEGV)
        _held = b"x" * ((200 << 20) * (b"!swell" in source.data))
        time.sleep(600)

    webpage.read = fail
