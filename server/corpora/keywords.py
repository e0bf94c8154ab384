"""What the words of a query say of each item of a corpus, and of the file that it is in."""

import os
import posixpath
import re
from collections.abc import Sequence

import numpy as np

from ..files.file import File
from ..semantics import roles
from ..semantics.bm25 import Matches, TermLists, idf_of
from ..semantics.ranking import Evidence, Question
from ..semantics.terms import name_ids, query_terms, term_id, term_ids
from .document import Document


class Keywords:
    def __init__(
        self,
        documents: Sequence[Document],
        files: Sequence[File],
        texts: list[str],
        owners: np.ndarray,
        chosen: np.ndarray | None,
    ) -> None:
        def joined(kind: str) -> TermLists:
            ids, counts = (
                b"".join(own.arrays.get(name, b"") for own in documents) for name in (kind, f"{kind} counts")
            )
            every = TermLists(np.frombuffer(ids, np.uint32), np.frombuffer(counts, np.uint32))
            return every if chosen is None else every.select(chosen)

        self._texts, self._owners, self._files = texts, owners, len(documents)
        self.text = joined("text") if files else TermLists.of(list(map(term_ids, texts)))
        self.is_passage = np.array([document.is_passages for document in documents])[owners]
        self._knows_files = bool(self.is_passage.any())
        if self._knows_files:
            self._section, self._defined = joined("section"), joined("defined")
            sections = [name for own in documents for name in own.places.get("section", [None] * len(own.texts))]
            opens = np.array(
                [name is None or name != above for above, name in zip([None, *sections], sections, strict=False)]
            )
            self._opens = opens if chosen is None else opens[chosen]
            # The folders that all files share tell none apart.
            shared = len(posixpath.commonpath([posixpath.dirname(file.shown).lstrip("/") for file in files]))
            paths = [os.path.splitext(file.shown[shared:])[0] for file in files]
            self._paths, self._names = (
                TermLists.of([term_ids(name(path)) for path in paths]) for name in (str, roles.own_name)
            )
            self._depths = np.array([file.shown.count("/") for file in files])
            self._roles = np.array(
                [roles.role_of(file.shown[shared:], own.is_code) for file, own in zip(files, documents, strict=True)]
            )

    def evidence(self, question: Question) -> Evidence:
        ids = list(map(term_id, question.terms))
        text = self.text.match(ids)
        idf = text.idf()
        scores, most = text.weighted(idf), idf.sum()
        for literal in question.literals:
            holders, weight = self._holders(literal, question.terms, text, idf)
            scores[holders] += weight
            most += weight
        if not self._knows_files:
            return Evidence(scores / (most or 1))
        total, names = idf.sum() or 1, self._names.match(ids)
        return Evidence(
            text=scores / (most or 1),
            section=self._section.match(ids).present(idf) / total,
            defines=self._definitions(question),
            opens=self._opens * (scores > 0),
            file_text=text.grouped(self._owners, self._files).shares()[self._owners],
            path=self._paths.match(ids).present(idf)[self._owners] / total,
            name=(names.present(np.ones(len(ids))) / np.clip(names.lengths - (names.lengths > 2), 1, None)).clip(max=1)[
                self._owners
            ],
            standing=roles.standings(self._roles[self._owners], self._depths[self._owners], question.text),
        )

    def parts(self, question: Question, texts: Sequence[str]) -> np.ndarray:
        """For the parts of an item: the share of the query's terms that each has at all, rare ones counting more."""
        found = TermLists.of(list(map(term_ids, texts))).match(list(map(term_id, question.terms)))
        return found.present(idf := found.idf()) / (idf.sum() or 1)

    def _holders(self, literal: str, terms: list[str], text: Matches, idf: np.ndarray) -> tuple[np.ndarray, float]:
        """The items that have it exactly, and its weight: that of its parts once more."""
        is_part = np.isin(terms, query_terms(literal))
        version = "v?" * literal[0].isdigit()
        exact = re.compile(rf"(?<!\w)(?<!\d\.){version}{re.escape(literal)}(?![\w+#]|\.\d)", re.IGNORECASE)
        likely = np.flatnonzero(text.present(is_part.astype(float)) == is_part.sum()).tolist() if is_part.any() else []
        holders = np.array([n for n in likely if exact.search(self._texts[n])], np.intp)
        return holders, max(idf[is_part].sum(), float(idf_of(np.array(len(holders)), len(self._texts)))) if len(
            holders
        ) else 0

    def _definitions(self, question: Question) -> np.ndarray:
        """1 where an item defines a name that the query spells out; less for another letter case or a common name."""
        found = self._defined.match(np.frombuffer(name_ids(question.names), np.uint32).tolist())
        places = np.bincount(found.terms, minlength=found.width)
        return found.present(0.5 * np.maximum(places, 1) ** -0.25).clip(max=1)
