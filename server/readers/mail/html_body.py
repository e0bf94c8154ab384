"""The text of a mail in HTML, with its quotes and its signature marked as they are in plain mail."""

import re

from ..documents.visible_text import Attributes, Page

_QUOTE_CLASS = re.compile(r"gmail_quote|yahoo_quoted|protonmail_quote")
_SIGNATURE_NAME = re.compile(r"\b(?:gmail_signature|moz-signature|Signature|AppleMailSignature)\b")


def html_body(html: str) -> str:
    return _MailPage(html).block().text.strip()


class _MailPage(Page):
    def __init__(self, html: str) -> None:
        super().__init__(html)
        self._blockquotes: list[bool] = []
        """For each that is open, whether it is in a quoted mail. An author may also use one to indent."""

    def handle_starttag(self, tag: str, attrs: Attributes) -> None:
        super().handle_starttag(tag, attrs)
        if tag == "blockquote":
            self._blockquotes.append(self._is_in_quote() or _quotes_mail(attrs))
        elif tag == "div" and attrs and _is_signature(attrs) and self._last_text() != "--":
            self.texts.append(self._quote_marks() + "--")
            self.ranges.append((0, 0))

    def handle_endtag(self, tag: str) -> None:
        super().handle_endtag(tag)
        if tag == "blockquote" and self._blockquotes:
            self._blockquotes.pop()

    def line_text(self) -> str:
        return self._quote_marks() + super().line_text()

    def _quote_marks(self) -> str:
        return "> " if self._is_in_quote() else ""

    def _is_in_quote(self) -> bool:
        return bool(self._blockquotes) and self._blockquotes[-1]

    def _last_text(self) -> str:
        return "".join(self.texts[-2:])[-2:]


def _quotes_mail(attrs: Attributes) -> bool:
    values = dict(attrs)
    if values.get("type") == "cite" or _QUOTE_CLASS.search(values.get("class") or ""):
        return True
    return "border-left" in (values.get("style") or "").lower()


def _is_signature(attrs: Attributes) -> bool:
    return any(name in ("class", "id") and _SIGNATURE_NAME.search(value or "") for name, value in attrs)
