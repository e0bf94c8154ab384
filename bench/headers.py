"""Where the data of a CSV file begins, on files that people published and that Pollock's authors labelled.

    python -m bench.headers POLLOCK/survey_sample

POLLOCK is a checkout of github.com/HPI-Information-Systems/Pollock. The files are halved by their names.
"""

import json
import sys
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from mcp_local_semantics.server.readers.decoding import decode
from mcp_local_semantics.server.readers.tables.delimited import read_delimited


def verdicts(sample: Path) -> Iterator[tuple[Path, str, bool]]:
    """Each file with its kind, and whether it was read as that."""
    for path in sorted((sample / "csv").iterdir()):
        labels = json.loads((sample / "parameters" / f"{path.name}_parameters.json").read_text())
        table = read_delimited(decode(path.read_bytes()).text, None)
        is_in_doubt = any("if it is data" in note for note in table.notes)
        header_lines = int(labels["header_lines"])
        title_lines = int(labels["preamble_lines"])
        if not header_lines:
            yield path, "no header: a note says that its first row may be data", is_in_doubt
        elif title_lines:
            yield path, "a title: the header is found below it", bool(table.outside_rows)
        else:
            yield path, "no title: the header is found at the top", not table.outside_rows
            yield path, "no title: no note doubts the header", not is_in_doubt


def main() -> None:
    results: dict[tuple[str, int], list[bool]] = defaultdict(list)
    for path, kind, is_right in verdicts(Path(sys.argv[1])):
        results[kind, zlib.crc32(path.name.encode()) % 2].append(is_right)
    for (kind, half), own in sorted(results.items()):
        print(f"half {half + 1}  {sum(own):3} of {len(own):3}  {kind}")


if __name__ == "__main__":
    main()
