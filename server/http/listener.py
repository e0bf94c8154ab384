"""The listening socket, and how many connections the process can afford."""

import socket
import sys
from contextlib import suppress
from typing import Any

from ...errors import SemanticsError, first_line
from ...workers.addresses import is_loopback

BACKLOG = 4096
"""Connections that the system holds until the server accepts them."""

_MOST_CONNECTIONS = 4096
# For files, databases and workers, and for connections that are accepted and not yet counted.
_SPARE_DESCRIPTORS = 384


def listen(host: str, port: int, *, has_token: bool) -> socket.socket:
    try:
        family, address = _resolve(host, port)
        if not has_token and not is_loopback(address[0]):
            raise SemanticsError(
                f"Other computers can reach {address[0]}, so serving there needs a token. Set MCP_SEMANTICS_TOKEN to "
                "a long random string, or leave out --host."
            )
        listener = socket.create_server(address, family=family, backlog=BACKLOG)
    except (OSError, UnicodeError) as error:
        raise SemanticsError(
            f"Cannot listen on {host} port {port} ({first_line(error)}). Choose another --host or --port."
        ) from error
    # Connections inherit it. Without it, the second part of each answer would wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _resolve(host: str, port: int) -> tuple[socket.AddressFamily, tuple[Any, ...]]:
    """An address of the host, in IPv4 if it has one."""
    choices = socket.getaddrinfo(host or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
    addresses = {family: address for family, _, _, _, address in reversed(choices)}
    family = socket.AF_INET if socket.AF_INET in addresses else socket.AF_INET6
    return family, addresses[family]


def claim_descriptors() -> int:
    """Raise the limit on open files as far as is needed and allowed. Returns how many connections fit under it."""
    if sys.platform == "win32":
        return _MOST_CONNECTIONS
    import resource

    wanted = _MOST_CONNECTIONS + _SPARE_DESCRIPTORS
    limit, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    if limit == resource.RLIM_INFINITY or limit >= wanted:
        return _MOST_CONNECTIONS
    if ceiling != resource.RLIM_INFINITY:
        wanted = min(wanted, ceiling)
    with suppress(OSError, ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, ceiling))
        limit = wanted
    return max(limit - _SPARE_DESCRIPTORS, limit // 2)
