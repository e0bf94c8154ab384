"""Pictures of text: image files, and the pages of a PDF. The library brings its models, and is an extra."""

import importlib
import importlib.util
import io
from functools import cache
from typing import Any

from ...errors import how_to_add
from .content import Block, Content, Source, UnreadableError

ADVICE = f"to read it by OCR, {how_to_add('ocr')}"
PLACE = {"read_by": "OCR"}


@cache
def is_installed() -> bool:
    return importlib.util.find_spec("rapidocr") is not None


def read(source: Source) -> Content:
    if not is_installed():
        raise UnreadableError(f"is a picture; {ADVICE}")
    from PIL import Image, ImageOps, ImageSequence

    content = Content(notes=["was read by OCR, which may mistake letters and digits"])
    image = Image.open(io.BytesIO(source.data))
    is_paged = image.format == "TIFF"
    for number, frame in enumerate(ImageSequence.Iterator(image) if is_paged else [image], 1):
        text = text_in(ImageOps.exif_transpose(frame))
        if text:
            content.blocks.append(Block(text, place={"page": number if is_paged else None, **PLACE}))
    return content


def text_in(image: Any) -> str:
    """A line for each line of a picture."""
    found = _engine()(image.convert("RGB"))
    if not found.txts:
        return ""
    text = ""
    bottom = -1
    for box, words in zip(found.boxes, found.txts, strict=True):
        text += (" " if box[:, 1].mean() < bottom else "\n") + words
        bottom = box[:, 1].max()
    return text.strip()


@cache
def _engine() -> Any:
    # Each core has a reader of its own.
    settings = {"Global.log_level": "critical", "EngineConfig.onnxruntime.intra_op_num_threads": 1}
    return importlib.import_module("rapidocr").RapidOCR(params=settings)
