"""HTML as a reader sees it, with the lines of the file. A template is code, and is read as such."""

import re

from ..content import Block, Content, Source
from .visible_text import decode_page, visible_text

_SHOWN_CODE = re.compile(r"(?is)<(script|style|pre|code|textarea|math)\b.*?(?:</\1|\Z)")
_TEMPLATE_MARK = re.compile(
    r"""
      \{%[-\s]                               # Jinja, Liquid
    | \{\{[-~]?[ ]?[\w.$\#/>][^{}\\]*\}\}    # Mustache, Go
    | <% | <\?php
    | \s(?:th:\w+|\*ng\w+|v-(?:if|for|model))=    # Thymeleaf, Angular, Vue
    """,
    re.VERBOSE,
)


def read(source: Source) -> Content:
    html, guess = decode_page(source.data)
    if not _is_template(html):
        block = visible_text(html)
        if block.text:
            return Content([block], guessed_encoding=guess)
    content = Content([Block(html, "code")], guessed_encoding=guess, is_verbatim=True)
    if source.named:
        content.notes.append("read as code, since it is a template or shows no text")
    return content


def _is_template(html: str) -> bool:
    return bool(_TEMPLATE_MARK.search(_SHOWN_CODE.sub("", html)))
