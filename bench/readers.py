"""Whether documents keep their numbers and words, against LibreOffice's export and pdftotext.

python -m bench.readers FOLDER

FOLDER holds DOCX, PPTX, ODT, RTF and PDF files, such as the ordinary test files of Apache Tika and POI.
The references are kept in FOLDER/reference.
"""

import argparse
import re
import subprocess
import time
import unicodedata
from collections import Counter
from pathlib import Path

from mcp_local_semantics.server.readers import read_content
from mcp_local_semantics.server.readers.content import ReadOptions, Source, UnreadableError

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_WORD = re.compile(r"[^\W\d_]{2,}")
_EXPORTS = {".docx": "txt:Text (encoded):UTF8", ".odt": "txt:Text (encoded):UTF8", ".rtf": "txt:Text (encoded):UTF8"}


def reference_of(path: Path) -> str | None:
    """None if the other program cannot open it either."""
    folder = path.parent / "reference" / path.suffix[1:]
    folder.mkdir(parents=True, exist_ok=True)
    text = folder / f"{path.stem}.txt"
    pdf = path if path.suffix == ".pdf" else folder / f"{path.stem}.pdf"
    if not text.exists() and pdf.exists():
        subprocess.run(["pdftotext", pdf, text], capture_output=True, check=False)
    return text.read_text(encoding="utf-8-sig", errors="replace") if text.exists() else None


def export(folder: Path) -> None:
    for ending, form in (_EXPORTS | {".pptx": "pdf"}).items():
        target = folder / "reference" / ending[1:]
        if not target.exists():
            command = ["soffice", "--headless", "--convert-to", form, "--outdir", target]
            subprocess.run([*command, *sorted(folder.glob(f"*{ending}"))], capture_output=True, check=False)


def lost(pattern: re.Pattern[str], reference: str, ours: str) -> set[str]:
    """What the reference has and we do not. It writes 10⁴ as 104, so both spellings of ours count."""
    ours = unicodedata.normalize("NFKC", f"{ours} {re.sub('[_^~]', '', ours)}").lower()
    return set(pattern.findall(unicodedata.normalize("NFKC", reference).lower())) - set(pattern.findall(ours))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    export(folder)
    for ending in (".docx", ".odt", ".rtf", ".pptx", ".pdf"):
        counts = Counter[str]()
        seconds = 0.0
        for path in sorted(folder.glob(f"*{ending}")):
            reference = reference_of(path)
            if reference is None:
                continue
            counts["files"] += 1
            start = time.perf_counter()
            try:
                content = read_content(Source(path.read_bytes(), ending, True, ReadOptions()))
            except UnreadableError:
                counts["refused"] += 1
                continue
            seconds += time.perf_counter() - start
            numbers = lost(_NUMBER, reference, content.printed())
            counts["words"] += len(lost(_WORD, reference, ""))
            counts["words lost"] += len(lost(_WORD, reference, content.printed()))
            counts["whole" if not numbers else "noted" if content.notes else "silent"] += 1
            if numbers and not content.notes:
                print(f"  {path.name}: {sorted(numbers)[:8]}")
        print(ending, dict(counts), f"{seconds:.1f} s")


if __name__ == "__main__":
    main()
