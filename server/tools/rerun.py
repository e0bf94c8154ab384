"""The command with which a person hands the corrections from a page back to classify."""

from typing import Any

from ..answers.page.data import Example, Rerun
from ..corpora.corpus import Corpus
from .call import ToolCall
from .classify import ClassifyArguments, read_teaching
from .command import command_for
from .known import known_by_index

_EXAMPLES_FILE = "corrections.csv"
_TEXTS_FILE = "texts.csv"
_TEACHING = ("examples", "examples_path", "examples_field", "label_field", "known", "sample")
_OF_FILES = ("texts", "paths", "split", "where", "columns", "by")


async def plan_rerun(call: ToolCall, arguments: ClassifyArguments, corpus: Corpus) -> Rerun:
    """The same job, taught by one file that has this call's examples and the corrections."""
    notes = list(call.notes)
    try:
        teaching = await read_teaching(call, arguments, corpus, known_by_index(arguments.known or {}, corpus))
    finally:
        # They were said when the tool read the same.
        call.notes[:] = notes

    changes: dict[str, Any] = dict.fromkeys(_TEACHING)
    changes["html"] = None
    texts_file = None
    # The saved files are named as they are, since only the person knows where the browser puts them.
    more_words = ["--examples-path", _EXAMPLES_FILE, "--examples-field", "text", "--label-field", "label"]
    more_words += ["--html", "corrected.html"]
    if _is_in_no_file(corpus):
        texts_file = _TEXTS_FILE
        changes |= dict.fromkeys(_OF_FILES)
        changes["field"] = "text"
        more_words.append(_TEXTS_FILE)
    return Rerun(
        command=command_for("classify_texts", arguments.model_copy(update=changes), call.roots, *more_words),
        examples=[Example(text=lesson.text, labels=list(lesson.labels)) for lesson in teaching.lessons],
        examples_file=_EXAMPLES_FILE,
        texts_file=texts_file,
    )


def _is_in_no_file(corpus: Corpus) -> bool:
    """Whether the items came inline or through a pipe."""
    return all(file.content is not None for file in corpus.files)
