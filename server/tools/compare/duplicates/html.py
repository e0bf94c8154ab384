"""The HTML page of one list."""

from typing import cast

from ....html_page.data import PagePair
from ....html_page.pairs import Pairing
from ..differences import Differ
from ..linkage.fields import rows_at
from ..linkage.verdicts import pair_id
from .report import Duplicates, OneList

_CUT_OF_A_PREVIEW = 0.95


def pairing_of(report: OneList, fields: list[str]) -> Pairing:
    """An exact copy is paired with its first, so that it is a repeat at any cut-off."""
    corpus = report.view.corpus
    rows = rows_at(corpus, range(len(corpus)), fields)
    first_with = {row: index for index, row in reversed(list(enumerate(rows)))}
    pairs: dict[tuple[int, int], PagePair] = {}
    for pair in report.listed_pairs():
        earlier, later = first_with[rows[cast(int, pair["a"])]], cast(int, pair["b"])
        score = pair["score"]
        sureness = pair.get("confidence", score)
        if first_with[rows[later]] != later:
            earlier, score, sureness = first_with[rows[later]], 1, 1
        pairs[earlier, later] = PagePair(left=earlier, right=later, score=score, sureness=sureness)
    ends = list(pairs)
    differ = Differ()

    def details(position: int) -> PagePair:
        earlier, later = ends[position]
        return PagePair(
            id=pair_id(rows[earlier], rows[later]), differs=differ(corpus.texts[earlier], corpus.texts[later])
        )

    cut = report.cut if isinstance(report, Duplicates) else _CUT_OF_A_PREVIEW
    kind = "duplicates" if report.confidence is None else "entities"
    return Pairing(kind, report.view, report.view, list(pairs.values()), details, {}, cut)
