"""The standard library's parser of HTML, made to take whatever a browser takes."""

from html.parser import HTMLParser

Attributes = list[tuple[str, str | None]]


class LenientParser(HTMLParser):
    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """Older Pythons fail on a `<![` that they do not know. To a browser it is a comment."""
        try:
            return super().parse_marked_section(i, report)
        except AssertionError:
            return self.parse_bogus_comment(i)


def without_open_tags(html: str) -> str:
    """The same page, with each `<` that is never closed as text. The parser takes quadratic time over those."""
    end = html.rfind(">") + 1
    return html[:end] + html[end:].replace("<", "&lt;")
