"""Outlook's .msg: one message, with its recipients and attachments."""

import datetime
import io
from functools import partial

import olefile

from .. import text
from ..content import Content, Source, UnreadableError
from ..decoding import with_newlines
from ..documents.archive import COMPOUND_FILE
from ..documents.markdown import single_spaced
from ..documents.visible_text import decode_page
from .html_body import html_body
from .message import MAX_NESTING, AttachedFile, Letter, Message
from .mime import parse_message
from .properties import Key, Properties, code_page_label
from .table import mail_content

_TO = 1
_CC = 2
_WINDOWS_EPOCH = datetime.datetime(1601, 1, 1)


def read(source: Source) -> Content:
    if not source.data.startswith(COMPOUND_FILE):
        # Catalogues of a program's messages have this ending too.
        return text.read(source)
    with olefile.OleFileIO(io.BytesIO(source.data)) as file:
        properties = Properties.of_file(file)
        if not properties.has_any:
            raise UnreadableError("is not a message of Outlook; save it as EML")
        # It is the first row below the header that the command `text` prints.
        letter = Letter(_message(properties), line=2, end_line=2)
        return mail_content([letter], source)


def _message(properties: Properties) -> Message:
    if properties.depth > MAX_NESTING:
        raise ValueError("nested too deeply")
    headers = parse_message(properties.text(Key.TRANSPORT_HEADERS).partition("\r\n\r\n")[0].encode())
    address = properties.text(Key.SENDER_SMTP_ADDRESS) or properties.text(Key.SENDER_ADDRESS)
    recipients = properties.children("__recip_")
    message = Message(
        subject=single_spaced(properties.text(Key.SUBJECT)),
        sender=headers.sender or _person(properties.text(Key.SENDER_NAME), address),
        to=_people(recipients, _TO) or properties.text(Key.DISPLAY_TO),
        cc=_people(recipients, _CC) or properties.text(Key.DISPLAY_CC),
        date=headers.date or _date(properties.number(Key.SUBMIT_TIME) or properties.number(Key.DELIVERY_TIME)),
        body=_body(properties),
        is_in_thread=bool(properties.text(Key.IN_REPLY_TO)),
    )
    for attachment in properties.children("__attach_"):
        _attach(attachment, message)
    return message


def _attach(attachment: Properties, message: Message) -> None:
    enclosed = attachment.enclosed()
    media_type = attachment.text(Key.MEDIA_TYPE)
    if enclosed and enclosed.has_any:
        message.enclosed.append(_message(enclosed))
    elif media_type == "multipart/signed":
        # All of a signed message is in this one attachment.
        signed = parse_message(attachment.binary(Key.ATTACHED_DATA))
        message.body = message.body or signed.body
        message.files += signed.files
        message.enclosed += signed.enclosed
    elif not (media_type.startswith("image/") and attachment.text(Key.CONTENT_ID)):
        name = (
            attachment.text(Key.FILE_NAME) or attachment.text(Key.SHORT_FILE_NAME) or attachment.text(Key.DISPLAY_NAME)
        )
        message.files.append(AttachedFile(name or "unnamed", partial(attachment.binary, Key.ATTACHED_DATA)))


def _body(properties: Properties) -> str:
    """The plain text if there is one, else that of the HTML or the RTF."""
    plain = with_newlines(properties.text(Key.BODY)).strip()
    if plain:
        return plain
    page = properties.binary(Key.HTML_BODY)
    if page:
        code_page = properties.number(Key.INTERNET_CODE_PAGE)
        decoded = decode_page(page, code_page_label(code_page) if code_page else None)
        return html_body(decoded.text)
    return html_body(properties.text(Key.HTML_BODY)) or _rtf_text(properties.binary(Key.RTF_BODY))


def _rtf_text(compressed: bytes) -> str:
    from compressed_rtf import decompress

    from ..documents.rtf import rtf_content

    return rtf_content(decompress(compressed)).printed().strip() if compressed else ""


def _people(recipients: list[Properties], recipient_type: int) -> str:
    people: list[str] = []
    for recipient in recipients:
        if recipient.number(Key.RECIPIENT_TYPE) == recipient_type:
            address = recipient.text(Key.SMTP_ADDRESS) or recipient.text(Key.ADDRESS)
            people.append(_person(recipient.text(Key.DISPLAY_NAME), address))
    return ", ".join(people)


def _person(name: str, address: str) -> str:
    # Within Exchange an address is a path in its directory, which says nothing.
    if "@" not in address:
        return name
    if name.strip("'") in ("", address):
        return address
    return f"{name} <{address}>"


def _date(ticks: int) -> str:
    """A time of Windows, in UTC. Empty if it is none."""
    try:
        moment = _WINDOWS_EPOCH + datetime.timedelta(microseconds=ticks // 10)
    except OverflowError:
        return ""
    return moment.isoformat(" ", "seconds") if ticks else ""
