"""The names of Slack's users, which an export keeps in a file above its channels."""

import json
import os
import re
from contextlib import suppress

Names = dict[str, str]
"""By the users' ids."""

_DAY_OF_A_CHANNEL = re.compile(r"\d{4}-\d\d-\d\d\.json")
_MOST_BYTES = 64 << 20


def users_file(path: str, root: str) -> str | None:
    """The file that reading `path` depends on, if there is one inside the root."""
    if not path.endswith(".json") or not _DAY_OF_A_CHANNEL.fullmatch(os.path.basename(path)):
        return None
    users = os.path.realpath(os.path.join(os.path.dirname(os.path.dirname(path)), "users.json"))
    is_allowed = not root or users.startswith(os.path.join(root, ""))
    return users if is_allowed and os.path.isfile(users) else None


def names_for(path: str, root: str) -> Names:
    users = users_file(path, root)
    with suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
        if users and os.path.getsize(users) < _MOST_BYTES:
            with open(users, "rb") as file:
                return {user["id"]: user.get("real_name") or user["name"] for user in json.load(file)}
    return {}
