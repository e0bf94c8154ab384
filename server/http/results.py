"""Result files as URLs that only an answer can have told."""

import hmac
import re
import secrets
from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, Response

from ...errors import InputError
from ..answers import files
from .responses import refusal

_NAME = re.compile(r"([0-9a-f]{16})[0-9a-f]{32}(\.jsonl|\.csv)")
_KINDS = {".csv": "text/csv; charset=utf-8", ".jsonl": "application/x-ndjson"}
_GONE = "There is no such result file. It may be over a day old, or from before a restart. Make its call again."


class Results:
    """A file's own name is the hash of its content, which could be guessed. So the URL signs it."""

    def __init__(self, cache_dir: Path) -> None:
        self._cache_dir = cache_dir
        self._key = secrets.token_bytes(32)

    def url(self, request: Request, path: Path) -> str:
        return f"{request.base_url}results/{self._signed(path.stem, path.suffix)}"

    def handed_out(self, named: str) -> str | None:
        if not re.match(r"https?://.*/results/", named):
            return None
        if real := self._real(named.rpartition("/")[2]):
            return real
        raise InputError(_GONE)

    def serve(self, request: Request) -> Response:
        """Blocks, so Starlette runs it in a thread."""
        if not (real := self._real(request.path_params["name"])):
            return refusal(404, "not_found", _GONE)
        own = Path(real)
        return FileResponse(own, 200, {"X-Content-Type-Options": "nosniff"}, _KINDS[own.suffix], filename=own.name)

    def _signed(self, stem: str, ending: str) -> str:
        return stem + hmac.new(self._key, (stem + ending).encode(), "sha256").hexdigest()[:32] + ending

    def _real(self, name: str) -> str | None:
        if not (parts := _NAME.fullmatch(name)) or not hmac.compare_digest(name, self._signed(parts[1], parts[2])):
            return None
        path = self._cache_dir / files.FOLDER / (parts[1] + parts[2])
        return files.handed_out(self._cache_dir, str(path)) if path.exists() else None
