"""Random tables as people spell them, and random conditions, against DuckDB on the clean typed values."""

import random
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from typing import NamedTuple

import duckdb

from mcp_local_semantics.errors import InputError
from mcp_local_semantics.server.conditions.columns import Columns

TABLES = 36
CONDITIONS_FOR_EACH = 30
WORDS = ["open", "closed", "on hold", "Open", "it's late", "Überfällig", "NA", "new"]
FULL_WIDTH = str.maketrans("0123456789.", "０１２３４５６７８９．")
GERMAN = str.maketrans(",.", ".,")
SIGNS = ["=", "==", "!=", "<>", "<", "<=", ">", ">="]


class Kind(NamedTuple):
    """A kind of column: its type in DuckDB, how to draw a value, and the ways in which a file may spell one."""

    clean_type: str
    draw: Callable
    spellings: list[Callable]


def accounting(amount):
    return f"(${-amount:,.2f})" if amount < 0 else f"${amount:,.2f}"


def twelve_hours(moment):
    return f"{moment.hour % 12 or 12}:{moment:%M} {'AM' if moment.hour < 12 else 'PM'}"


def draw_instant(draw):
    zone = timezone(timedelta(minutes=draw.choice([-480, -300, 0, 60, 330])))
    return datetime(2026, 11, 28, tzinfo=zone) + timedelta(minutes=30 * draw.randrange(240))


WHOLE = Kind(
    "BIGINT",
    lambda draw: draw.choice([draw.randrange(-3, 12), draw.randrange(25), draw.randrange(3000)]),
    [str, str, "{:,}".format, "{:.1f}".format, lambda number: str(number).translate(FULL_WIDTH)],
)
MONEY = Kind(
    "DECIMAL(18, 2)",
    lambda draw: Decimal(draw.choice([draw.randrange(-30, 60) * 10, draw.randrange(300_000)])) / 100,
    [
        str,
        "{:,.2f}".format,
        accounting,
        "USD {:.2f}".format,
        lambda amount: f"{amount:,.2f} €".translate(GERMAN),
        lambda amount: f"{amount:,.2f}".replace(",", "\u202f").replace(".", ","),
        lambda amount: str(amount).translate(FULL_WIDTH),
    ],
)
DAY = Kind(
    "DATE",
    lambda draw: date(2026, 10, 1) + timedelta(days=draw.randrange(130)),
    [
        *[date.isoformat] * 3,
        *[form.format for form in ("{:%m/%d/%Y}", "{:%d/%m/%Y}", "{:%d.%m.%Y}", "{:%d-%b-%y}", "{:%Y/%m/%d}")],
        lambda day: f"{day:%B} {day.day}, {day.year}",
        lambda day: f"{day.month}/{day.day}/{day.year}",
    ],
)
INSTANT = Kind(
    "TIMESTAMP",
    draw_instant,
    [
        datetime.isoformat,
        "{:%Y-%m-%d %H:%M:%S %z}".format,
        "{:%a, %d %b %Y %H:%M:%S %z}".format,
        "{:%d/%b/%Y:%H:%M:%S %z}".format,
        lambda moment: f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%S}.000Z",
    ],
)
CLOCK = Kind(
    "TIMESTAMP",
    lambda draw: draw_instant(draw).replace(tzinfo=None),
    [str, "{:%Y-%m-%dT%H:%M}".format, lambda moment: f"{moment:%m/%d/%Y} {twelve_hours(moment)}"],
)
TIME = Kind(
    "TIME",
    lambda draw: time(draw.randrange(24), draw.choice([0, 5, 30])),
    [time.isoformat, twelve_hours, lambda moment: f"{moment.hour}:{moment:%M}"],
)
TRUTH = Kind(
    "BOOLEAN",
    lambda draw: draw.random() < 0.5,
    [pair.split().__getitem__ for pair in ("false true", "FALSE TRUE", "f t", "No Yes", "N Y", "0 1")],
)
WORD = Kind("VARCHAR", lambda draw: draw.choice(WORDS), [str])
VERSION = Kind(
    "INTEGER[]",
    lambda draw: [draw.randrange(3), draw.choice([0, 2, 9, 10, 11]), draw.choice([0, 1, 10])],
    [lambda parts: "{}.{}.{}".format(*parts), lambda parts: "v{}.{}.{}".format(*parts)],
)
KINDS = {
    "units": WHOLE,
    "stock": WHOLE,
    "price": MONEY,
    "fee": MONEY,
    "share": Kind("BIGINT", lambda draw: draw.randrange(101), ["{}%".format, "{} %".format]),
    "opened": DAY,
    "due": DAY,
    "sent": INSTANT,
    "arrived": INSTANT,
    "seen": CLOCK,
    "slot": TIME,
    "paid": TRUTH,
    "status": WORD,
    "stage": WORD,
    "zip": Kind("VARCHAR", lambda draw: f"{draw.choice([501, 1234, 10115, 90210]):05}", [str]),
    "version": VERSION,
}


