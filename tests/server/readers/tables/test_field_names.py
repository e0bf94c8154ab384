"""Which fields a caller's words name."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcp_local_semantics.server.readers.tables.names import fold, resolve_fields

FIELDS = ["Id", "Title", "Comments, if any", "a", "b", "a,b", '27" screen', "Text", "TEXT"]


@pytest.mark.parametrize(
    ("wanted", "names"),
    [
        ("title", ["Title"]),
        ("comments, if any", ["Comments, if any"]),
        ('Title,"Comments, if any"', ["Title", "Comments, if any"]),
        ("Title, Comments, if any,", ["Title", "Comments, if any"]),
        (["Comments, if any", "id,title"], ["Comments, if any", "Id", "Title"]),
        ("a,b", ["a,b"]),
        ("a,b,id", ["a", "b", "Id"]),
        ('"a,b",id', ["a,b", "Id"]),
        ('id,"27"" screen"', ["Id", '27" screen']),
        ('id,27" screen', ["Id", '27" screen']),
    ],
)
def test_a_name_may_hold_commas_and_quotes(wanted, names):
    assert resolve_fields(FIELDS, wanted) == (names, [])


@pytest.mark.parametrize(
    ("wanted", "unclear"),
    [("id,absent", "absent"), ('id, "no, such"', "no, such"), ("text", "text"), (",", ",")],
)
def test_what_names_no_field_or_two_is_given_back(wanted, unclear):
    assert resolve_fields(FIELDS, wanted).unclear == [unclear]


@given(st.lists(st.text('xy ,"', min_size=1).map(str.strip).filter(bool), min_size=2, max_size=4, unique_by=fold))
def test_a_list_in_csv_quoting_names_each_of_its_fields(endings):
    names = [f"n{number}{ending}" for number, ending in enumerate(endings)]
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(names)
    assert resolve_fields(names, line.getvalue()) == (names, [])
