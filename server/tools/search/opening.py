"""`at`: the unit at a place, a range of lines, or an outline."""

from functools import partial

from ....errors import InputError
from ...answers.report import Report
from ...items.corpus import Corpus
from ...items.places import Address, parse_address
from ...items.source import CorpusSource
from ...items.units import Unit, units_of
from ...maths.vectors import in_ten_thousandths
from ...pipeline.call import ToolCall
from ...pipeline.opening import open_view, read_paths
from ...readers.content import ReadOptions
from .arguments import SearchArguments
from .hits import Hit
from .outline import outline
from .places import NOT_CHOSEN, Spot, find_spot
from .report import Hits

NEAREST_ROWS = "In a table of this size, `context` shows the nearest rows that meet `where`."


async def open_place(call: ToolCall, arguments: SearchArguments) -> Report:
    address = parse_address(arguments.at or "")
    if address is None:
        return await outline(call, arguments)
    items = None
    if arguments.paths:
        options = ReadOptions(arguments.field or None, arguments.split, searching=True)
        items = await read_paths(call, arguments.paths, "paths", options, arguments.condition)
        call.note_once(*items.notes)
    spot = await find_spot(call, arguments, "at", items)
    corpus = spot.corpus
    offsets: list[int] = spot.offsets_in(corpus).tolist()
    if not offsets:
        raise InputError(NOT_CHOSEN)
    if arguments.context and corpus.lacks_other_rows and corpus.chosen is not None:
        call.notes.append(NEAREST_ROWS)
    view = await open_view(call, arguments, CorpusSource(corpus, spot.first_index))
    hits = await call.in_thread(partial(_hits_at, spot, offsets[0], address))
    report = Hits(view, hits, query_terms=[], items_read=len(corpus), complete=True)
    report.neighbours = arguments.context
    report.shows_way_on = True
    report.is_exact = address.last_line is not None
    if not spot.is_stale:
        call.recent_hits.remember(corpus, offsets[:1])
    return report


def _hits_at(spot: Spot, item: int, address: Address) -> list[Hit]:
    """One hit, or for a range of a table one for each row."""
    score = in_ten_thousandths(1)
    units = units_of(spot.corpus.document(item))
    if units is None:
        return [Hit(row, score) for row in _rows_up_to(spot.corpus, item, address.last_line or 0)]
    asked = units.whole.span_of_lines(address.line, address.last_line or address.line)
    if asked and address.last_line is not None:
        return [Hit(item, score, unit=Unit(asked, asked, units.at(asked[0]).name))]
    if asked and spot.corpus.document(item).is_code and address.ordinal is None and "\n" in spot.corpus.texts[item]:
        return [Hit(item, score, unit=units.at(asked[0]))]
    return [Hit(item, score, unit=units.around(spot.positions.start))]


def _rows_up_to(corpus: Corpus, first: int, last_line: int) -> range:
    sheet = corpus.document(first).sheet_around(int(corpus.positions[first]))
    stop = first + 1
    while stop < len(corpus) and corpus.owners[stop] == corpus.owners[first] and corpus.positions[stop] in sheet:
        if corpus.first_line(stop) > last_line:
            break
        stop += 1
    return range(first, stop)
