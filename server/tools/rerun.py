"""The command with which a person hands the corrections from a page back to classify."""

from typing import Any

import numpy as np

from ..answers.page.data import Example, Rerun
from ..answers.page.listing import MOST_CHARS
from ..corpora.corpus import Corpus
from ..semantics.sampling import sample_rows
from .call import ToolCall
from .classify import ClassifyArguments, read_teaching
from .command import command_for
from .known import known_by_index
from .teaching import Teaching

_EXAMPLES_FILE = "CORRECTIONS_FILE"
"""Stands for the name that the page chooses."""
_TEXTS_FILE = "texts.csv"
_TEACHING = ("examples", "examples_path", "examples_field", "label_field", "known", "sample")
_OF_FILES = ("texts", "paths", "split", "where", "columns", "by")


async def plan_rerun(call: ToolCall, arguments: ClassifyArguments, corpus: Corpus, page_notes: list[str]) -> Rerun:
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
    command = command_for("classify_texts", arguments.model_copy(update=changes), call.roots, *more_words)
    before_file, _, after_file = command.rpartition(_EXAMPLES_FILE)
    return Rerun(
        before_file=before_file,
        after_file=after_file,
        examples=_examples(teaching, corpus, page_notes),
        texts_file=texts_file,
    )


def _examples(teaching: Teaching, corpus: Corpus, page_notes: list[str]) -> list[Example]:
    """The lessons, or a sample if they are too much text for a page."""
    examples: list[Example] = []
    for lesson in teaching.lessons:
        # An item keeps its label only for an example with its very text.
        text = lesson.text if lesson.item is None else corpus.texts[lesson.item]
        examples.append(Example(text=text, labels=list(lesson.labels)))
    chars = sum(len(example["text"]) for example in examples)
    if chars <= MOST_CHARS:
        return examples
    kept = sample_rows(np.arange(len(examples)), len(examples) * MOST_CHARS // chars).tolist()
    page_notes.append(f"The page saves only {len(kept):,} of the {len(examples):,} examples with its corrections.")
    return [examples[position] for position in kept]


def _is_in_no_file(corpus: Corpus) -> bool:
    """Whether the items came inline or through a pipe."""
    return all(file.content is not None for file in corpus.files)
