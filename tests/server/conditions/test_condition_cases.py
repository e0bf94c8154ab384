"""Each rule of conditions, on a few cells: the rows that are chosen and the note, or the refusal."""

import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta

import pytest

from mcp_local_semantics.errors import InputError
from mcp_local_semantics.server.conditions.columns import Columns, may_read_the_clock
from mcp_local_semantics.server.conditions.parts import ConditionInParts
from mcp_local_semantics.server.readers.tables import FieldError


def rows_of(table):
    """The rows of `a: 1|2; b: x|y`. Cells without a name are the column x."""
    columns = [part.split(": ", 1) if ": " in part else ("x", part) for part in table.split("; ")]
    names = [name for name, _ in columns]
    cells = [text.split("|") for _, text in columns]
    return [dict(zip(names, row, strict=True)) for row in zip(*cells, strict=True)]


ZONED = "x: 2026-03-02T09:00+01:00|2026-03-03T09:00+01:00; y: 2026-03-02T07:00-05:00|2026-03-03T02:00-05:00"
CHOSEN = [
    # Numbers.
    ("7|6|6.0|", "x / 2 > 3", [0]),
    ("5.5|4|-3", "x % 2 IN (1.5, -1)", [0, 2]),
    ("x: 0.1|1234.6; y: 0.2|-1234.5", "x + y IN (0.3, 0.1)", [0, 1]),
    ("x: 1.1|2; y: 3.3000000000000003|5", "y = x * 3", [0]),
    ("1|2", "x / 3 + x / 3 + x / 3 = 1", [0]),
    ("2.675|14|15", "round(x, 2) = 2.68 OR round(x, -1) = 20", [0, 2], "with the point"),
    ("0.29|0.3", "floor(x * 100) = 29", [0]),
    ("5|5.0|6", "x = '5'", [0, 1]),
    ("１２５０．５０|９|١٢", "x > 10", [0, 2]),
    ("$1,200.50|($9.50)|-$3|$-4|−5|12 USD", "x < 0", [1, 2, 3, 4], "by their digits alone"),
    ("1,23,456.5|1'000.5|1 000.5|1e3", "x > 1000", [0, 1, 2]),
    ("1.234,5|7,5|2.000", "x > '1.500' OR x = '7,5'", [1, 2]),
    ("1,250|980", "x > 1000", [0], "with the point as the decimal mark"),
    ("1.125|2.375", "x < 2", [0], "with the point as the decimal mark"),
    ("x: 1.125|2.375; y: 3,50|4,00", "x > 2000", [1], "with the comma as the decimal mark"),
    ("x: 1,125|2,375; y: 3,50|4,00", "x < 2", [0], "with the comma as the decimal mark"),
    ("x: 1,125|2; y: 3,50|4,00; z: 1.5|2.5", "x > 1000", [0], "with the point"),
    ("x: 3.500|720; y: 3,50|4,00; z: 1.5|2.5", "x > 1000", [0], "with the comma"),
    ("x: 9|N/A|12; y: 10|5|8", "x > y", [2], "N/A counted as empty"),
    ("9|N/A|TBD|12|", "x IS NULL", [1, 2, 4], "N/A, TBD counted as empty"),
    ("9|N/A|TBD|12", "x IN ('N/A', 'TBD')", [1, 2]),
    ("9|12", "x != '5k'", [0, 1], "no cell is '5k'"),
    ("1|2|3|12|12A", "x = 12", [3], "12A counted as empty"),
    ("120ms|9ms|0", "x > '100ms' OR x < 1", [0, 2], "without its unit"),
    ("120ms|9s", "x LIKE '%ms' AND CAST(x AS REAL) > 100", [0]),
    ("took 120 ms|took 9 ms|failed", "CAST(substr(x, 6) AS INTEGER) < 100", [1], "'d' is no number"),
    ("1234567890123456789|1234567890123456788", "x > 1234567890123456788", [0]),
    ("6|4|1", "x & 2 = 2 OR x & ~6 = 1", [0, 2]),
    # Percentages.
    ("35%|5%", "x > '10%' AND x > 10 AND x / 100 > 0.1", [0]),
    ("0.5%|0.1%", "x > 0.2", [0], "0.5% counts as 0.5"),
    ("x: 35%|5%; y: 1|1", "x * y > 10", [0], "35% counts as 35"),
    ("0.35|0.05", "x > '10%'", [0], "was read as 0.1"),
    ("35|5", "x > '10%'", [0], "was read as 10"),
    # Codes and versions.
    ("09|10|03", "x IN (9, 10)", [0, 1]),
    ("09|10|3", "x > '8'", [0, 1]),
    ("01234|12345", "x = '1234'", [], "to match 01234"),
    ("7|8", "x = '007'", [], "that very spelling, and not 7"),
    ("12345678901234567890123|12345678901234567890124", "x = 12345678901234567890124", [1]),
    ("12345678901234567890123|4", "x > 5", [0]),
    ("x: 12|A7|B|C; y: 12|7|1|2", "x = y", [0]),
    ("x: 012|007; y: 12|8", "x = y", [0]),
    ("x: 012|7; y: 9|08", "x > y", [0]),
    ("1.10.0|1.9.2|v2.0.0-rc1|2.0|1.0.0", "x >= '1.10' AND x < '2.0.0'", [0, 2]),
    ("appVersion: 1.2.10|1.10.11", "appVersion > '1.9'", [1]),
    ("10.0.0.9|10.0.0.10", "x > '10.0.0.9'", [1]),
    ("1.0.0|-", "x IS NULL", [1], "- counted as empty"),
    ("os version: 3.10|3.9", '"os version" > 3.9', [0], "3.10 comes after 3.9"),
    ("3.10|3.9", "x > 3.5", [1], "compare version(x)"),
    ("3.10|3.9", "version(x) > '3.9'", [0]),
    ("release fee: 1.5|1.25", "release_fee > 1.3", [0]),
    ("release: 03.11.26|25.10.26", "release > '01.11.26'", [0], "was read as 2026-11-03"),
    # Text, and empty cells.
    ("x: a||; y: |a|", "coalesce(x, y) = 'a'", [0, 1]),
    ("a|b|", "ifnull(x, 'a') = 'a'", [0, 2]),
    ("x: 1||3; y: 1|1|", "x + y IS NULL", [1, 2]),
    ("a|b|", "x != 'a' AND x NOT IN ('a') AND x NOT LIKE 'a' AND x IS NOT 'a'", [1, 2]),
    ("1|2|", "x != 1", [1]),
    ("1|2|", "x != '1'", [1], "IS NOT keeps them"),
    ("1|2|", "x IS NOT 1", [1, 2]),
    ("a|c|", "x < 'b' OR x > '' AND x = ''", [0]),
    ("x: a|a||; y: a||a|", "x = y", [0]),
    ("x: a|a||; y: a||a|", "x != y", [1, 2]),
    ("x: 1|1||; y: 1||1|", "x IS y", [0, 3]),
    ("NA|EU|N/A|", "x IS NULL", [2, 3], "N/A counted as empty"),
    ("Élan|élan|elan", "lower(x) = 'élan' AND x LIKE 'éL%' AND x = 'ÉLAN' COLLATE NOCASE", [0, 1]),
    ("Open|open", "x = 'open'", [1], "Open did not match"),
    ("Open|open", "x IN ('open', 'Open')", [0, 1]),
    ("P1|P10|P9", "x <= 'P2'", [0, 1], "'P10' comes before 'P2'"),
    ("ab|1b", "x >= '0' AND x < 'a'", [1]),
    ("a_b|axb", r"x LIKE 'a\_b'", [0]),
    (r"C:\x|C:%", r"x LIKE 'C:\%'", [0], "a backslash in a pattern is itself"),
    ("9 a|10 b", "substr(x, 1, 2) > '9'", [1]),
    ('{"n":5}|{"n":10,"ok":true}', "x ->> '$.n' > 6 AND json_extract(x, '$.ok')", [1]),
    ("a-b|c", "split_part(x, '-', -1) = 'b' AND left(x, 1) || right(x, 1) = 'ab' AND starts_with(x, 'a')", [0]),
    ("|", "x > 5 OR month(x) = '2026-01' OR NOT x", []),
    # Truths.
    ("t|f|", "NOT x", [1]),
    ("Yes|no|YES|", "x COLLATE NOCASE != 'yes'", [1, 3]),
    ("1|0|", "x = 'true' AND x IS TRUE", [0]),
    ("F|N", "x = 'F'", [0]),
    ("F|F", "x > 'C'", [0, 1]),
    ("x: yes|maybe; y: yes|no", "x = y", [0]),
    # Dates and times.
    ("9:05|10:30|8:45 PM|", "x < '10:00'", [0]),
    ("3:45|1:02:03", "x > '2:00:00'", [0], "3:45 was read as hours and minutes"),
    ("x: 9:00|9:00; y: 17:30|9:20", "y - x > '1:00' AND x + INTERVAL '1 hour' < y", [0]),
    ("1/14/2026|1/20/2026|", "coalesce(x, '') >= /* then */ '1/15/2026'", [1]),
    ("1/14/2026|", "coalesce(x, '2/1/2026') > '1/15/2026'", [1]),
    ("1/14/2026|2/1/2026", "trim(x) > '1/20/2026' AND date(x) = '2/1/2026'", [1]),
    ("2026-10-30|2026-11-30|", "month(x) NOT IN (11, 12)", [0]),
    ("2026-10-31|2026-11-30|2026-12-01", "x <= '2026-11' AND x = 2026", [0, 1]),
    ("2026-11-30 18:00|2026-12-01", "x <= '2026-11-31'", [0], "a bare date means its midnight"),
    ("Wednesday, September 30, 2026|2026年1月5日|3rd Mar 2026|0000-00-00", "x > '2026-02-01'", [0, 2], "0000-00-00"),
    ("2026-11-30 2:00 p.m.|2026-11-30 12:10 AM|2026-11-29 24:00", "hour(x) = 0", [1, 2]),
    ("2026-11-30 10:00 EST|2026-11-30 16:00 CET|2026-11-30 15:00+1", "x = '2026-11-30T15:00Z'", [0, 1]),
    (ZONED, "(julianday(y) - julianday(x)) * 24 >= 4", [0]),
    (ZONED, "y > x AND y - x = INTERVAL '4 hours' AND extract(epoch FROM y - x) = 14400", [0]),
    (ZONED, "y - x > 0", [0], "is in days"),
    ("x: 2026-03-02T09:00+05:00; y: 2026-03-02 08:00", "x > y", [0], "compared as they are written"),
    ("x: 2026-03-02 09:00; y: 2026-03-02", "x <= y", [], "a bare date means its midnight"),
    ("2026-03-02T23:00-05:00|2026-03-02T01:00Z", "date(x, 'utc') = '2026-03-03'", [0]),
    ("2026-01-31", "x + INTERVAL 1 MONTH = '2026-02-28' AND date(x, '+1 month') = '2026-03-03'", [0]),
    ("2026-01-07|2026-01-12", "date(x, 'weekday 0', '-6 days') = date_trunc('week', x) AND x - 7 < '2026'", [0]),
    ("2026-01-07", "date(julianday(x) + 1) = '2026-01-08' AND datetime(x, '+01:30') = '2026-01-07 01:30'", [0]),
    ("2026-11-30|2026-01-05", "strftime('%Y-%W', x) > '2026-10' AND strftime('%d/%m/%Y', x) != '05/01/2026'", [0]),
    ("2026-11-30", "date_format(x, '%e %M') = '30 November' AND strftime(x, '%y') = 26", [0]),
    ("03/04/2026|05/04/2026|", "strptime(x, '%d/%m/%Y') > '2026-04-04' OR x = '03/04/2026' OR x IS NULL", [0, 1, 2]),
    ("2026-11-30T10:00Z up|  at main|[2026-11-30 11:00:01,123] down", "x >= '2026-11-30 10:30'", [2], "at main"),
    ("2026-11-30 10:00:00 INFO a|2026-11-30 10:00:00 INFO b", "x = '2026-11-30 10:00:00 INFO a'", [0]),
    ("2026-10|2026-11", "x >= '2026-11' AND year(x) = 2026", [1]),
    ("2026-10-001|2026-11-001", "x >= '2026-11'", [1]),
    ("20261103|20261201", "x = '2026-11-03'", [0]),
    ("86400|0", "date(x, 'unixepoch') = '1970-01-02'", [0]),
    ("2026-03-02 09:00|2026-03-02 00:00", "x = '2026-03-02'", [1], "a bare date means its midnight"),
    ("x: 2026-03-02 09:00|2026-03-02; y: 2026-03-02|2026-03-02", "y = x", [1], "a bare date means its midnight"),
    ("2020-03-02 09:00", "x <= current_date", [0], "a bare date means its midnight"),
    ("2026-03-02 09:00|2026-03-02 09:00Z", "unixepoch(x) = 1772442000", [0, 1], "taken as UTC"),
    ("x: 2026-03-02 09:10; y: 2026-03-02 09:11", "(julianday(y) - julianday(x)) * 1440 = 1", [0]),
    ("x: 2026-03-02 09:00; y: 2026-03-04 21:00", "extract(day FROM y - x) = 2 AND abs(x - y) > INTERVAL 2 DAY", [0]),
    ("x: 2026-03-02; y: 2026-03-05", "datediff(y, x) = 3 AND date_diff('day', x, y) = 3 AND 3 + x = y", [0]),
    ("2026-03-02", "x + -(INTERVAL 1 DAY + INTERVAL 1 WEEK) = '2026-02-22'", [0]),
    ("2026-Aug-09", "quarter(x) = 3 AND date_trunc('quarter', x) = date(x, 'start of year', '+6 months')", [0]),
    ("2026-03-02 09:05:01.5", "strftime('%H:%M', x) < '10:00' AND strftime('%H', x) > '8'", [0]),
    ("2026-03-02 09:05:01.5", "strftime('%f', x) = 1.5 AND strftime('%F', x) = '2 March 2026'", [0]),
    ("2026-03-02 09:05", "x::time = '9:05' AND x::timestamp > x::date AND x::text LIKE '%9:05'", [0]),
    ("2026-03-02 09:05", "strftime('%Y-%m', x) = 'March 2026' AND substr(x, 1, 16) > '2026-03-02T09:04'", [0]),
    ("1/14/2026|", "coalesce(x, '9999') > '2026-12-01' AND coalesce(x, '2027-01-01') = '1 Jan 2027'", [1]),
    ("1/14/2026", "substr(x, 1, 10) = '1/14/2026'", [0], "was read as 2026-01-14"),
    ("03/04/2026", "substr(x, 7) = '2026'", [0]),
    ("x: 2026-03|2026-04; y: 2026-03-09|2026-03-09", "x = month(y)", [0]),
    ("1/1/2026|1/2/2026|1/3/2026|1/13/2026|1/14/2026 25:00", "x > '2026-01-03'", [3], "25:00 counted as empty"),
    ("9:05|10:30|", "hour(x) = 9 OR coalesce(x, '9:00') = '09:00' OR substr(x, 1, 5) > '11:00'", [0, 2]),
    ("9:05|late|late|late", "x < '10:00'", [0], "late counted as empty"),
    ("1.2.2026|10.11.2026", "x > '2026-03-01'", [1]),
    ("1.2.26|10.11.26", "x > '1.3.26' AND x IS NOT NULL", [1], "was read as 2026-02-01"),
    # Choices take the rules of the column that is chosen.
    ("x: 1.10.0|; y: 1.9.0|1.9.0", "coalesce(x, '0.10') > '0.9' AND y < coalesce(x, '1.10')", [0, 1]),
    ("x: 1.10.0; y: v1.9.0", "x > y AND ltrim(y, 'v') < '1.10'", [0]),
    ("007|7|", "coalesce(x, 0) = 007", [0], "leading zeros count"),
    ("Yes|", "coalesce(x, 'N') = 'no' AND coalesce(x, 0) + 1 = 1", [1]),
    ("5|", "coalesce(x, '10') > '9' AND coalesce(x, 'none') = 'none'", [1]),
    ("1/14/2026|", "coalesce(x, '') LIKE '1/%'", [0]),
    ("5|6", "nullif(x, 5) != 5 AND isnull(nullif(x, 6)) AND CAST(coalesce(x, 0) AS INT) = 6", [1]),
    # Types that meet.
    ("t|f", "x + x = 2 AND x::boolean AND coalesce(x, 2 - 1) = 1", [0]),
    ("0|2|", "x AND 1 < x AND x > '' AND x IS TRUE AND x % 0 IS NULL", [1]),
    ("1|", "x = ''", [1]),
    ("x: 1|3; Top Y: 2|2", 'x > "top y" AND x < "9"', [1]),
    ("x: b|B|; y: a|C|a", "x COLLATE NOCASE < y", [1]),
    ("x: B; y: a", "x > y COLLATE NOCASE", [0]),
    ("x: P10; y: P9", "x < y", [0], "'P10' comes before 'P9'"),
    ("low|high", "x > 'j' AND x || 'er' LIKE '%wer' AND split_part(x, ',', 2) = ''", [0]),
    ("x: a|y; y: 1|2", "x = 'y'", [1]),
    ("x: 1.125|2.375; y: 3,50|ask", "x < 2", [0], "with the point as the decimal mark"),
    ("$5|6", "x > -1", [0, 1]),
    ("9007199254740993|0", "x + 2 = 9007199254740995 OR x / 1 + x / 1 = 0", [0, 1]),
    # Spellings of other tools, and names.
    ("1|2|3", "(x == 1) | ~(x in [1, 2])", [0, 2]),
    ("1|0|", "~x", [1]),
    ("1|2|3", "(x = 1) || (x > 1 && x < 3)", [0, 1]),
    ("x: 1|1|2; y: 1|5|0", "(x, y) >= (1, 5) AND (x, y) NOT IN ((2, 0))", [1]),
    ("x: 1||3; y: 2|2|", "greatest(x, y) > 1 AND max(x, y) IS NULL", [1, 2]),
    ("1.26|1.24", "x::decimal(5, 1) = 1.3 AND CAST(x AS SIGNED) = 1 AND +x > 1", [0]),
    ("from: a|b; end: 1|2; case: 1|2; show: 1|2", "show > 0 AND from = 'a' AND end = 1 AND case IN (1)", [0]),
    ("date: 2026-01-02; interval: 5", "date(date) > date '2026-01-01' AND interval * 2 = 10", [0]),
    ("Comments, if any: a|b; user.name: a|b; @t: 1|2", '"Comments, if any" = user.name AND @t = 2 -- so', [1]),
    ("1|2", " OR ".join(f"x = {number}" for number in range(2, 600)), [1]),
    ("1|2", " + ".join("x" * 60) + " = 60", [0]),
]


