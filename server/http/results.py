"""Result files as URLs that only an answer can have told."""

import hmac
import re
import secrets
from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, Response

from ...errors import InputError
from ..answers import result_files
from .bodies import refusal

_SIGNED_NAME = re.compile(r"(?P<stem>[0-9a-f]{16})[0-9a-f]{32}(?P<ending>\.[a-z]+)")
_MEDIA_TYPES = {
    ".csv": "text/csv; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".jsonl": "application/x-ndjson",
}
_HEADERS = {"X-Content-Type-Options": "nosniff", "Content-Security-Policy": "frame-ancestors 'none'"}
_GONE = "There is no such result file. It may be over a day old, or from before a restart. Make its call again."


class ResultUrls:
    """The URLs of result files. A file is named by the hash of its content, which could be guessed, so it is signed."""

    def __init__(self, cache_dir: Path) -> None:
        self._cache_dir = cache_dir
        self._key = secrets.token_bytes(32)

    def url(self, request: Request, path: Path) -> str:
        return f"{request.base_url}results/{self._signed(path.stem, path.suffix)}"

    def handed_out(self, named: str) -> str | None:
        """The real path behind a result's URL that came back in `paths`. None for anything but such a URL."""
        if not re.match(r"https?://.*/results/", named):
            return None
        path = self._file(named.rpartition("/")[2])
        if path is None:
            raise InputError(_GONE)
        return str(path)

    def serve(self, request: Request) -> Response:
        """Answer `GET /results/NAME`. It blocks, so Starlette runs it in a thread."""
        path = self._file(request.path_params["name"])
        if path is None:
            return refusal(404, "not_found", _GONE)
        return FileResponse(path, headers=_HEADERS, media_type=_MEDIA_TYPES[path.suffix], filename=path.name)

    def _signed(self, stem: str, ending: str) -> str:
        signature = hmac.new(self._key, (stem + ending).encode(), "sha256")
        return stem + signature.hexdigest()[:32] + ending

    def _file(self, signed_name: str) -> Path | None:
        parts = _SIGNED_NAME.fullmatch(signed_name)
        if parts is None:
            return None
        if not hmac.compare_digest(signed_name, self._signed(parts["stem"], parts["ending"])):
            return None
        path = self._cache_dir / result_files.FOLDER / (parts["stem"] + parts["ending"])
        if not path.exists():
            return None
        real_path = result_files.handed_out(self._cache_dir, str(path))
        return Path(real_path) if real_path else None
