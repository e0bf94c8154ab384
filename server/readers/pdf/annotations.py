"""What is laid over a page of a PDF: the values of a form's fields, and comments."""

import ctypes
from collections.abc import Iterator
from typing import Any

import pypdfium2.raw as raw

from ..markdown import single_spaced
from .layout import Page


def annotation_texts(page: Page) -> Iterator[str]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        subtype = raw.FPDFAnnot_GetSubtype(annotation)
        if subtype == raw.FPDF_ANNOT_WIDGET:
            yield _field_text(annotation)
        elif subtype not in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
            yield _entry(annotation, b"Contents")
        raw.FPDFPage_CloseAnnot(annotation)


def _field_text(field: Any) -> str:
    value = _entry(field, b"V")
    if value in ("", "Off"):
        return ""
    # TU is the name that people see, and T the one for programs.
    name = _entry(field, b"TU") or _entry(field, b"T")
    return f"{name}: {value}" if name else value


def _entry(annotation: Any, key: bytes) -> str:
    size = raw.FPDFAnnot_GetStringValue(annotation, key, None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    raw.FPDFAnnot_GetStringValue(annotation, key, buffer, size)
    without_terminator = bytes(buffer)[:-2]
    return single_spaced(without_terminator.decode("utf-16-le", "replace"))