@pytest.mark.parametrize("case", CHOSEN, ids=[f"{case[1][:50]} on {case[0][:20]}" for case in CHOSEN])
def test_the_rows_that_a_condition_chooses_and_what_it_says_of_them(case):
    table, where, rows, *remarks = case
    columns = Columns(rows_of(table))
    assert columns.filtered(where) == rows
    assert len(columns.notes) == len(remarks), columns.notes
    assert all(remark in columns.notes[0] for remark in remarks)


@pytest.mark.parametrize(
    ("table", "where", "advice"),
    [
        ("1.250|980", "x > 900", "can mark thousands or decimals"),
        ("x: 1.125|2; y: 3,50|4,00; z: 1.5|2.5", "x > 1", "can mark thousands or decimals"),
        ("x: 1,125|2; y: 3,50|4,00", "x > 1", "can mark thousands or decimals"),
        ("1.5|2,5", "x > 2", "different decimal marks"),
        ("1.234,5|7,5", "x > 1.000", "a point marks thousands"),
        ("120ms|9s", "x > 100", "different units"),
        ("120ms|9ms", "x > '1s'", "'1s' cannot be compared as numbers"),
        ("5k|10k", "x > 1000", "cannot be compared as numbers"),
        ("low|none", "x > '100'", "cannot be compared as numbers"),
        ("35%|5%", "x > 0.1", "Write '10%'"),
        ("1|2", "x / 3 > '10%'", "a hundredth"),
        ("12345678901234567890123|4", "x > 12345678901234567890122", "too many digits"),
        ("INFO|WARN|ERROR", "x >= 'WARN'", r"x IN \('INFO', 'WARN', 'ERROR'\)"),
        ("yes|no|maybe", "NOT x", "as true or false"),
        ("yes|no|maybe", "x != true", "as true or false"),
        ("9:05|10:30", "x > 9", "as '09:30'"),
        ("2026-01-02 10:00", "x > '9:00'", r"compare time\(column\)"),
        ("2026-01-02", "x != 'today'", "cannot be compared as dates"),
        ("2026-01-02", "x * 2 > 1", "cannot be compared as numbers"),
        ("2026-01-02", "x > date('now', '-7d')", "does not change a date"),
        ("2026-01-02", "x > '2026-01-01 10:00 IST'", "IST is not known"),
        ("2026-01-02", "strftime('%Q', x) = 1", "no code %Q"),
        ("2026-01-02", "x > now() - INTERVAL '2 fortnights'", "no unit of time"),
        ("2026-01-02", "strptime(x, '%d.%m.%Y') > '2026'", "is not spelled as"),
        ("13/01/2026|01/13/2026", "x > '2026-01-01'", "no one order"),
        ("03/04/2026", "x LIKE '2026-04%'", "strptime"),
        ("x: 03/04/2026; y: 05/01/2026", "x < y", "strptime"),
        ("1|2", "1 < x < 5", "one comparison follows another"),
        ("1|2", "x == 1 | x == 2", "one comparison follows another"),
        ("x: 1|2; y: t|f", "x > 1 & y", "Write AND or OR"),
        ("1|2", "x = 1 OR 2", r"IN \('a', 'b'\)"),
        ("a|b", "x != NULL", "IS NULL"),
        ("a|b", "x NOT IN ('a', NULL)", "IS NULL"),
        ("a|b", "'x' != 'a'", "A column's name goes in double quotes"),
        ("a|b", "x.str.contains('a')", "pandas"),
        ("a|b", "x REGEXP 'a'", "regular expressions"),
        ("a|b", "(x = 'a') COLLATE NOCASE", "after a column"),
        ("a|b", "x = 'a", "not closed"),
        ("a|b", "x = 'a') OR (x = 'b'", "not one expression"),
        ("1|2", "x = 1.2.3", "1.2.3 in single quotes"),
        ("1|2", "count(*) > 1", "cannot count rows"),
        ("1|2", "max(x) > 1", "one row at a time"),
        ("1|2", "x >", "something is missing"),
        ("1|2", "x = 1" + " " * 200_000, "over the limit"),
        ("a|b", "'a' IN x", "IN takes a list"),
        ("1|2", "(x, x) = (1, 2, 3)", "cannot be used"),
        ("1|2", "CAST(x AS BLOB) = 1", "CAST takes"),
        ("1|2", "x > INTERVAL 1 DAY", "cannot be compared as times"),
        ("2026-01-02", "x + INTERVAL 1 DAY * 2 > now()", "An interval is added to a date"),
        ("2026-01-02", "x + INTERVAL x DAY > now()", "cannot be used"),
        ("2026-01-02", "x + INTERVAL '1.5 months' > now()", "whole months"),
        ("2026-01-02", "x + INTERVAL 'a day' > now()", "is no interval"),
        ("2026-01-02", "date(x, '+1.5 months') > now()", "does not change a date"),
        ("2026-01-02", "extract(century FROM x) = 21", "has no part"),
        ("2026-01-02", "datediff('hour', x, now()) > 1", "counts days"),
        ("2026-01-02", "date_format(x, '%u') = 1", "has no code %u"),
        ("2026-01-02", "date_format(x, 'yyyy') = 2026", "Write strftime"),
        ("2026-01-02", "strftime(x, x) = 1", "Write strftime"),
        ("2026-01-02", "month(x) = '2026-01-02'", "gives text such as"),
        ("2026-01-02 1400 up", "date(x) = '2026-01-02'", "cannot be compared as dates"),
        ("3 Marbles 2026", "x > '2026-01-02'", "cannot be compared as dates"),
        ("1|2", "x > $1", r"no such column: \$1"),
        ("1|2", "x > 5k", "no operator between"),
        ("1|2", "x ^ 2 > 1", "not known"),
        ("1|2", "sum(x) > 1", "misuse of aggregate"),
        ("1|2", "month(x, x) = 1", "wrong number of arguments"),
        ("1|2", "_keep(0, 1)", "no such function"),
        ("a (1): 1; a (2): 2", "a = 1", "could mean"),
        ("1|2", " * ".join("x" * 700) + " = 1", "too deeply nested"),
        ("1|2", "greatest(x, " * 12 + "x" + ")" * 12 + " = 1", "too deeply nested"),
    ],
    ids=lambda text: text[:40],
)
def test_what_cannot_be_typed_is_refused_with_a_spelling_that_works(table, where, advice):
    with pytest.raises(InputError, match=advice):
        Columns(rows_of(table)).filtered(where)


