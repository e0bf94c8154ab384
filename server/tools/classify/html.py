"""The HTML page of classify_texts, with the command that hands its corrections back."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ...answers.detail import WHOLE, Detail
from ...answers.view import View
from ...html_page.data import Category, Example, MapContent, Rerun, Review
from ...html_page.listing import MOST_CHARS, choose_rows
from ...html_page.maps import Sorting, map_content, typical_texts
from ...items.ids import ids_at
from ...maths.sampling import sample_rows
from ...maths.vectors import CancelCheck, all_shown, top
from ...pipeline.call import ToolCall
from ...pipeline.command import command_for
from ...pipeline.vectors import Embedded
from ...text.keywords import count_words, distinctive_words
from .answer import Tally
from .arguments import ClassifyArguments
from .drawing import random_sample
from .finding import most_telling
from .report import Labelled
from .teaching import Teaching

_NO_LABEL = "No label"
_KEYWORDS = 6
_KEYWORD_SAMPLE = 10_000
_MOST_DOUBTFUL = 2000
"""So many are in any sample, since they are the ones to correct."""

_EXAMPLES_FILE = "CORRECTIONS_FILE"
"""Stands for the name that the page chooses."""
_TO_CHECK = 100
_TO_JUDGE = 40
_TEACHING = ("examples", "examples_path", "examples_field", "label_field", "known", "sample")
_OF_FILES = ("texts", "paths", "split", "where", "columns", "by")


def labels_content(
    call: ToolCall,
    arguments: ClassifyArguments,
    report: Labelled,
    tally_at: Callable[[Detail], Tally],
    teaching: Teaching,
    sample: Embedded,
    notes: list[str],
) -> MapContent:
    """The rows of the sample, with the counts of all. `notes` hears of what the page leaves out."""
    view = report.view.of(sample.chunk, counts_by=True)
    indices: list[int] = sample.indices.tolist()
    entries = report.results.at(indices)
    labels_of_item = report.totals.classifier.categories_of_each(entries)
    categories = _categories(view, report, indices, entries, labels_of_item, call.check_cancelled)
    sorting = Sorting(
        categories, indices, labels_of_item, sample.vectors, len(report.results.indices), report.totals.by
    )
    rerun = _rerun(call, arguments, view, teaching, notes)
    to_check = _to_check(arguments, report, teaching, indices)
    drawn: list[int] = sample.indices.searchsorted(list(to_check)).tolist()
    rows = choose_rows(len(indices), [*drawn, *top(-entries["margin"], _MOST_DOUBTFUL).tolist()])
    content = map_content("labels", view, sorting, rows, notes, call.check_cancelled)
    review = _review(report, tally_at(WHOLE), entries[rows], rerun)
    review["subject"] = arguments.find
    review["to_check"] = list(zip(rows.searchsorted(drawn).tolist(), to_check.values(), strict=True))
    content["review"] = review
    return content


def _to_check(arguments: ClassifyArguments, report: Labelled, teaching: Teaching, shown: list[int]) -> dict[int, str]:
    """The next rows of the random sample, with their ids. The page offers them, so that accuracy can be told."""
    if arguments.find:
        indices = most_telling(report.results, _TO_JUDGE)
    else:
        indices = random_sample(report.view, _TO_CHECK, teaching.drawn_items())
    return ids_at(report.view.source, list(filter(set(shown).__contains__, indices)))


def _categories(
    view: View,
    report: Labelled,
    indices: list[int],
    entries: np.ndarray,
    labels_of_item: list[list[int]],
    check_cancelled: CancelCheck,
) -> list[Category]:
    """One for each label, and a last one for the items that have none."""
    names = [*report.names, _NO_LABEL]
    sizes = [*report.totals.counts.tolist(), report.totals.unmatched]
    members: list[list[int]] = [[] for _ in names]
    for position in np.argsort(-entries["score"], kind="stable").tolist():
        for label in labels_of_item[position]:
            members[label].append(indices[position])
    step = math.ceil(len(indices) / _KEYWORD_SAMPLE)
    samples = [list(map(view.text, own[::step])) for own in members]
    keywords = distinctive_words(count_words(samples, check_cancelled), _KEYWORDS)
    categories: list[Category] = []
    for name, size, own, words in zip(names, sizes, members, keywords, strict=True):
        categories.append(
            Category(name=name, is_mixed=False, size=size, keywords=words, typical=typical_texts(view, own))
        )
    return categories


def _review(report: Labelled, tally: Tally, entries: np.ndarray, rerun: Rerun) -> Review:
    count = tally.get("count")
    runners_up: list[int | None] = entries["runner_up"].tolist()
    if len(report.names) == 1:
        runners_up = [None for _ in entries]
    return Review(
        has_tags=report.totals.classifier.has_tags,
        no_label=len(report.names),
        accuracy=tally.get("accuracy"),
        confused=tally.get("confused", []),
        count_ranges={"yes": [count["low"], count["high"]]} if count else tally.get("count_ranges", {}),
        subject=None,
        to_check=[],
        bests=entries["best"].tolist(),
        scores=all_shown(entries["score"]),
        margins=all_shown(entries["margin"]),
        runners_up=runners_up,
        given=np.flatnonzero(entries["is_given"]).tolist(),
        rerun=rerun,
    )


def _rerun(
    call: ToolCall, arguments: ClassifyArguments, view: View, teaching: Teaching, page_notes: list[str]
) -> Rerun:
    """The same job, taught by one file that has this call's examples and the corrections."""

    changes: dict[str, Any] = dict.fromkeys(_TEACHING)
    changes["html"] = None
    # Each label keeps its place, and so its key, also if it has no example.
    changes["labels"] = None if arguments.find else teaching.labels
    texts_file = None
    # The saved files are named as they are, since only the person knows where the browser puts them.
    more_words = ["--examples-path", _EXAMPLES_FILE, "--examples-field", "text", "--label-field", "label"]
    more_words += ["--html", "corrected.html"]
    is_inline_or_piped = all(file.content is not None for file in view.source.files)
    if is_inline_or_piped:
        texts_file = f"texts-{view.source.digest()[:6]}.csv"
        changes |= dict.fromkeys(_OF_FILES)
        changes["field"] = "text"
        more_words.append(texts_file)
    command = command_for(arguments.model_copy(update=changes), call.roots, *more_words)
    before_file, _, after_file = command.rpartition(_EXAMPLES_FILE)
    return Rerun(
        before_file=before_file,
        after_file=after_file,
        examples=_examples(teaching, view, page_notes),
        folder=call.roots.folders[0] if call.roots.confined and call.roots.folders else None,
        texts_file=texts_file,
    )


def _examples(teaching: Teaching, view: View, page_notes: list[str]) -> list[Example]:
    """The lessons, or a sample if they are too much text for a page."""
    ids: dict[int | None, str] = dict(ids_at(view.source, teaching.drawn_items()).items())
    examples: list[Example] = []
    for lesson in teaching.lessons:
        # An item keeps its label only for an example with its very text.
        text = lesson.text if lesson.item is None else view.text(lesson.item)
        examples.append(Example(text=text, labels=list(lesson.labels), id=ids.get(lesson.item, "")))
    chars = sum(len(example["text"]) for example in examples)
    if chars <= MOST_CHARS:
        return examples
    kept = sample_rows(np.arange(len(examples)), len(examples) * MOST_CHARS // chars).tolist()
    page_notes.append(f"The page saves only {len(kept):,} of the {len(examples):,} examples with its corrections.")
    return [examples[position] for position in kept]
