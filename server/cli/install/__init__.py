"""The commands `install` and `uninstall`."""

import argparse
import sys

import anyio

from ..terminal import printable
from .entry import new_entry
from .hosts import NAME, host_named


def run(options: argparse.Namespace) -> int:
    host = host_named(options.host)
    shown = printable(str(host.file))
    if options.command == "uninstall":
        was_there = host.remove()
        print(f"Removed {NAME} from {shown}." if was_there else f"{NAME} is not in {shown}. Nothing was changed.")
        return 0
    if options.print:
        print(f"For {shown}:", file=sys.stderr)
        print(host.printed(new_entry(options.root)))
        return 0
    entry, is_changed = host.add(new := new_entry(options.root))
    print(
        f"Wrote {NAME} to {shown}." if is_changed else f"{NAME} is already in {shown}. Nothing was changed.", flush=True
    )
    if kept := sorted(entry.get("env", {}).keys() - new.get("env", {}).keys()):
        print(f"The entry keeps its {printable(', '.join(kept))}. To drop that, run `uninstall` first.", flush=True)
    if options.root:
        print(f"It reads only {printable(entry['env']['MCP_SEMANTICS_ROOTS'])}.", flush=True)

    # The MCP client takes a second to load.
    from .proof import prove

    print(anyio.run(prove, entry))
    if host.needs_root and "MCP_SEMANTICS_ROOTS" not in entry.get("env", {}):
        print("This host has no project folder, so no file can be read. Run this again with --root FOLDER.")
    if is_changed:
        print(f"Restart {options.host} to use it.")
    return 0