@pytest.mark.parametrize(
    ("table", "by", "labels"),
    [
        ("11/30/2026 2:00 PM|", "month(x)", ["2026-11", ""]),
        ("11/30/2026 2:00 PM|12/01/2026", "datetime(x)", ["2026-11-30 14:00:00", "2026-12-01"]),
        ("2026-11-30T09:05Z", "strftime('%H', x) || ' ' || time(x)", ["09 09:05:00"]),
        ("2026-11-30T09:05Z", "strftime('%H', x)", ["09"]),
        ("x: |1/31/2026; y: 2026-01-02T09:00Z|", "coalesce(x, y)", ["2026-01-02 09:00:00", "2026-01-31"]),
        ("$5.00|", "x", ["$5.00", ""]),
        ("$5.00|", "coalesce(x, 0)", ["5", "0"]),
        ("$5.00|", "coalesce(x, 'none')", ["$5.00", "none"]),
        ("5|50", "CASE WHEN x > 9 THEN 'big' ELSE 'small' END", ["small", "big"]),
        ("5|50", "x > 9", ["0", "1"]),
        ("5|57", "floor(x / 10) * 10", ["0", "50"]),
    ],
)
def test_the_labels_of_by(table, by, labels):
    columns = Columns(rows_of(table))
    assert columns.labels(by) == labels
    assert columns.notes == []


