"""The index, a stopped job and a corrections file as release b571b47 wrote them, and the means to use them elsewhere.

A job's folder is named after real paths and times. `adopt_job` replaces only those, by the release's recipe.
To record them: `python tests/released/stored_by_b571b47.py PYTHON_OF_THE_RELEASE`.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).parent.parent)

from large_table import LABELS, TABLE, write_csv

from released.stored_index import FILES, SPLITS

STORED = Path(__file__).parent / "b571b47-cache"
DONE_CHUNKS = 5
JOBS = {
    "labels": ["classify", *(f"--label={label}" for label in LABELS)],
    "groups": ["cluster", "--groups=3"],
    "vectors": ["compare", "--duplicates-above=0.85"],
}
CORRECTED = ["=fruit, but a boat", "drill hammer", "pear plum"]

KILLED = f"""
import json, os, sys
from mcp_local_semantics.server import limits
from mcp_local_semantics.server.cli.main import main
from mcp_local_semantics.server.corpora import large_tables
from mcp_local_semantics.server.streaming import checkpoints, classify, cluster, job

limits.ITEMS, large_tables.CHUNK_ROWS, classify.SAMPLE_ITEMS, cluster.SAMPLE_ITEMS = 200, 50, 100, 100
add, job_folder, added = checkpoints.Checkpoints.add, job.job_folder, []

def add_or_die(self, array):
    add(self, array)
    added.append(array)
    if len(added) == {DONE_CHUNKS}:
        os._exit(9)

def told(cache_dir, identity):
    print(json.dumps(identity[:3] + identity[4:]), flush=True)
    return job_folder(cache_dir, identity)

checkpoints.Checkpoints.add, job.job_folder = add_or_die, told
main()
"""


def adopt_job(cache, path, step):
    """Put the job into `cache`, as if the release had been stopped on the table at `path`, in the working folder."""
    version, tool, arguments, fingerprint = json.loads((STORED / f"{step}.json").read_text())
    files = [[os.path.realpath(path), path.name, [path.stat().st_size, path.stat().st_mtime_ns]]]
    identity = json.dumps([version, tool, arguments, files, fingerprint])
    folder = cache / "jobs-v1" / hashlib.sha256(identity.encode()).hexdigest()[:16]
    folder.mkdir(parents=True)
    return Path(shutil.copy(STORED / step, folder))


def record(python, scratch):
    from playwright.sync_api import sync_playwright

    def run(words, cache):
        settings = {"ENCODER": "hash", "SHARE": "0", "CACHE_DIR": str(scratch / cache)}
        variables = os.environ | {f"MCP_SEMANTICS_{name}": value for name, value in settings.items()}
        return subprocess.run(words, cwd=root, env=variables, stdout=subprocess.PIPE, text=True).stdout

    root = scratch / "root"
    root.mkdir()
    STORED.mkdir(exist_ok=True)
    command = Path(python).with_name("local-semantics")
    for name, text in FILES.items():
        (root / name).write_bytes(text.encode())
    for split in SPLITS:
        run([command, "search", "zebra", ".", "--split", split], "index")
    shutil.copy(scratch / "index" / "index-v1.sqlite", STORED)

    write_csv(root / "t.csv", TABLE)
    for step, words in JOBS.items():
        (STORED / f"{step}.json").write_text(run([python, "-c", KILLED, *words, "t.csv", "--field=text"], step))
        [checkpoints] = (scratch / step).glob(f"jobs-v1/*/{step}")
        shutil.copy(checkpoints, STORED)

    write_csv(root / "few.csv", [{"text": text} for text in CORRECTED])
    run([command, *JOBS["labels"], "few.csv", "--html=page.html"], "page")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto((root / "page.html").as_uri())
        page.get_by_text(CORRECTED[0], exact=True).last.click()
        page.keyboard.press("3")
        with page.expect_download() as download:
            page.click("#save-corrections")
        download.value.save_as(STORED / "corrections.csv")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        record(sys.argv[1], Path(scratch))
