"""Where the header of a CSV file is found, on files that people published and labelled.

    python -m bench.headers POLLOCK/survey

POLLOCK is a checkout of github.com/HPI-Information-Systems/Pollock. Its labels say whether a file has lines above its
header, and whether it has a header at all. The files are halved by their names, and weights are chosen on the first half.
"""

import json
import sys
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from mcp_local_semantics.server.readers.content import UnreadableError
from mcp_local_semantics.server.readers.decoding import decode
from mcp_local_semantics.server.readers.tables.delimited import read_delimited

HEAD_BYTES = 30_000


def verdicts(survey: Path) -> Iterator[tuple[int, str, bool]]:
    """For each file with one table: its half, its kind, and whether it was read as that."""
    for path in sorted((survey / "csv").iterdir()):
        labels = json.loads((survey / "annotations" / f"{path.name}_annotations.json").read_text())
        if labels["table_multiple_tables"] or labels["table_multirow_header"]:
            continue
        try:
            table = read_delimited(decode(path.read_bytes()[:HEAD_BYTES]).text, None)
        except UnreadableError:
            continue
        half = zlib.crc32(path.name.encode()) % 2
        is_in_doubt = any("if it is data" in note for note in table.notes)
        if labels["table_no_header"]:
            yield half, "no header: the note says that it may be data", is_in_doubt
        elif labels["table_preamble_rows"]:
            yield half, "a title: the header is found below it", bool(table.outside_rows)
        else:
            yield half, "a header in the first row: it is found there", not table.outside_rows
            yield half, "a header in the first row: no note doubts it", not is_in_doubt


def main() -> None:
    results: dict[tuple[int, str], list[bool]] = defaultdict(list)
    for half, kind, is_right in verdicts(Path(sys.argv[1])):
        results[half, kind].append(is_right)
    for (half, kind), own in sorted(results.items()):
        print(f"half {half + 1}  {sum(own) / len(own):.3f} of {len(own):5,}  {kind}")


if __name__ == "__main__":
    main()
