"""Asking one service for vectors, and how long to wait for it."""

import random
import time
from urllib.parse import urlsplit

import anyio
import httpx2

from ...errors import ModelError, first_line
from ..addresses import is_loopback
from ..models.spec import Model
from .faults import BusyError, PassingError, RefusedError, ServiceError, fault_of, is_only_an_error
from .identity import PROBE
from .replies import Reply, read_reply

PATIENCE_SECONDS = 25.0
"""How long a busy service is asked again. One that is absent or answers nonsense gets a tenth."""
TIMEOUT_SECONDS = 12.0
"""How long a batch may take at first. Each timeout doubles it, since a service on a CPU may merely be slow."""
LOAD_SECONDS = 300.0
"""How long the probe may take. Ollama loads a model while a request waits, and gives that up if the client leaves."""

ASKED_SECONDS = 180.0
"""How long one is waited for that says when to ask again, as at a rate limit."""
_MAX_TIMEOUT_FACTOR = 16
_FIRST_PAUSE_SECONDS = 0.1
_LONGEST_PAUSE_SECONDS = 4.0


class Service:
    def __init__(self, model: Model, connections: int) -> None:
        self._model = model
        self._batch_seconds = TIMEOUT_SECONDS
        self._form = "float"
        address = urlsplit(model.address)
        base = address.path.rstrip("/").removesuffix("/embeddings")
        self._url = address._replace(path=f"{base}/embeddings").geturl()
        self.client = httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {model.key}"} if model.key else {},
            limits=httpx2.Limits(max_connections=connections, max_keepalive_connections=connections),
            timeout=httpx2.Timeout(None, connect=TIMEOUT_SECONDS),
            # Or the text and the key would go to a proxy, though the service is on this computer.
            trust_env=not is_loopback(address.hostname or ""),
        )

    async def embed(self, texts: list[str]) -> Reply:
        seconds = self._batch_seconds
        with anyio.move_on_after(seconds):
            return await self._post(texts)
        self._batch_seconds = min(2 * seconds, _MAX_TIMEOUT_FACTOR * TIMEOUT_SECONDS)
        raise BusyError(f"gave no answer in {seconds:.0f} s")

    async def probe(self, *, may_load: bool = True) -> Reply:
        """The vector of the one fixed text. It comes before any other after a pause, so a model loads meanwhile."""
        seconds = LOAD_SECONDS if may_load else TIMEOUT_SECONDS
        with anyio.move_on_after(seconds):
            return await self._post([PROBE])
        raise RefusedError(f"gave no answer in {seconds:.0f} s", "It may be loading its model. See the service's log")

    def explained(self, error: ServiceError) -> ModelError:
        return ModelError(f"The service at {self._model.destination} {error}. {error.advice}.")

    async def _post(self, texts: list[str]) -> Reply:
        # Services refuse an empty text. To a tokenizer, a space is the same.
        inputs = [text or " " for text in texts]
        body = {"model": self._model.name, "input": inputs, "encoding_format": self._form}
        try:
            response = await self.client.post(self._url, json=body)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise PassingError(f"cannot be reached ({first_line(error)})") from None
        if response.is_client_error and "encoding_format" in response.text and body["encoding_format"] == "float":
            # Voyage takes only this, and some gateways demand the field.
            self._form = "base64"
            return await self._post(texts)
        if response.status_code != httpx2.codes.OK or is_only_an_error(response):
            raise fault_of(response, self._model.key)
        return read_reply(response, len(texts))


class Patience:
    """The pauses between the tries of one request. They grow with the time for which it has been failing."""

    def __init__(self) -> None:
        self._first_failure: float | None = None

    async def waited_after(self, error: ServiceError) -> bool:
        """Pause before the next try. False when it is time to give up."""
        if not isinstance(error, PassingError):
            return False
        if self._first_failure is None:
            self._first_failure = time.monotonic()
        failing_seconds = time.monotonic() - self._first_failure
        pause = min(_FIRST_PAUSE_SECONDS + failing_seconds / 2, _LONGEST_PAUSE_SECONDS)
        pause *= random.uniform(0.7, 1.3)
        limit = PATIENCE_SECONDS / 10
        if isinstance(error, BusyError):
            pause = max(pause, error.wait_seconds)
            limit = ASKED_SECONDS if error.wait_seconds > PATIENCE_SECONDS / 10 else PATIENCE_SECONDS
        if failing_seconds + pause > limit:
            return False
        await anyio.sleep(pause)
        return True
