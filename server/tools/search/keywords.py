"""What the words of a query say of each item of a corpus, and of the file that it is in."""

import os
import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...files.file import File
from ...items.corpus import Corpus
from ...items.document import Document
from ...text.bm25 import Matches, TermLists, idf_of
from ...text.terms import name_ids, query_terms, term_id, term_ids
from . import roles
from .question import Question
from .signals import PassageEvidence, Scorer


class TermCounts(NamedTuple):
    """How often the words of one question occur in some items. Those of several chunks add up."""

    items: int
    terms: int
    holders: np.ndarray
    """For each of its terms, how many items have that."""
    literal_holders: np.ndarray
    name_holders: int = 0

    @property
    def mean_length(self) -> float:
        return self.terms / self.items

    def plus(self, other: "TermCounts") -> "TermCounts":
        return TermCounts(
            self.items + other.items,
            self.terms + other.terms,
            self.holders + other.holders,
            self.literal_holders + other.literal_holders,
            self.name_holders + other.name_holders,
        )


class Keywords:
    """The terms of a corpus's items."""

    def __init__(self, corpus: Corpus) -> None:
        self._texts = corpus.texts
        if any("text" in document.arrays for document in corpus.documents):
            self.text = _stored_terms(corpus.documents, "text", corpus.chosen)
        else:
            self.text = TermLists.of([term_ids(text) for text in corpus.texts])
        self._surroundings = None
        if corpus.has_passages:
            self._surroundings = _Surroundings(corpus)

    def counts(self, question: Question) -> TermCounts:
        matches = self.text.match([term_id(term) for term in question.terms])
        holders = np.bincount(matches.terms, minlength=matches.width)
        literal_holders = [len(self._holders(literal, question, matches)) for literal in question.literals]
        return TermCounts(len(self._texts), int(matches.lengths.sum()), holders, np.array(literal_holders, np.int64))

    def scorer(self, question: Question, whole: TermCounts | None = None) -> Scorer:
        """`whole` has the counts of all the items, if these are only some."""
        matches = self.text.match([term_id(term) for term in question.terms])
        if whole:
            matches = matches._replace(
                whole_idf=idf_of(whole.holders, whole.items), whole_mean_length=whole.mean_length
            )
        text_scores = self._text_scores(question, matches, whole)
        if self._surroundings is None:
            return Scorer(question, text_scores, None)
        return Scorer(question, text_scores, self._surroundings.evidence(question, matches, text_scores))

    def definers(self, name: str) -> np.ndarray:
        """The items that define a name of code, in this very spelling."""
        if self._surroundings is None:
            return np.empty(0, np.intp)
        return self._surroundings.defined.match([term_id(name)]).items

    def role_of(self, item: int) -> int:
        """What the item's file is for."""
        return int(self._surroundings.roles[item]) if self._surroundings else 0

    def holder_counts(self, terms: list[str]) -> np.ndarray:
        """For each term, how many items have it in their text."""
        matches = self.text.match([term_id(term) for term in terms])
        return np.bincount(matches.terms, minlength=matches.width)

    def _text_scores(self, question: Question, matches: Matches, whole: TermCounts | None) -> np.ndarray:
        """BM25 as a share of the most that the query could score. An exact literal counts its parts once more."""
        idf = matches.idf()
        scores = matches.weighted(idf)
        most = idf.sum()
        for number, literal in enumerate(question.literals):
            holders = self._holders(literal, question, matches)
            holder_count = whole.literal_holders[number] if whole else len(holders)
            if holder_count:
                rarity = float(idf_of(np.array(holder_count), whole.items if whole else len(self._texts)))
                weight = max(idf[np.isin(question.terms, query_terms(literal))].sum(), rarity)
                scores[holders] += weight
                most += weight
        return scores / (most or 1)

    def _holders(self, literal: str, question: Question, matches: Matches) -> np.ndarray:
        """The items that have a literal exactly."""
        is_part = np.isin(question.terms, query_terms(literal))
        if not is_part.any():
            return np.empty(0, np.intp)
        version_mark = "v?" if literal[0].isdigit() else ""
        exact = re.compile(rf"(?<!\w)(?<!\d\.){version_mark}{re.escape(literal)}(?![\w+#]|\.\d)", re.IGNORECASE)
        has_all_parts = matches.present(is_part.astype(float)) == is_part.sum()
        candidates = np.flatnonzero(has_all_parts).tolist()
        return np.array([index for index in candidates if exact.search(self._texts[index])], np.intp)