def test_by_says_that_a_quotient_keeps_its_fraction_and_refuses_a_constant():
    columns = Columns(rows_of("5|20"))
    assert columns.labels("x / 10") == ["0.5", "2"]
    assert "floor(a / b)" in columns.notes[0]
    with pytest.raises(InputError, match="the same for every row"):
        columns.labels("'x'")


def of_files(given=None, **tables):
    cells = [row for table in tables.values() for row in rows_of(table)]
    paths = [path for path, table in tables.items() for _ in rows_of(table)]
    return Columns(cells, {"path": paths, **(given or {})})


def test_files_share_a_column_whatever_the_letter_case_of_their_headers():
    columns = of_files(a="due date: 1|2", b="Due_Date: 2|3")
    assert columns.names == ["due date", "path"]
    assert columns.filtered("DUE_DATE = 2") == [1, 2]
    assert list(columns.shown(*columns.resolve(["Due_Date"], "columns"))) == ["1", "2", "2", "3"]
    two_in_one_file = of_files(a="id: 1|2; ID: 2|1")
    assert [two_in_one_file.filtered(where) for where in ("id = 1", "ID = 1")] == [[0], [1]]
    with pytest.raises(InputError, match="`columns` names no column 'absent'"):
        columns.resolve(["path,absent"], "columns")


