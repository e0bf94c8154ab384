"""The MCP_SEMANTICS_* variables, read once. In Python, keywords take their place."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

import platformdirs
from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, ValidationError, ValidationInfo, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from ..batching.cache.folder import own_folder
from ..batching.engine import EngineConfig
from ..errors import SemanticsError
from ..workers.addresses import without_secrets
from ..workers.backends import BACKENDS
from ..workers.cores import default_workers
from ..workers.models.spec import DEFAULT_MODEL, Model, Wanted
from .wording import either

PREFIX = "MCP_SEMANTICS_"
SECRETS = ("remote_key", "token")
_REMOTE_REQUESTS = 4


def _absolute(path: str | Path) -> Path:
    return Path(os.path.abspath(os.path.expanduser(str(path).strip())))


def _encoder(name: str) -> str:
    if name not in ("auto", *BACKENDS):
        raise ValueError
    return name


def _folders(value: Any) -> tuple[Path, ...]:
    named = value if isinstance(value, list | tuple) else str(value).split(os.pathsep)
    folders = tuple(_absolute(folder) for folder in named if str(folder).strip())
    if not all(map(os.path.isdir, folders)):
        raise ValueError
    return folders


def _no_file(path: Path) -> Path:
    if _absolute(path).is_file():
        raise ValueError
    return _absolute(path)


def _model(name: Any, known: ValidationInfo) -> str:
    if known.data.get("encoder") == "remote":
        return str(name)
    if os.path.isdir(_absolute(name)):
        return str(_absolute(name))
    if str(name).startswith((".", "~")) or os.path.isabs(name):
        raise ValueError
    return str(name)


def _address(url: str) -> str:
    """Reading the port raises ValueError if it is none."""
    parts = urlsplit(url)
    if url and not (re.fullmatch(r"https?://\S+", url) and parts.hostname and parts.port != 0):
        raise ValueError
    return url


def _names(value: Any) -> tuple[str, ...]:
    return tuple(value) if isinstance(value, list | tuple) else tuple(str(value).replace(",", " ").split())


def _fits_a_header(secret: SecretStr) -> SecretStr:
    if not re.fullmatch("[!-~]*", secret.get_secret_value()):
        raise ValueError
    return secret


_Secret = Annotated[SecretStr, AfterValidator(_fits_a_header), Field(description="ASCII without spaces")]
_Lower = BeforeValidator(lambda value: str(value).lower())
_Amount = Annotated[float, Field(ge=0, le=1e9, description="a number from 0 to 1000000000")]


class Settings(BaseSettings):
    """Each description says what the setting takes."""

    model_config = SettingsConfigDict(env_prefix=PREFIX, frozen=True, validate_default=False)

    encoder: Annotated[str, _Lower, AfterValidator(_encoder), Field(description=either(["auto", *BACKENDS]))] = "auto"
    precision: Annotated[Literal["auto", "int8", "float32"], _Lower, Field(description="auto, int8 or float32")] = (
        "auto"
    )
    model: Annotated[str, BeforeValidator(_model), Field(description="a Hugging Face name or an existing folder")] = (
        DEFAULT_MODEL
    )
    workers: int = Field(default_factory=default_workers, ge=1, le=256, description="a whole number from 1 to 256")
    cache_mb: _Amount = 128
    disk_mb: _Amount = 1024
    idle_seconds: _Amount = 300.0
    share: bool = Field(default=True, description="1 or 0")
    cache_dir: Annotated[Path, AfterValidator(_no_file)] = Field(
        default_factory=lambda: _absolute(platformdirs.user_cache_dir("mcp-local-semantics", False)),
        description="a folder, not a file",
    )
    roots: Annotated[tuple[Path, ...], NoDecode, BeforeValidator(_folders)] = Field(
        default=(), description=f"existing folders, separated by '{os.pathsep}'"
    )
    remote_url: Annotated[str, AfterValidator(_address)] = Field(
        default="", description="an address such as http://127.0.0.1:7997/v1"
    )
    remote_key: _Secret = SecretStr("")
    remote_window: int | None = Field(default=None, ge=32, le=1 << 20, description="a number of tokens, 32 or more")
    token: _Secret = SecretStr("")
    allowed_hosts: Annotated[tuple[str, ...], NoDecode, BeforeValidator(_names)] = Field(
        default=(), description="host names, separated by commas"
    )

    @model_validator(mode="before")
    @classmethod
    def _blank_is_unset(cls, given: dict[str, Any]) -> dict[str, Any]:
        stripped = {name: value.strip() if isinstance(value, str) else value for name, value in given.items()}
        return {name: value for name, value in stripped.items() if value not in ("", None)}

    @classmethod
    def load(cls, **keywords: Any) -> Self:
        def refusal(name: str, value: object, allowed: object) -> SemanticsError:
            shown = name if name in keywords else PREFIX + name.upper()
            said = (
                "not valid" if name in SECRETS else repr(without_secrets(str(value)) if "url" in name else str(value))
            )
            return SemanticsError(f"{shown} is {said}, but it takes {allowed}.")

        try:
            settings = cls(**keywords)
        except ValidationError as error:
            first = error.errors()[0]
            if (name := str(first["loc"][0])) not in cls.model_fields:
                raise SemanticsError(f"There is no setting {name}. Use {either(list(cls.model_fields))}.") from None
            raise refusal(name, first["input"], cls.model_fields[name].description) from None
        backend = BACKENDS.get(settings.encoder)
        if backend and backend.reads_weights and settings.precision not in (allowed := ["auto", *backend.precisions]):
            raise refusal("precision", settings.precision, f"{either(allowed)} with the {settings.encoder} encoder")
        if settings.encoder == "remote" and not settings.remote_url:
            raise refusal("remote_url", "", f"{cls.model_fields['remote_url'].description} with the remote encoder")
        return settings

    @property
    def names_model(self) -> bool:
        """Whether the user chose the model, even if the choice is the default one."""
        return "model" in self.model_fields_set

    @property
    def has_one_model(self) -> bool:
        """Whether the settings' model does all the embedding."""
        return self.names_model or self.encoder in ("remote", "hash")

    def wanted_for(self, name: str) -> Wanted:
        """Another model, on the user's encoder and in the user's precision."""
        return replace(self.wanted(), name=name)

    def wanted(self) -> Wanted:
        address = {"remote": self.remote_url, "ray": os.environ.get("RAY_ADDRESS") or "auto"}.get(self.encoder, "")
        key = self.remote_key.get_secret_value() if self.encoder == "remote" else ""
        return Wanted(self.model, self.encoder, self.precision, address, key, self.remote_window)

    def engine_config(self, model: Model) -> EngineConfig:
        cache_bytes, disk_bytes = int(self.cache_mb * 2**20), int(self.disk_mb * 2**20)
        folder = str(own_folder(self.cache_dir))
        # How many requests a service can take has nothing to do with the cores here.
        is_unset = self.encoder == "remote" and "workers" not in self.model_fields_set
        return EngineConfig(
            model, _REMOTE_REQUESTS if is_unset else self.workers, cache_bytes, disk_bytes, self.idle_seconds, folder
        )