class _Surroundings:
    """What is known of passages beside their text: their sections, what they define, and their files."""

    def __init__(self, corpus: Corpus) -> None:
        documents = corpus.documents
        files = corpus.files
        owners = corpus.owners
        chosen = corpus.chosen
        self._owners = owners
        self._file_count = len(files)
        self._passage_files = None
        if owners[0] != owners[-1]:
            self._passage_files = np.where(corpus.is_passage, owners, -1)
        self._sections = _stored_terms(documents, "section", chosen)
        self.defined = _stored_terms(documents, "defined", chosen)
        self._opens = _opens_section(documents)
        if chosen is not None:
            self._opens = self._opens[chosen]

        paths = _without_shared_folders(files)
        stems = [os.path.splitext(path)[0] for path in paths]
        self._paths = TermLists.of([term_ids(stem) for stem in stems])
        self._names = TermLists.of([term_ids(roles.telling_name(stem)) for stem in stems])
        pairs = zip(paths, documents, strict=True)
        file_roles = np.array([roles.role_of(path, is_code=document.is_code) for path, document in pairs])
        depths = np.array([file.shown.count("/") for file in files])
        self.roles = file_roles[owners]
        # A comment inside a definition, or above one, stands for that.
        outside_definitions = np.flatnonzero((self.roles == roles.Role.SOURCE) & (self._sections.lengths == 0))
        comments = [item for item in outside_definitions.tolist() if roles.is_only_comments(corpus.texts[item])]
        self.roles[comments] = roles.Role.COMMENTS
        self._steps_deeper = roles.steps_deeper(self.roles, depths[owners])
        self._is_code = np.array([document.is_code for document in documents])[owners]

    def evidence(self, question: Question, matches: Matches, text_scores: np.ndarray) -> PassageEvidence:
        """`matches` are those of the question's terms in the items' texts."""
        terms = [term_id(term) for term in question.terms]
        idf = matches.idf()
        total = idf.sum() or 1
        owners = self._owners
        signals = {
            "section": self._sections.match(terms).present(idf) / total,
            "opens": self._opens & (text_scores > 0),
        }
        if question.names:
            signals["defines"] = self._definitions(question)
        if self._passage_files is not None:
            signals["path"] = self._paths.match(terms).present(idf)[owners] / total
            signals["name"] = self._shares_of_names(terms)[owners]
            signals["file_text"] = matches.grouped(owners, self._file_count).shares()[owners]
        aside = roles.steps_aside(self.roles, question.text)
        return PassageEvidence(signals, aside, self._steps_deeper, self._is_code, self._passage_files)

    def _shares_of_names(self, terms: list[int]) -> np.ndarray:
        """For each file, how much of its name the terms cover."""
        matches = self._names.match(terms)
        # A name of several parts has one more term: the parts joined.
        parts = np.where(matches.lengths > 2, matches.lengths - 1, matches.lengths)
        covered = matches.present(np.ones(len(terms)))
        return (covered / parts.clip(min=1)).clip(max=1)

    def _definitions(self, question: Question) -> np.ndarray:
        """1 where an item defines a name that the query spells out; less for another letter case or a common name."""
        forms = np.frombuffer(name_ids(question.names), np.uint32).tolist()
        matches = self.defined.match(forms)
        definitions = np.bincount(matches.terms, minlength=matches.width).clip(min=1)
        return matches.present(0.5 * definitions**-0.25).clip(max=1)


def shares_of_terms(question: Question, texts: Sequence[str]) -> np.ndarray:
    """For the parts of one item: the share of the query's terms that each has at all, rare ones counting more."""
    lists = TermLists.of([term_ids(text) for text in texts])
    matches = lists.match([term_id(term) for term in question.terms])
    idf = matches.idf()
    return matches.present(idf) / (idf.sum() or 1)


def _stored_terms(documents: Sequence[Document], name: str, chosen: np.ndarray | None) -> TermLists:
    ids = b"".join(document.arrays.get(name, b"") for document in documents)
    counts = b"".join(document.arrays.get(f"{name} counts", b"") for document in documents)
    lists = TermLists(np.frombuffer(ids, np.uint32), np.frombuffer(counts, np.uint32))
    return lists if chosen is None else lists.select(chosen)


def _opens_section(documents: Sequence[Document]) -> np.ndarray:
    sections: list[str | None] = []
    for document in documents:
        sections += document.places.get("section") or [None] * len(document.texts)
    above = [None, *sections[:-1]]
    return np.array([section is None or section != before for before, section in zip(above, sections, strict=True)])


def _without_shared_folders(files: Sequence[File]) -> list[str]:
    """The files' paths. The folders that all of them share tell none apart."""
    folders = [posixpath.dirname(file.shown).lstrip("/") for file in files]
    shared_chars = len(posixpath.commonpath(folders))
    return [file.shown[shared_chars:] for file in files]
