"""The names of Slack's users, which an export keeps in a file above its channels."""

import json
import os
import re
from collections.abc import MutableMapping
from contextlib import suppress
from functools import lru_cache

from ...files.file import Stamp, stamp_of
from ...files.real_paths import is_inside

Names = MutableMapping[str, str]
"""By the users' ids."""

_DAY_OF_A_CHANNEL = re.compile(r"\d{4}-\d\d-\d\d\.json")
_MOST_BYTES = 64 << 20


def is_day_of_a_channel(path: str) -> bool:
    return path.endswith(".json") and _DAY_OF_A_CHANNEL.fullmatch(os.path.basename(path)) is not None


def users_file(path: str, root: str) -> str | None:
    """The file that reading `path` depends on, if there is one inside the root."""
    if not is_day_of_a_channel(path):
        return None
    users = os.path.realpath(os.path.join(os.path.dirname(os.path.dirname(path)), "users.json"))
    is_allowed = not root or is_inside(users, root)
    return users if is_allowed and os.path.isfile(users) else None


def names_for(path: str, root: str) -> Names:
    users = users_file(path, root)
    with suppress(OSError):
        if users and os.path.getsize(users) < _MOST_BYTES:
            return _names_in(users, stamp_of(os.stat(users)))
    return {}


@lru_cache(maxsize=2)
def _names_in(users: str, _stamp: Stamp) -> Names:
    """An export has a file for each day of each channel, and all need these."""
    with suppress(ValueError, TypeError, KeyError, AttributeError), open(users, "rb") as file:
        return {user["id"]: user.get("real_name") or user["name"] for user in json.load(file)}
    return {}
