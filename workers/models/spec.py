"""What is asked of a model, and what is known of it without loading it."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property

from ..addresses import without_secrets
from .catalogue import ENGLISH

DEFAULT_MODEL = ENGLISH.name
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
"""A multilingual model that the settings may name. The one that calls choose by themselves is in the catalogue."""


@dataclass(frozen=True)
class Wanted:
    """The model that the settings or a call ask for."""

    name: str
    encoder: str = "auto"
    precision: str = "auto"
    address: str = ""
    key: str = field(default="", repr=False)
    window: int | None = None
    centred: bool = False
    """Take out the model's mean, if it is one of those that need it."""
    query_prefix: str | None = None
    """What a service's model expects before a query, if the settings say."""
    passage_prefix: str | None = None
    cache_dir: str = ""
    """Where it is noted that the model's files were found sound."""


@dataclass(frozen=True)
class Model:
    """A model and the back end that runs it. All fields are plain values, since it is sent to workers as JSON."""

    name: str
    encoder: str
    precision: str
    window: int
    """The most tokens that the model reads, special tokens included."""
    version: int = 1
    """The back end's version."""
    passed_over: str = ""
    """Why `auto` took no faster back end."""
    folder: str = ""
    digest: str = ""
    stamp: str = ""
    pooling: str = "mean"
    """`mean`, `cls` for the first token, or `other`."""
    scores_pairs: bool = False
    """Whether it is a reranker: its input is a `pair_text`, and its vector is one number, the logit."""
    centre: str = ""
    """The digest of the mean that is taken out of its vectors, if any."""
    lower_case: bool = False
    query_prefix: str = ""
    passage_prefix: str = ""
    text_prefix: str = ""
    """The prefix of texts that are compared with their own kind."""
    dimensions: int | None = None
    """How many of a vector's numbers the model keeps, if not all."""
    normalising: str = ""
    """JSON of the settings in tokenizer_config.json that overrule tokenizer.json."""

    address: str = ""
    """The service or the cluster that runs it, if this computer does not."""
    key: str = field(default="", repr=False)
    name_there: str = ""
    """The name that a service gives its model."""
    runs_on: str = ""
    """The back end on a cluster's nodes."""
    peculiar_to: str = ""
    """What else the vectors depend on: a service, or a kind of CPU."""

    @property
    def centred(self) -> bool:
        return bool(self.centre)

    @property
    def destination(self) -> str:
        """The address as it may be shown."""
        return without_secrets(self.address)

    @property
    def engine_name(self) -> str:
        """What servers must agree on to share an engine: the vectors, the place and the key."""
        if self.address:
            return f"{self.fingerprint} {self.address} {self.key}"
        return self.fingerprint

    @cached_property
    def fingerprint(self) -> str:
        """The name under which vectors are stored. It differs whenever they may."""
        backend = self.runs_on or self.encoder
        identity = f"{backend} {self.version} {self.precision} {self.digest}"
        # The first release ignored these two, so what it stored for such a model is wrong.
        if self.dimensions or self.normalising:
            identity += f" {self.dimensions} {self.normalising}"
        if self.centre:
            identity += f" centred {self.centre}"
        if self.scores_pairs:
            identity += " pairs"
        identity += self.peculiar_to
        return hashlib.sha256(identity.encode()).hexdigest()[:32]


HASH_MODEL = Model(name="hash", encoder="hash", precision="float32", window=256)
