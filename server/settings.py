"""The MCP_SEMANTICS_* variables, read once. In Python, keywords take their place."""

import os
import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, ValidationError, ValidationInfo, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from ..batching.cache.folder import computer_folder
from ..batching.engine import EngineConfig
from ..errors import SemanticsError
from ..workers.addresses import without_secrets
from ..workers.backends import BACKENDS
from ..workers.cache_dir import absolute, default_cache_dir
from ..workers.cores import default_workers
from ..workers.models.spec import DEFAULT_MODEL, Model, Wanted
from .text.wording import either

PREFIX = "MCP_SEMANTICS_"
SECRETS = ("remote_key", "token")

_ENCODERS = ["auto", *BACKENDS]
_KEEP_THEIR_SPACES = ("remote_query_prefix", "remote_document_prefix")
_NO_PREFIX = "none"
_REMOTE_REQUESTS = 4
_MEGABYTE = 2**20

# A validator's ValueError needs no message: the refusal is made from the setting's description.


def _lower_case(value: Any) -> str:
    return str(value).lower()


def _known_encoder(name: str) -> str:
    if name != "auto" and name not in BACKENDS:
        raise ValueError
    return name


def _existing_folders(value: Any) -> tuple[Path, ...]:
    names = value if isinstance(value, list | tuple) else str(value).split(os.pathsep)
    folders = [absolute(name) for name in names if str(name).strip()]
    if not all(map(os.path.isdir, folders)):
        raise ValueError
    return tuple(folders)


def _not_a_file(path: Path) -> Path:
    folder = absolute(path)
    if folder.is_file():
        raise ValueError
    return folder


def _name_or_folder(value: Any, earlier: ValidationInfo) -> str:
    name = str(value)
    if earlier.data.get("encoder") == "remote":
        return name
    folder = absolute(name)
    if os.path.isdir(folder):
        return str(folder)
    is_a_path = name.startswith((".", "~")) or os.path.isabs(name)
    if is_a_path:
        raise ValueError
    return name


def _web_address(url: str) -> str:
    if not re.fullmatch(r"https?://\S+", url):
        raise ValueError
    parts = urlsplit(url)
    # Reading the port raises ValueError if it is out of range.
    if not parts.hostname or parts.port == 0:
        raise ValueError
    return url


def _host_names(value: Any) -> tuple[str, ...]:
    if isinstance(value, list | tuple):
        return tuple(value)
    names = str(value).replace(",", " ").split()
    return tuple(names)


def _fits_a_header(secret: SecretStr) -> SecretStr:
    if not re.fullmatch("[!-~]*", secret.get_secret_value()):
        raise ValueError
    return secret


def _prefix(value: str | None) -> str | None:
    """The prefix. A blank variable counts as unset, so having none takes a word."""
    return "" if value == _NO_PREFIX else value


_Encoder = Annotated[str, BeforeValidator(_lower_case), AfterValidator(_known_encoder)]
_Precision = Annotated[Literal["auto", "int8", "float32"], BeforeValidator(_lower_case)]
_ModelName = Annotated[str, BeforeValidator(_name_or_folder)]
_Amount = Annotated[float, Field(ge=0, le=1e9, description="a number from 0 to 1000000000")]
_CacheFolder = Annotated[Path, AfterValidator(_not_a_file)]
_Folders = Annotated[tuple[Path, ...], NoDecode, BeforeValidator(_existing_folders)]
_Address = Annotated[str, AfterValidator(_web_address)]
_Secret = Annotated[SecretStr, AfterValidator(_fits_a_header), Field(description="ASCII without spaces")]
_Prefix = Annotated[str | None, AfterValidator(_prefix), Field(description=f"a text, or {_NO_PREFIX}")]
_HostNames = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_host_names)]


