"""What is filled in or noted on a PDF's page."""

import ctypes
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import pypdfium2.raw as raw

from ..markdown import single_spaced
from .words import Line, Page, Span

_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_LABEL_ABOVE = 25
"""In points."""


class Asides(NamedTuple):
    """What a page's annotations say outside its lines."""

    texts: list[str]
    """The comments, and the values that have no label."""
    has_hidden_value: bool


def add_annotations(page: Page, lines: list[Line]) -> Asides:
    """Put each value of a form beside its label."""
    others: list[str] = []
    has_hidden_value = False
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        subtype = raw.FPDFAnnot_GetSubtype(annotation)
        if subtype == raw.FPDF_ANNOT_WIDGET and _is_hidden(page.pdf.formenv, annotation):
            has_hidden_value |= _entry(annotation, b"V") not in ("", "Off")
        elif subtype == raw.FPDF_ANNOT_WIDGET:
            others.append(_add_field(page.pdf.formenv, annotation, lines))
        elif subtype not in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
            others.append(_entry(annotation, b"Contents"))
        raw.FPDFPage_CloseAnnot(annotation)
    return Asides(others, has_hidden_value)


def _is_hidden(form: Any, field: Any) -> bool:
    is_text = form is not None and raw.FPDFAnnot_GetFormFieldType(form, field) == raw.FPDF_FORMFIELD_TEXTFIELD
    is_password = is_text and raw.FPDFAnnot_GetFormFieldFlags(form, field) & raw.FPDF_FORMFLAG_TEXT_PASSWORD
    return bool(
        is_password or raw.FPDFAnnot_GetFlags(field) & (raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW)
    )


def _add_field(form: Any, field: Any, lines: list[Line]) -> str:
    value = _value(form, field)
    box = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(field, box)
    if not value or _place(Span(value, box.left, box.right, (box.top + box.bottom) / 2, box.top - box.bottom), lines):
        return ""
    # TU is the name that people see, and T the one for programs.
    name = _entry(field, b"TU") or _entry(field, b"T")
    return f"{name}: {value}" if name else value


def _value(form: Any, field: Any) -> str:
    if form is None:
        return _entry(field, b"V")
    if raw.FPDFAnnot_GetFormFieldType(form, field) in _BOXES:
        return "☒" if raw.FPDFAnnot_IsChecked(form, field) else "☐"
    return _string(partial(raw.FPDFAnnot_GetFormFieldValue, form, field))


def _place(value: Span, lines: list[Line]) -> bool:
    """A box goes with the nearest words on its line, and a value after those to its left, or else above it."""
    spans = [span for line in lines for span in line]
    level = [span for span in spans if abs(span.middle - value.middle) < value.height / 2 + 2]
    before = max((span for span in level if span.left < value.left), key=lambda span: span.right, default=None)
    after = min((span for span in level if span.left >= value.left), key=lambda span: span.left, default=None)
    is_box = value.text in ("☒", "☐")
    if is_box and after and (before is None or after.left - value.right <= value.left - before.right):
        after.text = f"{value.text} {after.text}"
        return True
    top = value.middle + value.height / 2
    above = [span for span in spans if 0 < span.middle - top + span.height < _LABEL_ABOVE + span.height]
    above = [span for span in above if span.left < value.right and value.left < span.right]
    label = before or min(above, key=lambda span: span.middle, default=None)
    if label:
        label.text = f"{label.text.rstrip('_. ')} {value.text}\n"
    return label is not None


def _entry(annotation: Any, key: bytes) -> str:
    return _string(partial(raw.FPDFAnnot_GetStringValue, annotation, key))


def _string(get: Callable[[Any, int], int]) -> str:
    size = get(None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    get(buffer, size)
    without_terminator = bytes(buffer)[:-2]
    return single_spaced(without_terminator.decode("utf-16-le", "replace"))
