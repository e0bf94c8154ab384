"""The entry for a host's settings: the command and the variables that start this very installation."""

import json
import os
import sys
import sysconfig
from importlib.metadata import distributions
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ....errors import InputError
from ....workers import VERSION
from ....workers.addresses import without_secrets
from ...files.programs import find_program
from ...settings import PREFIX, SECRETS, Settings

Entry = dict[str, Any]
"""`command`, `args` and `env`, and whatever else the user or the host has put there."""

_COMMAND = "local-semantics"
_DISTRIBUTION = "mcp-local-semantics"
_MODULE_OF_EXTRA = {
    "large": "usearch",
    "onnx": "onnxruntime",
    "parquet": "pyarrow",
    "ray": "ray",
    "torch": "sentence_transformers",
}

# Hosts pass a server few variables. Without these it would use other folders than the command line does.
_FOLDER_VARIABLES = ("XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE")
# Without these it could not fetch a further model, or reach its cluster.
_NETWORK_VARIABLES = ("HF_ENDPOINT", "SSL_CERT_FILE", "RAY_ADDRESS")
# It works around a crash in NumPy on some processors.
_MATHS_VARIABLES = ("OPENBLAS_CORETYPE",)
# uvx and pipx may look for their Python, and ask their index, at each start.
_RUNNER_VARIABLES = (
    "PIP_CERT",
    "UV_CACHE_DIR",
    "UV_NATIVE_TLS",
    "UV_PYTHON_INSTALL_DIR",
    "UV_SYSTEM_CERTS",
    "XDG_DATA_HOME",
)


def new_entry(roots: list[str]) -> Entry:
    """An entry with the settings that are in force now. It holds no secret."""
    for root in roots:
        _check_root(root)
    settings = Settings.load(roots=roots) if roots else Settings.load()
    variables = {f"{PREFIX}ANSWERS": "text"} | _variables_of(settings)
    variables |= _inherited(_FOLDER_VARIABLES + _NETWORK_VARIABLES + _MATHS_VARIABLES)

    line = _line_through_runner()
    if line:
        variables |= _inherited(_RUNNER_VARIABLES)
    else:
        line = _direct_line()

    return {"command": line[0], "args": line[1:], "env": variables}


def _check_root(root: str) -> None:
    is_folder = os.path.isdir(os.path.expanduser(root))
    if not is_folder or os.pathsep in root:
        raise InputError(f"--root {root} is not a folder, or has '{os.pathsep}' in its name. Give another.")


def _variables_of(settings: Settings) -> dict[str, str]:
    if without_secrets(settings.remote_url) != settings.remote_url:
        raise InputError(
            f"{PREFIX}REMOTE_URL may hold a secret, and none is written. Put the key in {PREFIX}REMOTE_KEY."
        )
    names = sorted(settings.model_fields_set.difference(SECRETS))
    return {PREFIX + name.upper(): _as_variable(settings, name) for name in names}


def _as_variable(settings: Settings, name: str) -> str:
    value = getattr(settings, name)
    # The settings have made paths absolute, as they must be: the host starts the server in another folder.
    if name == "roots":
        return os.pathsep.join(map(str, value))
    if name in ("model", "cache_dir"):
        return str(value)
    return os.environ.get(PREFIX + name.upper(), str(value))


def _inherited(names: tuple[str, ...]) -> dict[str, str]:
    """Those of the variables that are set here, except for an address with a password in it."""
    variables: dict[str, str] = {}
    for name in names:
        value = os.environ.get(name, "")
        has_secret = value.startswith("http") and without_secrets(value) != value
        if value and not has_secret:
            variables[name] = value
    return variables


def _direct_line() -> list[str]:
    """The command by its full path, since hosts seldom have the shell's PATH."""
    script = find_program(_COMMAND, [sysconfig.get_path("scripts")])
    if script:
        return [script, "serve"]
    return [sys.executable, "-P", "-m", "mcp_local_semantics.server"]


def _line_through_runner() -> list[str] | None:
    """The command under uvx or `pipx run`, which may remove this environment and must then make it again.

    It names this Python, since the runner would otherwise take the newest that it finds under the host.
    """
    folders = Path(sys.prefix).parts
    if any(folder.startswith("archive-v") for folder in folders):
        uv = os.environ.get("UV") or find_program("uv")
        version = sysconfig.get_python_version()
        if uv:
            return [uv, "tool", "run", "--from", _requirement(), "--python", version, _COMMAND, "serve"]
    if "pipx" in folders and "venvs" not in folders:
        pipx = find_program("pipx")
        python = getattr(sys, "_base_executable", sys.executable)
        if pipx:
            return [pipx, "run", "--spec", _requirement(), "--python", python, _COMMAND, "serve"]
    return None


def _requirement() -> str:
    """What to install to get this installation again."""
    extras = [extra for extra, module in _MODULE_OF_EXTRA.items() if find_spec(module)]
    name = _DISTRIBUTION
    if extras:
        name += f"[{','.join(extras)}]"
    origin = _origin()
    if origin is None:
        return f"{name}=={VERSION}"
    repository = origin.get("vcs_info")
    if repository:
        return f"{name} @ {repository['vcs']}+{origin['url']}@{repository['commit_id']}"
    return f"{name} @ {origin['url']}"


def _origin() -> dict[str, Any] | None:
    """Where the installer recorded that it came from. None for an index."""
    # A checkout on the import path is a second distribution, without an origin.
    for distribution in distributions(name=_DISTRIBUTION):
        recorded = distribution.read_text("direct_url.json")
        if recorded:
            return json.loads(recorded)
    return None