class Settings(BaseSettings):
    """What the user has set. Each field's description says what it takes."""

    model_config = SettingsConfigDict(env_prefix=PREFIX, frozen=True, validate_default=False)

    encoder: _Encoder = Field(default="auto", description=either(_ENCODERS))
    precision: _Precision = Field(default="auto", description="auto, int8 or float32")
    model: _ModelName = Field(default=DEFAULT_MODEL, description="a Hugging Face name or an existing folder")
    workers: int = Field(default_factory=default_workers, ge=1, le=256, description="a whole number from 1 to 256")
    cache_mb: _Amount = 128
    disk_mb: _Amount = 1024
    results_mb: _Amount = 8192
    idle_seconds: _Amount = 300.0
    answers: Annotated[Literal["json", "text"], BeforeValidator(_lower_case)] = Field(
        default="json", description="json or text"
    )
    share: bool = Field(default=True, description="1 or 0")
    read_ahead: bool = Field(default=True, description="1 or 0")
    cache_dir: _CacheFolder = Field(default_factory=default_cache_dir, description="a folder, not a file")
    roots: _Folders = Field(default=(), description=f"existing folders, separated by '{os.pathsep}'")
    remote_url: _Address = Field(default="", description="an address such as http://127.0.0.1:7997/v1")
    remote_key: _Secret = SecretStr("")
    remote_window: int | None = Field(default=None, ge=32, le=1 << 20, description="a number of tokens, 32 or more")
    remote_query_prefix: _Prefix = None
    remote_document_prefix: _Prefix = None
    token: _Secret = SecretStr("")
    allowed_hosts: _HostNames = Field(default=(), description="host names, separated by commas")

    @model_validator(mode="before")
    @classmethod
    def _blank_is_unset(cls, given: dict[str, Any]) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for name, value in given.items():
            trimmed = value.strip() if isinstance(value, str) else value
            if trimmed not in ("", None):
                values[name] = value if name in _KEEP_THEIR_SPACES else trimmed
        return values

    @classmethod
    def load(cls, **keywords: Any) -> Self:
        """The settings from the keywords, and else from the variables. Raises SemanticsError on the first bad one."""
        try:
            settings = cls(**keywords)
        except ValidationError as error:
            first = error.errors()[0]
            name = str(first["loc"][0])
            if name not in cls.model_fields:
                raise SemanticsError(f"There is no setting {name}. Use {either(list(cls.model_fields))}.") from None
            raise _refusal(name, first["input"], cls._takes(name), keywords) from None
        settings._check_together(keywords)
        return settings

    @classmethod
    def _takes(cls, name: str) -> str:
        return cls.model_fields[name].description or ""

    def _check_together(self, keywords: Collection[str]) -> None:
        """Refuse values that are valid alone, but not with this encoder."""
        if self.encoder == "remote" and not self.remote_url:
            raise _refusal("remote_url", "", f"{self._takes('remote_url')} with the remote encoder", keywords)
        backend = BACKENDS.get(self.encoder)
        if backend is None or not backend.reads_weights:
            return
        precisions = ["auto", *backend.precisions]
        if self.precision not in precisions:
            takes = f"{either(precisions)} with the {self.encoder} encoder"
            raise _refusal("precision", self.precision, takes, keywords)

    @property
    def names_model(self) -> bool:
        """Whether the user chose the model, even if the choice is the default one."""
        return "model" in self.model_fields_set

    @property
    def has_one_model(self) -> bool:
        """Whether the settings' model does all the embedding."""
        return self.names_model or self.encoder in ("remote", "hash")

    def wanted(self) -> Wanted:
        """The settings' model."""
        wanted = Wanted(self.model, self.encoder, self.precision, cache_dir=str(self.cache_dir))
        if self.encoder == "ray":
            return replace(wanted, address=os.environ.get("RAY_ADDRESS") or "auto")
        if self.encoder == "remote":
            return replace(
                wanted,
                address=self.remote_url,
                key=self.remote_key.get_secret_value(),
                window=self.remote_window,
                query_prefix=self.remote_query_prefix,
                passage_prefix=self.remote_document_prefix,
            )
        return wanted

    def wanted_for(self, name: str) -> Wanted:
        """Any model, on the user's encoder and in the user's precision. Only the settings' own is never centred."""
        return replace(self.wanted(), name=name, centred=name != self.model)

    @property
    def results_bytes(self) -> int:
        return int(self.results_mb * _MEGABYTE)

    def engine_config(self, model: Model) -> EngineConfig:
        workers = self.workers
        # How many requests a service can take has nothing to do with the cores here.
        if self.encoder == "remote" and "workers" not in self.model_fields_set:
            workers = _REMOTE_REQUESTS
        return EngineConfig(
            model,
            workers,
            cache_bytes=int(self.cache_mb * _MEGABYTE),
            disk_bytes=int(self.disk_mb * _MEGABYTE),
            idle_seconds=self.idle_seconds,
            cache_dir=str(computer_folder(self.cache_dir)),
        )


def _refusal(name: str, value: object, takes: str, keywords: Collection[str]) -> SemanticsError:
    """The error for a bad value. It names the setting as the user gave it, and shows no secret."""
    shown_name = name if name in keywords else PREFIX + name.upper()
    if name in SECRETS:
        shown_value = "not valid"
    elif name == "remote_url":
        shown_value = repr(without_secrets(str(value)))
    else:
        shown_value = repr(str(value))
    return SemanticsError(f"{shown_name} is {shown_value}, but it takes {takes}.")
