"""The commands `install` and `uninstall`."""

import argparse
import sys

import anyio

from ...settings import PREFIX
from ...text.terminal import printable
from .entry import Entry, new_entry
from .host import NAME, Host, Written
from .hosts import host_named

_ROOTS = PREFIX + "ROOTS"


def run(options: argparse.Namespace) -> int:
    host = host_named(options.host)
    if options.command == "uninstall":
        _uninstall(host)
    elif options.print:
        _print_entry(host, new_entry(options.root))
    else:
        _install(host, options.root)
    return 0


def _uninstall(host: Host) -> None:
    changed_files = host.remove()
    for file in changed_files:
        _say(f"Removed {NAME} from {file}.")
    if not changed_files:
        _say(f"{NAME} is not in {host.file}. Nothing was changed.")


def _print_entry(host: Host, entry: Entry) -> None:
    print(printable(f"For {host.file}:"), file=sys.stderr)
    print(host.printed(entry))


def _install(host: Host, roots: list[str]) -> None:
    new = new_entry(roots)
    written = host.add(new)
    _say_what_was_written(host, written, new)
    variables = written.entry.get("env", {})
    if roots:
        _say(f"It reads only {variables[_ROOTS]}.")

    # The MCP client takes a second to load.
    from .proof import prove

    proof = anyio.run(prove, written.entry)
    if written.doubt:
        _say(f"The entry starts, and {proof}")
        _say(f"But {host.title} may not read it. {written.doubt} This is the entry:")
        # Not the merged entry, to which the user may have added a secret.
        print(host.printed(new))
    else:
        _say(f"It works: {proof}")
    if host.needs_root and _ROOTS not in variables:
        _say("This host has no project folder, so no file can be read. Run this again with --root FOLDER.")
    if written.is_changed:
        _say(f"Restart {host.title} to use it.")


def _say_what_was_written(host: Host, written: Written, new: Entry) -> None:
    if written.is_changed:
        _say(f"Wrote {NAME} to {host.file}.")
    else:
        _say(f"{NAME} is already in {host.file}. Nothing was changed.")
    kept = [name for name in written.entry.get("env", {}) if name not in new.get("env", {})]
    if kept:
        _say(f"The entry keeps its {', '.join(sorted(kept))}. To drop that, run `uninstall` first.")


def _say(line: str) -> None:
    print(printable(line), flush=True)
