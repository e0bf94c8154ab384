"""One service: asking it for vectors, backing off, and knowing that it still runs the same model."""

import json
import random
import time
from dataclasses import replace
from urllib.parse import urlsplit

import anyio
import httpx2
import numpy as np

from ...errors import ModelError, first_line
from ..addresses import is_loopback
from ..models import download
from ..models.spec import Model, Wanted, named_prefixes, read_model
from .replies import PassingError, RefusedError, ServiceError, vectors_of

PATIENCE_SECONDS = 25.0
"""For a busy service. One that is absent or answers nonsense gets a tenth."""
TIMEOUT_SECONDS = 12.0
"""Each timeout doubles it, since a service on a CPU may merely be slow."""
PROBE = "Which model is this?"
_DEFAULT_WINDOW = 256
_MAX_TIMEOUT_FACTOR = 16
_SIGNS = 32
_STRAY_SIGNS = 2


class Service:
    def __init__(self, model: Model, connections: int) -> None:
        self._model = model
        parts = urlsplit(model.address)
        self._url = parts._replace(path=parts.path.rstrip("/").removesuffix("/embeddings") + "/embeddings").geturl()
        self.client = httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {model.key}"} if model.key else {},
            limits=httpx2.Limits(max_connections=connections, max_keepalive_connections=connections),
            timeout=None,
            # Or the text and the key would go to a proxy, though the service is on this computer.
            trust_env=not is_loopback(parts.hostname or ""),
        )
        self._timeout = TIMEOUT_SECONDS

    async def embed(self, texts: list[str]) -> tuple[np.ndarray, str]:
        # Services refuse an empty text. To a tokenizer, a space is the same.
        body = {"model": self._model.name, "input": [text or " " for text in texts], "encoding_format": "float"}
        timeout = self._timeout
        try:
            with anyio.fail_after(timeout):
                response = await self.client.post(self._url, json=body)
        except TimeoutError:
            self._timeout = min(2 * timeout, _MAX_TIMEOUT_FACTOR * TIMEOUT_SECONDS)
            raise PassingError(f"gave no answer in {timeout:.0f} s", is_load=True) from None
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise PassingError(f"cannot be reached ({first_line(error)})") from None
        return vectors_of(response, len(texts), self._model.key)

    async def identity(self) -> tuple[str, int, str]:
        """Many services ignore the model's name. The signs of some projections of one vector tell models apart, and
        outlast the rounding that differs from batch to batch."""
        [vector], name = await self.embed([PROBE])
        directions = np.sin(np.outer(np.arange(1, _SIGNS + 1), np.arange(1, len(vector) + 1) ** 2.0))
        return name, len(vector), "".join("+" if side > 0 else "-" for side in directions @ vector)

    async def check_identity(self) -> None:
        name, width, signs = await self.identity()
        self.check_shape(name, width)
        if sum(map(str.__ne__, signs, json.loads(self._model.digest)[2])) > _STRAY_SIGNS:
            raise _another_model("gives other vectors than at the start")

    def check_shape(self, name: str, width: int) -> None:
        first_name, first_width, _ = json.loads(self._model.digest)
        if width != first_width:
            raise _another_model(f"returned vectors of width {width}, not {first_width} as at the start")
        if name != first_name:
            raise _another_model(f"now runs {name[:80]}, not {first_name[:80]} as at the start")

    def explained(self, error: ServiceError) -> ModelError:
        return ModelError(f"The service at {self._model.destination} {error}. {error.advice}.")


class Patience:
    """For one request."""

    def __init__(self) -> None:
        self._since: float | None = None

    async def waited_after(self, error: ServiceError) -> bool:
        """False when it is time to give up."""
        self._since = self._since or time.monotonic()
        if not isinstance(error, PassingError):
            return False
        failing = time.monotonic() - self._since
        wait = max(error.wait, min(0.1 + failing / 2, 4) * random.uniform(0.7, 1.3))
        if failing + wait > PATIENCE_SECONDS / (1 if error.is_load else 10):
            return False
        await anyio.sleep(wait)
        return True


def describe(wanted: Wanted, *, fetch: bool) -> Model:
    """Asks the service for one vector. Without `fetch`, only once."""
    model = replace(_known_here(wanted.name), encoder="remote", precision="float32", address=wanted.address)
    model = replace(model, key=wanted.key, window=wanted.window or model.window)

    async def identify() -> tuple[str, int, str]:
        service, patience = Service(model, 1), Patience()
        async with service.client:
            while True:
                try:
                    return await service.identity()
                except ServiceError as error:
                    if not (fetch and await patience.waited_after(error)):
                        raise service.explained(error) from None

    return replace(model, digest=json.dumps(anyio.run(identify)), peculiar_to=f"{model.destination} {wanted.name}")


def _known_here(name: str) -> Model:
    """A copy on this computer gives the tokenizer, the window and the prefixes. None is fetched."""
    if located := download.locate(name, fetch=False):
        return replace(read_model(name, *located), dimensions=None)
    query, passage, text = named_prefixes([name])
    return Model(name, "", "", _DEFAULT_WINDOW, query_prefix=query, passage_prefix=passage, text_prefix=text)


def _another_model(cause: str) -> RefusedError:
    return RefusedError(cause, "If its model was changed on purpose, restart this server")