def test_a_file_without_the_column_is_named():
    columns = of_files(a="x: 1|2", b="y: 1")
    assert columns.filtered("x > 0") == [0, 1]
    assert columns.notes == ["No column x in b: it counted as empty."]


@pytest.mark.parametrize(
    ("clear", "unclear", "where", "remark"),
    [
        ("11/30/2026", "03/04/2026", "month(x) = '2026-03'", "03/04/2026 in b was read as 2026-03-04"),
        ("7,5", "1.250", "x > 1000", "1.250 in b was read as 1250"),
    ],
)
def test_a_file_that_is_read_in_the_way_of_another_is_named(clear, unclear, where, remark):
    columns = of_files(a=clear, b=unclear)
    assert columns.filtered(where) == [1]
    assert remark in columns.notes[0]
    one_file = of_files(a=f"{clear}|{unclear}")
    assert one_file.filtered(where) == [1]
    assert one_file.notes == []


def test_the_time_of_a_file_stands_in_unless_its_table_has_the_column():
    recent = (datetime.now(UTC) - timedelta(days=2)).isoformat(timespec="seconds")
    given = {"modified": ["2020-07-01T00:30:00+02:00", "2020-01-01T00:30:00+01:00", recent]}
    columns = of_files(given, a="1|2|3")
    assert columns.filtered("modified > date('now', '-7 days') AND modified < now()") == [2]
    assert columns.filtered("modified >= '2020-07-01'") == [0, 2]
    assert columns.labels("month(modified)")[:2] == ["2020-07", "2020-01"]
    assert columns.notes == []
    assert of_files(given, a="Modified: 2001-01-01|", b="1").filtered("modified > '2010'") == [2]


