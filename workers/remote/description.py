"""What is known of a service's model: from a copy on this computer, its name, the settings and the service itself."""

from dataclasses import replace

import anyio

from ..models.description import read_model
from ..models.download import locate
from ..models.prefixes import Prefixes, named_prefixes
from ..models.spec import Model, Wanted
from .faults import ServiceError
from .identity import Identity
from .service import Patience, Service

_DEFAULT_WINDOW = 256


def describe(wanted: Wanted, *, fetch: bool) -> Model:
    """The service's model. That takes one vector; without `fetch`, it is asked for once and not waited for long."""
    known = _with_prefixes(_known_here(wanted.name), wanted)
    model = replace(
        known,
        encoder="remote",
        precision="float32",
        address=wanted.address,
        key=wanted.key,
        window=wanted.window or known.window,
    )
    identity = anyio.run(_identify, model, fetch)
    return replace(
        model,
        digest=identity.digest,
        name_there=identity.name,
        peculiar_to=f"{model.destination} {wanted.name}",
    )


async def _identify(model: Model, is_patient: bool) -> Identity:
    service = Service(model, connections=1)
    patience = Patience()
    async with service.client:
        while True:
            try:
                return Identity.of_probe(await service.probe(may_load=is_patient))
            except ServiceError as error:
                tries_again = is_patient and await patience.waited_after(error)
                if not tries_again:
                    raise service.explained(error) from None


def _known_here(name: str) -> Model:
    """The model as far as it is known without the service. A copy gives tokenizer and window; none is fetched."""
    located = locate(name, fetch=False)
    if located:
        model = read_model(name, located.folder, located.digest)
        return replace(model, dimensions=None)
    return _prefixed(Model(name, "", "", _DEFAULT_WINDOW), named_prefixes([name]))


def _with_prefixes(model: Model, wanted: Wanted) -> Model:
    """The model with the prefixes that the settings give, or else with those that it is known to need."""
    prefixes = Prefixes(model.query_prefix, model.passage_prefix, model.text_prefix)
    if wanted.query_prefix is not None:
        prefixes = prefixes._replace(query=wanted.query_prefix)
    if wanted.passage_prefix is not None:
        # Texts that are compared with their own kind count as documents.
        prefixes = prefixes._replace(passage=wanted.passage_prefix, text=wanted.passage_prefix)
    return _prefixed(model, prefixes)


def _prefixed(model: Model, prefixes: Prefixes) -> Model:
    return replace(model, query_prefix=prefixes.query, passage_prefix=prefixes.passage, text_prefix=prefixes.text)
