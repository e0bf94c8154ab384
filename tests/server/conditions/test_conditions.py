"""What a condition makes of cells as people spell them."""

import pytest

from mcp_local_semantics.errors import InputError
from mcp_local_semantics.server.conditions.columns import Columns

COLUMNS = {
    "id": ["007", "7", "010"],
    "code": ["500", "404", "503"],
    "phone": ["+4930123", "+3312345", "+4989123"],
    "ver": ["3.10", "3.1", "3.9"],
    "done": ["true", "false", "true"],
    "word": ["true", "1", " c0 = 007"],
    "us": ["11/30/2026 2:00 PM", "12/01/2026 9:00 AM", "11/02/2026 12:00 AM"],
    "jira": ["30/Nov/26 2:00 PM", "31/Oct/26 9:00 AM", "01/Nov/26 1:00 AM"],
    "apache": ["30/Nov/2026:23:30:00 -0800", "01/Dec/2026:00:10:00 -0800", "01/Nov/2026:00:10:00 -0800"],
    "at": ["2026-11-30T23:30:00-08:00", "2026-12-01T01:00:00.250+01:00", "2026-12-01T00:30:00Z"],
    "iso": ["2026-10-20 09:00", "2026-11-01 19:00", "2026-11-03 00:00"],
    "printed": ["Tue Nov 10 23:06:00 UTC 2026", "Thu Oct  1 08:00:00 UTC 2026", "Nov 2nd, 2026 at 11:06 PM"],
    "short": ["26/10/20", "26/11/02", "25/11/25"],
    "status": ["Open", "Closed", "closed"],
    "closed": ["", "x", "closed"],
    "vip": ["Yes", "No", ""],
    "price": ["$50", "$2,000", "$7"],
    "ts": ["1795996800", "1796083200000", "1795996800.5"],
}
CELLS = [dict(zip(COLUMNS, cells, strict=True)) for cells in zip(*COLUMNS.values(), strict=True)]
CASES = [
    ("code LIKE '5%'", [0, 2], ""),
    ("code NOT LIKE '5%' AND code > 3", [1], ""),
    ("phone LIKE '+49%'", [0, 2], ""),
    ("substr(phone, 1, 3) = '+33'", [1], ""),
    ("length(ver) = 4", [0], ""),
    ("id = '007' AND code > 3", [0], ""),
    ("007 = id", [0], "leading zeros count"),
    ("id BETWEEN 005 AND 9", [0, 1], ""),
    ("done = 'true' AND word = 'true'", [0], ""),
    ("id != 7 AND word = ' c0 = 007'", [2], "leading zeros count"),
    ("ver = '3.10'", [0], "that very spelling, and not 3.1"),
    ("ver != '3.1'", [0, 2], "that very spelling, and not 3.10"),
    ("ver = 3.1", [0, 1], "also equals 3.10"),
    ("us LIKE '11/%'", [0, 2], ""),
    ("us LIKE '2026-11%'", [0, 2], "was read as 2026-11-30 14:00:00"),
    ("substr(us, 1, 7) = '2026-12'", [1], "was read as"),
    ("us <= '2026-11-30 14:00'", [0, 2], ""),
    ("jira >= '2026-11-01'", [0, 2], ""),
    ("month(apache) = '2026-11'", [0, 2], ""),
    ("apache > '2026-12-01T08:00:00Z'", [1], ""),
    ("at < '2026-12-01T00:30:00Z'", [1], ""),
    ("at = '2026-12-01T01:30+01:00'", [2], ""),
    ("date(at) = '2026-12-01'", [1, 2], "several time zones"),
    ("us > '2026-12-01T00:00:00Z'", [1], "taken as UTC"),
    ("month(ts) = '2026-11'", [0, 2], ""),
    ("ts > 1796000000", [1], ""),
    ("strftime('%Y-%m', ts) = '2026-12'", [1], ""),
    ("date(ts, 'unixepoch') = '2026-11-30'", [0, 2], ""),
    ("printed >= date('2026-12-01', '-1 month')", [0, 2], ""),
    ("short < '2021-01-01'", [0, 1], "26/10/20 was read as 2020-10-26"),
    ("iso >= datetime('2026-11-03')", [2], ""),
    ("iso > '30/10/2026'", [1, 2], ""),
    ("iso > '02.11.2026'", [2], ""),
    ("substr(iso, 12, 2) = '00'", [2], ""),
    ("strftime('%H', iso) >= 18", [1], ""),
    ("strftime('%m', iso) IN (10, 12)", [0], ""),
    ("at LIKE '2026-12-01T00%'", [2], ""),
    ("replace(price, '$', '') > 1000", [1], ""),
    ('status != "Closed"', [0, 2], "letter case counts"),
    ('status IN ("Open", "Closed")', [0, 1], "letter case counts"),
    ('status = "closed"', [2], "taken for a column"),
    ("CAST(iso AS DATE) < '2026-11-01'", [0], ""),
    ("NOT vip", [1], ""),
    ("CASE vip WHEN 'Yes' THEN 1 END", [0], ""),
    ("coalesce(vip, 'No') = 'Yes'", [0], ""),
    ("vip != 'Yes'", [1, 2], ""),
]


@pytest.mark.parametrize(("where", "meeting", "note"), CASES)
def test_a_condition_means_what_it_says_of_the_cells_or_says_what_it_took_them_for(where, meeting, note):
    rows = Columns(CELLS)
    assert rows.filtered(where) == meeting
    assert note in " ".join(rows.notes) if note else not rows.notes


@pytest.mark.parametrize(
    ("where", "advice"),
    [
        ("iso >= '11/01/2026'", "Write it as YYYY-MM-DD"),
        ('"a c7 b" = 1', "no such column: a c7 b"),
        ("month(iso) >= '11'", "gives text such as"),
        ("status >= date('now')", "cannot be compared as dates"),
    ],
)
def test_what_would_choose_wrong_rows_is_refused(where, advice):
    with pytest.raises(InputError, match=advice):
        Columns(CELLS).filtered(where)