@pytest.mark.skipif(sys.platform == "win32", reason="sets the time zone")
def test_localtime_is_this_computers_zone(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "EAST-9")
        time.tzset()
        labels = Columns(rows_of("2026-03-02T20:00Z")).labels("datetime(x, 'localtime')")
    time.tzset()
    assert labels == ["2026-03-03 05:00:00"]


@pytest.mark.parametrize("where", ["x > date('now')", "x > CURRENT_DATE", "x = date( )", "x = strftime('%Y')"])
def test_a_condition_on_the_present_is_known_as_such(where):
    assert may_read_the_clock(where)
    assert not may_read_the_clock("known = 'snow' AND date(x) > '2026'")


SHEET = "code: 00042|00007; cut: 15%|5%; price: $1,234.50|$1.25; day: 3-Nov-26|1/2/26"
STORED = "code: 42|7; cut: 0.154|0.05; price: 1234.5|1.250; day: 2026-11-03 09:30:00|2026-01-02"


@pytest.mark.parametrize(
    "where",
    [
        "code = 42 AND code = '42' AND code = '00042' AND code LIKE '0004%' AND code LIKE '4%'",
        "cut > 0.1 AND cut > '15%' AND cut = '15%' AND cut * 100 = 15.4",
        "price > 1000 AND price = '$1,234.50'",
        "day > '1/2/26' AND day LIKE '2026-11%' AND hour(day) = 9",
    ],
)
def test_a_sheet_is_compared_by_what_it_stores_and_found_by_what_it_shows(where):
    columns = Columns(rows_of(SHEET), stored=rows_of(STORED))
    assert columns.filtered(where) == [0]
    assert columns.notes == []
    assert columns.labels("cut") == ["15%", "5%"]
    with pytest.raises(InputError, match=r"stores 35% as 0\.35\. Write '10%'"):
        columns.filtered("cut > 10")


