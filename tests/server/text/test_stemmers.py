"""The stemmer in Python gives the stems of the one in C, so a stored index is the same on every Python."""

import importlib
import itertools
import re
import sys

import pytest

from mcp_local_semantics.server.text.terms import new_stemmer
from rig import PROJECT

BEGINNINGS_AND_ENDINGS = {
    "english": (
        "gener commun univers organ emerg past sk d ty hop succe add new vis",
        "e s es ies ied ed eed ing ying ingly ously ational ization alize iciti ful ness ement ogist y al ity",
    ),
    "russian": ("книг дела красив бега чита", "а ами ость ейший ющий вшись лись ого ует ться ь нн"),
    "greek": ("ανθρωπ παιδ γραφ καλ", "οσ ων ακι ιζω ουμε ηκαν οντασ ματα οτεροσ ισμοσ ια"),
    "arabic": ("كتاب الكتاب وبالمدرس يكتب سيعلم فاستخدم", "ة ات ون ين ها هما وا ي كم تان"),
}


def words_in(language):
    beginnings, endings = BEGINNINGS_AND_ENDINGS[language]
    words = {beginning + ending for beginning, ending in itertools.product(beginnings.split(), endings.split())}
    if language == "english":
        for page in (PROJECT / "docs").rglob("*.md"):
            words.update(re.findall("[a-z]+", page.read_text("utf-8").lower()))
    return sorted(words)


@pytest.mark.parametrize("language", BEGINNINGS_AND_ENDINGS)
def test_the_twin_gives_the_same_stems(language, monkeypatch):
    pytest.importorskip("Stemmer")
    compiled = new_stemmer(language)
    # The twin's package hands its work to the compiled one, where it can import that.
    monkeypatch.setitem(sys.modules, "Stemmer", None)
    importlib.reload(importlib.import_module("snowballstemmer"))
    twin = new_stemmer(language)
    assert type(twin).__module__ == f"snowballstemmer.{language}_stemmer"

    words = words_in(language)
    stems = [compiled.stemWord(word) for word in words]
    assert [twin.stemWord(word) for word in words] == stems
    assert stems != words
