"""The MCP_SEMANTICS_* variables, read once."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from ..batching.engine import EngineConfig
from ..errors import SemanticsError
from ..workers.cores import default_workers
from ..workers.models.spec import DEFAULT_MODEL, Model

PREFIX = "MCP_SEMANTICS_"
_MAX_WORKERS = 256


@dataclass(frozen=True)
class Settings:
    encoder: str
    model: str
    precision: str
    workers: int
    cache_mb: float
    cache_dir: Path
    roots: tuple[Path, ...]
    share: bool
    disk_mb: float
    idle_seconds: float

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> "Settings":
        read = _Variables(environment)
        encoder = read.choice("ENCODER", "auto", "onnx", "torch", "hash")
        precision = read.choice("PRECISION", "auto", "int8", "float32")
        if encoder == "torch" and precision == "int8":
            raise read.bad("PRECISION", "auto or float32 with the torch encoder")
        workers = read.text("WORKERS") or str(default_workers())
        if not (workers.isascii() and workers.isdigit() and len(workers) < 5 and 1 <= int(workers) <= _MAX_WORKERS):
            raise read.bad("WORKERS", f"a whole number from 1 to {_MAX_WORKERS}")
        cache_dir = _absolute(read.text("CACHE_DIR") or platformdirs.user_cache_dir("mcp-local-semantics", False))
        if os.path.isfile(cache_dir):
            raise read.bad("CACHE_DIR", "a folder, not a file")
        roots = tuple(_absolute(root) for root in read.text("ROOTS").split(os.pathsep) if root.strip())
        if not all(map(os.path.isdir, roots)):
            raise read.bad("ROOTS", f"existing folders, separated by '{os.pathsep}'")
        model = read.text("MODEL") or DEFAULT_MODEL
        if os.path.isdir(_absolute(model)):
            model = str(_absolute(model))
        elif model.startswith((".", "~")) or os.path.isabs(model):
            raise read.bad("MODEL", "a Hugging Face name or an existing folder")
        return cls(
            encoder=encoder,
            model=model,
            precision=precision,
            workers=int(workers),
            cache_mb=read.number("CACHE_MB", 128),
            cache_dir=cache_dir,
            roots=roots,
            share=read.choice("SHARE", "1", "0") == "1",
            disk_mb=read.number("DISK_MB", 1024),
            idle_seconds=read.number("IDLE_SECONDS", 300),
        )

    def engine_config(self, model: Model) -> EngineConfig:
        cache_bytes, disk_bytes = int(self.cache_mb * 2**20), int(self.disk_mb * 2**20)
        return EngineConfig(model, self.workers, cache_bytes, disk_bytes, self.idle_seconds, str(self.cache_dir))


def _absolute(path: str) -> Path:
    return Path(os.path.abspath(os.path.expanduser(path.strip())))


class _Variables:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment

    def text(self, name: str) -> str:
        return self._environment.get(PREFIX + name, "").strip()

    def choice(self, name: str, default: str, *others: str) -> str:
        value = self.text(name).lower() or default
        if value not in (default, *others):
            raise self.bad(name, ", ".join((default, *others[:-1])) + " or " + others[-1])
        return value

    def number(self, name: str, default: float) -> float:
        try:
            value = float(self.text(name) or default)
        except ValueError:
            value = math.nan
        if not 0 <= value <= 1e9:
            raise self.bad(name, "a number from 0 to 1000000000")
        return value

    def bad(self, name: str, allowed: str) -> SemanticsError:
        return SemanticsError(f"{PREFIX}{name} is {self.text(name)!r}, but it takes {allowed}.")