def in_parts(where, *parts):
    condition = ConditionInParts(where)
    chosen = [condition.filtered(rows_of(part), {}) for part in parts]
    return chosen, condition.finish()


def test_the_parts_of_a_log_are_read_as_one_table():
    assert in_parts("x > '2026-03-01'", "11/30/2026", "04/01/2026|01/04/2026") == ([[0], [0]], [])
    assert in_parts("Ms > 100", "y: 1", "ms: 200|5", "y: 1") == ([[], [0], []], [])
    chosen, notes = in_parts("x > 100", "slow|lost", "200|5", "late")
    assert chosen == [[], [0], []]
    assert notes == ["In the column x, slow, lost counted as empty"]


@pytest.mark.parametrize(
    ("where", "first", "later"), [("x > 1000", "1.250|12", "12,50"), ("x > '2026-01-05'", "01.02.2026", "02.13.2026")]
)
def test_a_guess_that_a_later_part_of_a_log_proves_wrong_is_refused(where, first, later):
    with pytest.raises(InputError, match="later rows show that"):
        in_parts(where, first, later)
    assert in_parts(where, later, first)[1] == []


def test_a_column_that_no_part_of_a_log_has_or_can_read_is_refused():
    with pytest.raises(FieldError, match="no such column: ms"):
        in_parts("ms > 1", "1", "2")
    condition = ConditionInParts("x > 5")
    assert condition.filtered(rows_of("1|2"), {}) == []
    assert "No row meets `where`. The columns, with some values: x ('1', '2')" in condition.none_meets()
    for parts in (("slow", "lost"), ("1e|5k", "|".join(map(str, range(20))))):
        with pytest.raises(InputError, match="cannot be compared as numbers"):
            in_parts("x > 1", *parts)


def test_sqlglot_is_loaded_only_for_an_expression():
    script = """
import sys
import mcp_local_semantics.server.api
from mcp_local_semantics.server.conditions.columns import Columns
columns = Columns([{"x": "1"}])
columns.labels("x")
print("sqlglot" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "False\n"
