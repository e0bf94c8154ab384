"""The HTML page: one file in which a person looks at a report, and corrects it."""

import base64
import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from datetime import date
from importlib import resources
from string import Template

from ..files.file import File
from ..text.wording import well_formed
from . import web
from .data import About, Source

_LISTED_SOURCES = 200

_ENTRY_MODULE = "main.js"
_IMPORT = re.compile(r"^import [^;]+;\n", re.MULTILINE)
_IDENTITY_DIGITS = 16
_ARGUMENT = re.compile(r"`|\w=\w|duplicate_of")
_ADVICE = re.compile(r"[;,] (?:set|see|adapt=|leave|for rows|`split`)[^;]*\.$")


def about_of(files: Sequence[File], model: str | None, where: str, notes: list[str], *, complete: bool) -> About:
    modified_of_path = {file.shown: file.modified for file in files}
    sources = [Source(path=path, modified=modified) for path, modified in modified_of_path.items()]
    return About(
        sources=sources[:_LISTED_SOURCES],
        source_count=len(sources),
        # With the time of day, the same call would name another file each time.
        date=date.today().isoformat(),
        model=model,
        where=where,
        notes=list(filter(None, map(_for_a_person, dict.fromkeys(notes)))),
        complete=complete,
    )


def _for_a_person(note: str) -> str:
    """Without the sentences and clauses that tell a caller which argument to set."""
    sentences = [_ADVICE.sub(".", sentence) for sentence in re.split(r"(?<=\.) (?=[A-Z`])", note)]
    return " ".join(sentence for sentence in sentences if not _ARGUMENT.search(sentence))


def page_text(about: About, content: Mapping[str, object]) -> str:
    """The whole HTML file."""
    style = "\n".join(_sources(".css").values())
    script = _script()
    content_json = _as_json(content)
    # The browser keeps corrections under this name, so they belong to these very results.
    identity = hashlib.sha256(content_json.encode()).hexdigest()[:_IDENTITY_DIGITS]
    data = f'{{"identity":"{identity}","about":{_as_json(about)},"content":{content_json}}}'
    template = Template(_sources(".html")["page.html"])
    return template.substitute(
        policy=_policy(style, script),
        style=f"<style>{style}</style>",
        data=f'<script id="data" type="application/json">{data}</script>',
        script=f'<script type="module">{script}</script>',
    )


def _sources(ending: str) -> dict[str, str]:
    """The files of one kind, in the order of their names."""
    files = {file.name: file for file in resources.files(web).iterdir() if file.name.endswith(ending)}
    return {name: files[name].read_text(encoding="utf-8") for name in sorted(files)}


def _script() -> str:
    """The modules as one. They share a scope then, and only the entry module may use another as it loads."""
    modules = _sources(".js")
    entry = modules.pop(_ENTRY_MODULE)
    return _IMPORT.sub("", "\n".join([*modules.values(), entry]))


def _as_json(value: object) -> str:
    """JSON without a `<`, so that no text can end its script element."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    return well_formed(text).replace("<", "\\u003c")


def _policy(style: str, script: str) -> str:
    directives = [
        "default-src 'none'",
        f"script-src {_hash_source(script)}",
        f"style-src {_hash_source(style)}",
        # The icon, without which a browser would ask for one.
        "img-src data:",
        "base-uri 'none'",
        "form-action 'none'",
        # No string can become markup.
        "require-trusted-types-for 'script'",
    ]
    return "; ".join(directives)


def _hash_source(text: str) -> str:
    digest = hashlib.sha256(text.encode()).digest()
    return f"'sha256-{base64.b64encode(digest).decode()}'"
