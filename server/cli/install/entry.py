"""The command and the variables that start this very installation."""

import json
import os
import shutil
import sys
import sysconfig
from importlib.metadata import distributions
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ....errors import InputError
from ....workers import VERSION
from ....workers.addresses import without_secrets
from ...settings import PREFIX, SECRETS, Settings

Entry = dict[str, Any]

_COMMAND = "local-semantics"
_DISTRIBUTION = "mcp-local-semantics"
_EXTRAS = {"parquet": "pyarrow", "ray": "ray", "torch": "sentence_transformers"}
# Hosts pass a server few variables, and without these it would not find the model that was just fetched.
_ALSO_KEPT = ("HF_HOME", "HF_HUB_CACHE", "RAY_ADDRESS")
# uvx and pipx may ask their index at each start.
_FOR_INSTALLERS = ("SSL_CERT_FILE", "PIP_CERT", "UV_NATIVE_TLS", "UV_SYSTEM_CERTS", "UV_CACHE_DIR")


def new_entry(roots: list[str]) -> Entry:
    """With the settings that are in force now. No secret is written."""
    if missing := [root for root in roots if not os.path.isdir(os.path.expanduser(root)) or os.pathsep in root[2:]]:
        raise InputError(f"--root {missing[0]} is not a folder, or has '{os.pathsep}' in its name. Give another.")
    settings = Settings.load(**({"roots": roots} if roots else {}))
    if without_secrets(settings.remote_url) != settings.remote_url:
        raise InputError(
            f"{PREFIX}REMOTE_URL may hold a secret, and none is written. Put the key in {PREFIX}REMOTE_KEY."
        )
    given = {name: getattr(settings, name) for name in sorted(settings.model_fields_set - set(SECRETS))}
    env = {PREFIX + name.upper(): _as_variable(name, value) for name, value in given.items()}
    command, *args = _command_line()
    kept = _ALSO_KEPT + _FOR_INSTALLERS * ("run" in args)
    env |= {name: os.environ[name] for name in kept if os.environ.get(name)}
    return {"command": command, "args": args} | ({"env": env} if env else {})


def _as_variable(name: str, value: Any) -> str:
    if isinstance(value, tuple):
        return (os.pathsep if name == "roots" else ",").join(map(str, value))
    # A path is made absolute, since the host starts the server in another folder.
    return str(value) if name in ("model", "cache_dir") else os.environ.get(PREFIX + name.upper(), str(value)).strip()


def _command_line() -> list[str]:
    """By full paths, since hosts seldom have the shell's PATH."""
    parts = Path(sys.prefix).parts
    # uvx and `pipx run` may remove this environment, so the host must have them make it again.
    if any(part.startswith("archive-v") for part in parts) and (uv := os.environ.get("UV") or shutil.which("uv")):
        return [uv, "tool", "run", "--from", _source(), _COMMAND, "serve"]
    if "pipx" in parts and "venvs" not in parts and (pipx := shutil.which("pipx")):
        return [pipx, "run", "--spec", _source(), _COMMAND, "serve"]
    if script := shutil.which(_COMMAND, path=sysconfig.get_path("scripts")):
        return [script, "serve"]
    return [sys.executable, "-P", "-m", "mcp_local_semantics.server"]


def _source() -> str:
    """Where this installation came from, as its installer recorded it."""
    # A checkout on the import path has a second record, without an origin.
    records = (own.read_text("direct_url.json") for own in distributions(name=_DISTRIBUTION))
    origin = json.loads(next(filter(None, records), "{}"))
    extras = ",".join(extra for extra, module in _EXTRAS.items() if find_spec(module))
    name = f"{_DISTRIBUTION}[{extras}]" if extras else _DISTRIBUTION
    if vcs := origin.get("vcs_info"):
        return f"{name} @ {vcs['vcs']}+{origin['url']}@{vcs['commit_id']}"
    return f"{name} @ {origin['url']}" if origin else f"{name}=={VERSION}"
