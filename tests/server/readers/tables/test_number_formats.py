"""What a cell shows. LibreOffice shows the same, but for the days before March 1900, where Excel is followed."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mcp_local_semantics.server.readers.tables.sheets.number_formats import Style

MOMENT = 46329.6042824074
ACCOUNTING = r'_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)'


@pytest.mark.parametrize(
    ("code", "number", "shown"),
    [
        ("General", 0.1 + 0.2, "0.3"),
        ("00000", 42, "00042"),
        ("0.00", 2.675, "2.68"),
        ("0.00", -0.001, "0.00"),
        ("0.0#", 1, "1.0"),
        ("#.##", 0.15, ".15"),
        ("0.0%", 0.15, "15.0%"),
        ("$#,##0.00", -1234.567, "-$1,234.57"),
        (r"#,##0.00\ [$€-407]", 1234567.891, "1,234,567.89 €"),
        (ACCOUNTING, -1234.567, "$(1,234.57)"),
        (ACCOUNTING, 0, "$-"),
        ('"$"0_);[Red]("$"0)', 0, "$0"),
        ("0;-0;;@", 0, ""),
        ('0.0,,"M"', 1234567.891, "1.2M"),
        ('[>=1000000]0.0,,"M";[>=1000]0.0,"K";0', 46329, "46.3K"),
        ('[<0]"neg "0;0', -1, "neg 1"),
        ("[<=9999999]###-####;(###) ###-####", 5551234567, "(555) 123-4567"),
        ("000-00-0000", 5551234567, "5551-23-4567"),
        ('General" m"', 1.25, "1.25 m"),
        ('"Yes."; "No"', 1, "Yes."),
        ("@", 42, "42"),
        ("0.00E+00", 999.9996, "1.00E+03"),
        ("##0.0E+0", 0.0004, "400.0E-6"),
        ("# ?/?", 1.25, "1 1/4"),
        ("# ?/?", 42, "42"),
        ("?/16", 1.25, "20/16"),
        ("d-mmm-yy", MOMENT, "3-Nov-26"),
        ("DD/MM/YYYY", MOMENT, "03/11/2026"),
        (r"[$-F800]dddd\,\ mmmm\ dd\,\ yyyy", MOMENT, "Tuesday, November 03, 2026"),
        ("m/d/yyyy h:mm AM/PM", MOMENT, "11/3/2026 2:30 PM"),
        ("hh:mm:ss.000", MOMENT, "14:30:10.000"),
        ("mm:ss", MOMENT, "30:10"),
        ("[h]:mm:ss", -1.25, "-30:00:00"),
        ("yyyy-mm-dd", 42, "1900-02-11"),
        ("yyyy-mm-dd", -1, "-1"),
        ("yyyy-mm-dd", 5551234567, "5551234567"),
    ],
)
def test_a_number_as_it_is_shown(code, number, shown):
    assert Style(code).of_number(float(number)).shown == shown


@pytest.mark.parametrize(
    ("code", "number", "stored"),
    [
        ("0%", 0.155, "0.155"),
        ("mmm-yy", 46329, "2026-11-03"),
        ("mmm-yy", MOMENT, "2026-11-03 14:30:10"),
        ("h:mm AM/PM", 0.75, "18:00:00"),
        ("[mm]:ss", 1.25, "30:00:00"),
    ],
)
def test_the_stored_value_is_whole_whatever_is_shown(code, number, stored):
    assert Style(code).of_number(float(number)).stored == stored


@pytest.mark.parametrize(
    ("code", "iso", "cell"),
    [
        ("d mmm yy", "2026-11-03T09:30:00", ("3 Nov 26", "2026-11-03 09:30:00")),
        ("h:mm", "09:30:00", ("9:30", "09:30:00")),
        ("d mmm yy", "1900-02-11", ("11 Feb 00", "1900-02-11")),
        ("0.00", "2026-11-03", ("2026-11-03", "2026-11-03")),
    ],
)
def test_a_time_that_the_file_has_as_text(code, iso, cell):
    assert Style(code).of_iso_time(iso) == cell


def test_a_format_may_add_to_a_text_but_not_hide_it():
    assert Style('0;0;0;"Dr. "@').of_text(" Lee ") == ("Dr. Lee", "Lee")
    assert Style(";;;").of_text("Lee") == ("Lee", "Lee")


PIECES = [*'0#?.,%/;@"\\_*-() 1ymdhseg', "E+", "AM/PM", "General", "[h]", "[<0]", "[=1]", "[$€-407]", "[", "]"]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), st.floats(), st.booleans())
def test_no_code_and_no_number_raises(code, number, is_from_1904):
    assert Style(code, is_from_1904=is_from_1904).of_number(number).stored
