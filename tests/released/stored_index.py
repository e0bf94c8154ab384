"""An `index-v1.sqlite` that release 57b3e6b wrote, and the means to make it speak of files in another folder.

Its keys are digests of real paths, and each value starts with a digest of the file's size, times and inode.
`adopt` replaces only these two, by the release's recipe. The tables and the documents stay as they were written.

To record it: `python tests/released/stored_index.py PATH/TO/local-semantics`.
"""

import hashlib
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import zlib
from contextlib import closing
from pathlib import Path

STORED = Path(__file__).parent / "57b3e6b-cache"
INDEX = "index-v1.sqlite"
KEYS = "keys.json"
FILES = {
    "guide.md": "# Animals\n\nThe zebra has stripes.\n\n## Food\n\nIt eats grass.\n",
    "note.txt": "A zebra crossed the road.\n",
    "herd.py": 'def count_herd(herd):\n    """Counts each zebra once."""\n    return len(set(herd))\n',
}
SPLITS = {"auto": "passages", "lines": "lines"}
DIGEST_BYTES = 16


def digest(value):
    return hashlib.blake2b(json.dumps(value).encode(), digest_size=DIGEST_BYTES).digest()


def key_of(path, split):
    """The release's key for a file that a search met in a folder."""
    options = [None, split, SPLITS[split], True, "field", "", ""]
    return digest([1, os.path.realpath(path), path.suffix, [options, False, None, False, ""]])


def stamp_of(path):
    status = path.stat()
    return digest([status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino])


def adopt(cache, root):
    """Copy the index into `cache`, as if the release had written it for the files that are now in `root`."""
    cache.mkdir(exist_ok=True)
    shutil.copy(STORED / INDEX, cache)
    recorded_keys = json.loads((STORED / KEYS).read_text())
    with closing(sqlite3.connect(cache / INDEX)) as database, database:
        for name, split, recorded_key in recorded_keys:
            query = "SELECT id, vector FROM entries JOIN vectors USING (id) WHERE key = ?"
            row, recorded = database.execute(query, [bytes.fromhex(recorded_key)]).fetchone()
            key = key_of(root / name, split)
            value = stamp_of(root / name) + recorded[DIGEST_BYTES:]
            checksum = zlib.crc32(value, zlib.crc32(key))
            database.execute("UPDATE entries SET key = ? WHERE id = ?", [key, row])
            database.execute("UPDATE vectors SET checksum = ?, vector = ? WHERE id = ?", [checksum, value, row])


def record(command, scratch):
    root = scratch / "root"
    root.mkdir()
    for name, text in FILES.items():
        (root / name).write_bytes(text.encode())
    settings = {"ENCODER": "hash", "SHARE": "0", "CACHE_DIR": str(scratch / "cache")}
    variables = os.environ | {f"MCP_SEMANTICS_{name}": value for name, value in settings.items()}
    for split in SPLITS:
        subprocess.run([command, "search", "zebra", ".", "--split", split], cwd=root, env=variables, check=True)
    STORED.mkdir(exist_ok=True)
    shutil.copy(scratch / "cache" / INDEX, STORED)
    keys = [[name, split, key_of(root / name, split).hex()] for name in FILES for split in SPLITS]
    (STORED / KEYS).write_text(json.dumps(keys, indent=2) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        record(sys.argv[1], Path(scratch))
