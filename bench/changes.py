"""Whether `changes` lists every seeded edit of real documents, and nothing else, within and across formats."""

import argparse
import random
import re
import tempfile
import textwrap
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple
from xml.sax.saxutils import escape

from mcp_local_semantics import Semantics

from .harness import cache_folder, read_jsonl, report

_EDITS_OF_EACH_KIND = {"changed": 6, "added": 2, "removed": 2, "moved": 2}
_MOST_PARAGRAPHS = 80


class SeededEdit(NamedTuple):
    """An edit, and the paragraph by which its entry is known."""

    kind: str
    paragraph: str
    word: str = ""


def write_markdown(path: Path, paragraphs: list[str], width: int) -> None:
    numbered = [textwrap.fill(f"{number}. {text}", width) for number, text in enumerate(paragraphs, 1)]
    path.write_text("\n\n".join(numbered), "utf-8")


def write_plain(path: Path, paragraphs: list[str], width: int) -> None:
    path.write_text("\n\n".join(textwrap.fill(text, width) for text in paragraphs), "utf-8")


def write_word(path: Path, paragraphs: list[str], width: int) -> None:
    import docx

    document = docx.Document()
    for text in paragraphs:
        document.add_paragraph(text, "List Number")
    document.save(str(path))


def write_pdf(path: Path, paragraphs: list[str], width: int) -> None:
    from reportlab.lib.styles import getSampleStyleSheet
    from reportlab.platypus import Paragraph, SimpleDocTemplate

    def draw_margins(canvas: Any, document: Any) -> None:
        canvas.drawString(72, 800, "Draft for review")
        canvas.drawString(72, 30, f"Page {document.page}")

    style = getSampleStyleSheet()["BodyText"]
    story = [Paragraph(escape(f"{number}. {text}"), style) for number, text in enumerate(paragraphs, 1)]
    document = SimpleDocTemplate(str(path), rightMargin=width)
    document.build(story, onFirstPage=draw_margins, onLaterPages=draw_margins)


WRITERS: dict[str, Callable[[Path, list[str], int], None]] = {
    ".md": write_markdown,
    ".txt": write_plain,
    ".docx": write_word,
    ".pdf": write_pdf,
}
FORMAT_PAIRS = (
    (".md", ".md"),
    (".txt", ".txt"),
    (".docx", ".md"),
    (".pdf", ".docx"),
    (".txt", ".pdf"),
    (".pdf", ".pdf"),
)


def real_documents(data: Path) -> list[list[str]]:
    """Wikipedia's articles and Python's FAQ, as distinct paragraphs that a PDF's standard fonts can show."""
    articles = read_jsonl(data / "squad/articles.jsonl")
    documents = [[paragraph["text"] for paragraph in article["paragraphs"]] for article in articles]
    for page in read_jsonl(data / "python-faq/files.jsonl"):
        paragraphs = page["text"].split("\n\n")
        documents.append([text for text in paragraphs if re.match(r"[A-Z]\w* \w+ .*\w.* \w", text)])
    cleaned = [[" ".join(text.split()) for text in document if _is_latin(text)] for document in documents]
    distinct = [list(dict.fromkeys(document))[:_MOST_PARAGRAPHS] for document in cleaned]
    return [document for document in distinct if len(document) >= 20]


def _is_latin(text: str) -> bool:
    return text.encode("cp1252", "replace").decode("cp1252") == text


def edited(old: list[str], foreign: list[str], draw: random.Random) -> tuple[list[str], list[SeededEdit]]:
    """A new version, with words and paragraphs from `foreign`."""
    kinds = list(Counter(_EDITS_OF_EACH_KIND).elements())
    additions = draw.sample(foreign, len(kinds))
    new = list(old)
    edits: list[SeededEdit] = []
    for kind, paragraph, addition in zip(kinds, draw.sample(old, len(kinds)), additions, strict=True):
        position = new.index(paragraph)
        if kind == "changed":
            word = draw.choice([word for word in _words(addition) if word not in paragraph] or ["zebra"])
            replaced = draw.choice(list(re.finditer(r"(?<!\S)[A-Za-z]+(?!\S)", paragraph)))
            new[position] = paragraph[: replaced.start()] + word + paragraph[replaced.end() :]
            edits.append(SeededEdit(kind, new[position], word))
        elif kind == "added":
            new.insert(position, addition)
            edits.append(SeededEdit(kind, addition))
        else:
            del new[position]
            if kind == "moved":
                new.insert((position + len(new) // 2) % len(new), paragraph)
            edits.append(SeededEdit(kind, paragraph))
    return new, edits


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z]{3,}", text)


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text))


def score(answer: Any, edits: list[SeededEdit]) -> Counter[str]:
    """How many edits are listed, how many of them under their own kind, and how many entries are of no edit."""
    new_texts = {item["index"]: item["text"] for item in answer.get("items", [])}
    old_texts = {item["index"]: item["text"] for item in answer.get("against_items", [])}
    listed: set[SeededEdit] = set()
    named: set[SeededEdit] = set()
    untouched = 0
    for entry in answer["result"]:
        text = old_texts[entry["b"]] if entry["a"] is None else new_texts[entry["a"]]
        its_edits = [edit for edit in edits if _letters(text) in _letters(edit.paragraph)]
        untouched += not its_edits
        listed.update(its_edits)
        differs = " ".join(entry["differs"])
        named.update(edit for edit in its_edits if edit.kind == entry["change"] and edit.word in differs)
    return Counter({"listed": len(listed), "with their kind and word": len(named), "untouched listed": untouched})


def measure(semantics: Semantics, scratch: Path, documents: list[list[str]], endings: tuple[str, str]) -> Counter[str]:
    draw = random.Random(str(endings))
    new_path = scratch / f"new{endings[0]}"
    old_path = scratch / f"old{endings[1]}"
    counts: Counter[str] = Counter()
    for number, old in enumerate(documents):
        new, edits = edited(old, documents[number - 1], draw)
        WRITERS[new_path.suffix](new_path, new, 66)
        WRITERS[old_path.suffix](old_path, old, 100)
        answer = semantics.compare(paths=[str(new_path)], against=[str(old_path)], changes=True)
        counts.update(edits=len(edits), untouched=len(set(old) & set(new)) - _EDITS_OF_EACH_KIND["moved"])
        counts.update(score(answer, edits))
    return counts


def main(data: Path, kept: Path | None) -> None:
    documents = real_documents(data)
    rows: list[dict[str, Any]] = []
    with tempfile.TemporaryDirectory() as scratch, cache_folder(kept) as cache, Semantics(cache_dir=cache) as semantics:
        for endings in FORMAT_PAIRS:
            counts = measure(semantics, Path(scratch), documents, endings)
            rows.append({"new": endings[0], "old": endings[1], "documents": len(documents), **counts})
    report("changes", rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--cache", type=Path, help="a cache folder to keep, so that the next run encodes nothing")
    options = parser.parse_args()
    main(options.data.resolve(), options.cache)