def literal(value):
    """A clean value in DuckDB's SQL."""
    if value is None:
        return "NULL"
    if isinstance(value, datetime) and value.tzinfo:
        value = value.astimezone(UTC).replace(tzinfo=None)
    if isinstance(value, bool | int | Decimal | list):
        return str(value)
    return "'" + str(value).replace("'", "''") + "'"


def draw_table(draw):
    """The clean values by column, and the rows as a file has them."""
    count = draw.choice([8, 15, 40])
    clean = {}
    cells = [{} for _ in range(count)]
    for name, kind in KINDS.items():
        spell = draw.choice(kind.spellings)
        blank = "" if kind.clean_type == "VARCHAR" else draw.choice(["", "", "N/A", "-", "NULL"])
        clean[name] = [kind.draw(draw) if draw.random() < 0.85 else None for _ in range(count)]
        # The last rows come from a second file, with another header.
        for row, value in enumerate(clean[name]):
            cells[row][name if row < count - 3 else name.title()] = blank if value is None else spell(value)
    return clean, cells


class Conditions:
    """Each method gives what a caller writes, and the same for DuckDB if that differs."""

    def __init__(self, draw, clean):
        self.pick = draw.choice
        self.draw = draw
        self.clean = clean

    def value(self, name):
        present = [value for value in self.clean[name] if value is not None]
        return self.pick([*present, KINDS[name].draw(self.draw)])

    def numbers(self):
        first, second = self.draw.sample(["units", "stock", "price", "fee", "share"], 2)
        sign = self.pick(SIGNS)
        low, high = sorted([self.value(first), self.value(first)])
        total = low + self.value(second)
        return self.pick(
            [
                f"{first} {sign} {low}",
                f"{low} {sign} {first}",
                (f"{first} {sign} '{low}'", f"{first} {sign} {low}"),
                f"{first} {sign} {second}",
                f"{first} {self.pick(['', 'NOT '])}BETWEEN {low} AND {high}",
                f"{first} {self.pick(['', 'NOT '])}IN ({low}, {high})",
                f"{first} + {second} {sign} {total}",
                f"{first} - {second} {sign} {low - self.value(second)}",
                f"{first} * 1.1 {sign} {low * Decimal('1.1')}",
                (f"{first} / 2 {sign} {Decimal(low) / 2}", f"{first} {sign} {low}"),
                f"{first} % 2 {sign} 1",
                f"abs({first}) {sign} {abs(low)}",
                f"floor({first} / 10) {sign} {low // 10}",
                f"{self.pick(['coalesce', 'ifnull'])}({first}, 0) {sign} {low}",
                f"coalesce({first}, {second}) {sign} {low}",
                f"greatest({first}, {second}) {sign} {low}",
                f"{first} + {second} IS NULL",
                f"{first} IS DISTINCT FROM {low}",
                f"CASE WHEN {second} > 5 THEN {first} ELSE 0 END {sign} {low}",
                (f"CAST({first} AS REAL) {sign} {low}", f"{first} {sign} {low}"),
            ]
        )

    def days(self):
        name, other = self.draw.sample(["opened", "due"], 2)
        sign = self.pick(SIGNS)
        day, later = sorted([self.value(name), self.value(name)])
        spelled = self.pick([f"{day:%b %d, %Y}", f"{day:%d.%m.%Y}", f"{day:%Y/%m/%d}"])
        month = f"strftime({name}, '%Y-%m') {sign} '{day:%Y-%m}'"
        return self.pick(
            [
                f"{name} {sign} '{day}'",
                f"{name} {sign} DATE '{day}'",
                f"{name}::date {sign} '{day}'",
                (f"{name} {sign} /* soon */ '{spelled}'", f"{name} {sign} '{day}'"),
                f"{name} BETWEEN '{day}' AND '{later}'",
                f"{name} NOT IN ('{day}', '{later}')",
                f"{name} {sign} {other}",
                f"{name} + 30 {sign} {other}",
                f"{name} - {other} {sign} 14",
                f"{name} {sign} DATE '{later}' - INTERVAL '1 month'",
                f"coalesce({name}, {other}) {sign} '{day}'",
                f"coalesce({name}, '2026-01-01') {sign} '{day}'",
                f"year({name}) {sign} {day.year}",
                f"extract({self.pick(['month', 'day', 'dow', 'quarter', 'week'])} FROM {name}) {sign} {day.month}",
                f"month({name}) NOT IN ({day.month}, 1)",
                f"date_trunc('month', {name}) {sign} '{day:%Y-%m}-01'",
                (f"month({name}) {sign} '{day:%Y-%m}'", month),
                (f"strftime('%Y-%m', {name}) {sign} '{day:%Y-%m}'", month),
                (f"{name} LIKE '{day:%Y-%m}%'", f"coalesce({name}::text, '') LIKE '{day:%Y-%m}%'"),
                (f"{name} {sign} date('{later}', '-7 days')", f"{name} {sign} DATE '{later}' - 7"),
                (f"julianday({name}) - julianday({other}) {sign} 14", f"{name} - {other} {sign} 14"),
                (f"datediff({name}, {other}) {sign} 14", f"{name} - {other} {sign} 14"),
            ]
        )

    def instants(self):
        sign = self.pick(SIGNS)
        sent = self.value("sent")
        seen = self.value("seen")
        slot = self.value("slot")
        hours = self.draw.randrange(-20, 20)
        late = f"arrived - sent {sign} INTERVAL '{hours} hours'"
        return self.pick(
            [
                f"arrived {sign} sent",
                late,
                (f"(julianday(arrived) - julianday(sent)) * 24 {sign} {hours}", late),
                (f"unixepoch(arrived) - strftime('%s', sent) {sign} {hours} * 3600", late),
                (f"sent {sign} '{sent.isoformat()}'", f"sent {sign} {literal(sent)}"),
                f"seen {sign} '{seen}'",
                f"seen {sign} '{seen:%Y-%m-%dT%H:%M}:00'",
                f"seen {sign} '{seen.date()}'",
                f"date(seen) {sign} '{seen.date()}'",
                f"hour(seen) {sign} {seen.hour}",
                (f"strftime('%H', seen) {sign} '{seen.hour}'", f"hour(seen) {sign} {seen.hour}"),
                (f"time(seen) {sign} slot", f"seen::time {sign} slot"),
                f"slot {sign} '{slot.hour}:{slot:%M}'",
                (f"slot {sign} '{twelve_hours(slot)}'", f"slot {sign} '{slot}'"),
                "slot BETWEEN '9:00' AND '17:30'",
            ]
        )

    def truths(self):
        word = self.pick(["true", "Yes", "t"])
        return self.pick(
            [
                "paid",
                "NOT paid",
                "paid = true",
                "paid == False",
                "paid = 1",
                "paid IS NOT TRUE",
                "coalesce(paid, false)",
                # An empty cell differs from every word.
                (f"paid = '{word}'", "coalesce(paid, false)"),
                (f"paid COLLATE NOCASE != '{word}'", "NOT coalesce(paid, false)"),
            ]
        )

    def words(self):
        name, other = self.draw.sample(["status", "stage"], 2)
        word = literal(self.value(name))
        sign = self.pick(SIGNS[:4])
        code = self.value("zip")
        version = self.value("version")
        order = self.pick(SIGNS[4:])
        # Against text, an empty cell is ''.
        text = f"coalesce({name}, '')"
        like, clean_like = self.pick([("LIKE", "ILIKE"), ("NOT LIKE", "NOT ILIKE"), ("ILIKE", "ILIKE")])
        pattern = self.pick(["'o%'", "'%LOSE%'", "'über%'", "'_e_'"])
        return self.pick(
            [
                (f"{name} {sign} {word}", f"{text} {sign} {word}"),
                (f"{name} NOT IN ({word}, 'new')", f"{text} NOT IN ({word}, 'new')"),
                (f"{name} in [{word}, 'new']", f"{text} IN ({word}, 'new')"),
                (f"lower({name}) {sign} {word.lower()}", f"lower({text}) {sign} {word.lower()}"),
                (f"{name} {sign} {word.upper()} COLLATE NOCASE", f"upper({text}) {sign} {word.upper()}"),
                (
                    f"{name} {like} {pattern}",
                    f"{text} {clean_like} {pattern}",
                ),
                (f"length({name}) {order} 4", f"length({text}) {order} 4"),
                (f"coalesce({name}, {other}) = {word}", f"coalesce({name}, {other}, '') = {word}"),
                f"ifnull({name}, 'new') {sign} 'new'",
                f"{name} {order} 'o'",
                (f"zip {sign} '{code}'", f"coalesce(zip, '') {sign} '{code}'"),
                f"zip {order} '{code}'",
                (f"substr(zip, 1, 2) = '{code[:2]}'", f"substr(coalesce(zip, ''), 1, 2) = '{code[:2]}'"),
                ("version {} '{}.{}.{}'".format(order, *version), f"version {order} {version}"),
            ]
        )

    def blanks(self):
        return f"{self.pick(list(KINDS))} IS {self.pick(['', 'NOT '])}NULL"

    def one(self):
        kinds = [self.numbers, self.days, self.instants, self.words] * 2 + [self.truths, self.blanks]
        condition = self.pick(kinds)()
        return (condition, condition) if isinstance(condition, str) else condition

    def any(self):
        first = self.one()
        second = self.one()
        written, clean = self.pick(
            [
                *[("{}", "{}")] * 6,
                ("{} AND {}", "{} AND {}"),
                ("{} or {}", "{} OR {}"),
                ("NOT ({})", "NOT ({})"),
                ("NOT ({} OR {})", "NOT ({} OR {})"),
                ("({}) & ~({})", "({}) AND NOT ({})"),
                ("({}) | ({})", "({}) OR ({})"),
            ]
        )
        return written.format(first[0], second[0]), clean.format(first[1], second[1])


def compare(seeds):
    """The conditions that chose other rows than DuckDB, those that were refused, and how many chose some rows."""
    wrong = []
    refused = []
    telling = 0
    with duckdb.connect(config={"threads": 1}) as database:
        types = ", ".join(f"{name} {kind.clean_type}" for name, kind in KINDS.items())
        for seed in seeds:
            draw = random.Random(seed)
            clean, cells = draw_table(draw)
            rows = [", ".join(map(literal, row)) for row in zip(range(len(cells)), *clean.values(), strict=True)]
            database.execute(f"CREATE OR REPLACE TABLE items (n INTEGER, {types})")
            database.execute(f"INSERT INTO items VALUES ({'), ('.join(rows)})")
            conditions = Conditions(draw, clean)
            pairs = [conditions.any() for _ in range(CONDITIONS_FOR_EACH)]
            tests = ", ".join(f"({clean_condition})" for _, clean_condition in pairs)
            verdicts = database.execute(f"SELECT {tests} FROM items ORDER BY n").fetchall()
            columns = Columns(cells)
            for place, (written, _) in enumerate(pairs):
                expected = [row for row, verdict in enumerate(verdicts) if verdict[place]]
                telling += 0 < len(expected) < len(cells)
                try:
                    if columns.filtered(written) != expected:
                        wrong.append((seed, written))
                except InputError as error:
                    refused.append((seed, written, str(error)[:150]))
    return wrong, refused, telling


def test_a_condition_chooses_the_rows_that_duckdb_does_or_is_seldom_refused():
    wrong, refused, telling = compare(range(TABLES))
    assert wrong == []
    assert len(refused) < 0.05 * TABLES * CONDITIONS_FOR_EACH, refused
    assert telling > 0.7 * TABLES * CONDITIONS_FOR_EACH
