"""Mask secret values in text, since what a tool returns goes to a model's provider.

Tokens are known by their shapes, which come from detect-secrets. Any other secret is known by the name beside it.
"""

import importlib
import re
import string
import zlib
from collections.abc import Iterator
from functools import cache
from typing import Literal

Span = tuple[int, int]
Syntax = Literal["source", "config", "other"]
"""What a bare word after `password =` is: in source a name, in a config file the value, and elsewhere either."""

MARK = "[secret "
NOTE = "secret values are masked, as [secret xx]"

_CONFIG_ENDINGS = frozenset(
    ".yml .yaml .ini .cfg .conf .cnf .properties .env .example .sample .sh .bash .zsh .service .dockerfile".split()
)
# Each of the names below holds one of these, which are far quicker to look for.
_HINTS = ("pass", "pwd", "secret", "key", "token", "salt", "bearer ", "basic ", "://", "private-lines")
_PASSWORD = r"pass(?:word|wort|wd|phrase)|(?<![a-z])(?:pass|pwd)|secret"
_KEY = r"(?:api|access|secret|private|auth|account|license|signing|encryption|master)[ _.-]?key|token|salt"
_NAME = re.compile(rf"(?:(?P<password>{_PASSWORD})|{_KEY})(?![a-z0-9_])")
_COLUMN = re.compile(r"(?:.*[ _.-])?(?:pass(?:word|wort|wd|phrase)|pwd|totp|(?:api|secret|private)[ _-]?key|secret)")
_VALUE = re.compile(
    r"""
      ["'`*]{0,2}\]?[ \t]*(?:(?::[ ]?\w+[ ])?(?::=|=>|=|:)\*{0,2}|(?<=[A-Z]["']),)[ \t]*
        (?: [bru]?(?P<quote>["'`])(?P<quoted>[^\n"'`]{4,200}+)(?P=quote)
          | (?P<bare>[^\s"'`(){}\[\]<>,;&|=:][^\s"'`(){}\[\]<>,;|]{3,200}+)(?![(\[{<]) )
    | >(?P<element>[^\s<>]{4,200}+)</
    | ["'][ ]value=["'](?P<attribute>[^\s"']{4,200}+)["']
    | \n[ \t]+value:[ ]["']?(?P<listed>[^\s"']{4,200}+)
    | [ ](?:is|was):?[ ]["']?(?P<told>[^\s"'`(){}\[\]<>,;]{6,200}+)
    """,
    re.VERBOSE,
)
_PLACEHOLDER = re.compile(
    r"""
      [$%@#<{!*.…/~\\-].*[})>]|\$\w+|%\w|.*(?:\$\{|\{\{|\#\{|\.\.\.|…|://).*|[/~.]+[\w./-]*|(.)\1*
    | (?:your|my|the|a|an|some|example)[ _-].*
    | none|null|nil|true|false|empty|required|optional|string|undefined|redacted|hidden|include|same-origin|omit
    | [a-z _.:-]*(?:password|passwd|secret|token|key|pass)[a-z _.:-]*
    """,
    re.VERBOSE | re.IGNORECASE,
)
_LIKE_A_WORD = re.compile(r"[^\W\d]+(?:(?:[.'’/-]|::|->)[^\W\d]+){0,2}[.:!?*]*")
_IN_AN_ADDRESS = re.compile(r"://[^\s/:@]{0,100}+:([^\s/@]{3,200}+)@")
_IN_A_HEADER = re.compile(r"(?i:bearer|basic) ((?=[\w.+/=-]*\d)[\w.+/=-]{16,}+)")
# The header alone is code that is about keys. A key has its base64 too, perhaps quoted or commented out.
_KEY_START = re.compile(r"PRIVATE KEY(?: BLOCK)?(?:-----| ----)(?s:.{0,400}?)(?=[A-Za-z0-9+/]{40})|Private-Lines: \d+")
_KEY_END = re.compile(r"---- ?END|Private-MAC|\n\n|\Z")
_KEY_LINE = re.compile(r"(?<!\\)[A-Za-z0-9+/=]{4,}")
_TOKEN_CHARS = (string.ascii_letters + string.digits + "_-+/=.").encode()
_TOKEN_CHARS_TO_X = bytes(ord("x") if code in _TOKEN_CHARS else ord(" ") for code in range(256))
_LONG_RUN = b"x" * 20
_LONGEST_RUN = 4000
_RANDOM_STRETCH = re.compile(r"(?=[A-Za-z]*+\d)(?=\d*+[A-Za-z])[A-Za-z0-9]{16}")
_DETECTORS = {
    "aws": "AWSKeyDetector",
    "discord": "DiscordBotTokenDetector",
    "github_token": "GitHubTokenDetector",
    "jwt": "JwtTokenDetector",
    "mailchimp": "MailchimpDetector",
    "npm": "NpmDetector",
    "sendgrid": "SendGridDetector",
    "slack": "SlackDetector",
    "square_oauth": "SquareOAuthDetector",
    "stripe": "StripeDetector",
}
_NEWER_TOKENS = re.compile(r"\b(?:sk-|glpat-|github_pat_|pypi-|hf_|AIza)[\w-]{20,}")
_LEAST_KEY_CHARS = 12


def syntax_of(ending: str, *, is_code: bool) -> Syntax:
    if ending in _CONFIG_ENDINGS:
        return "config"
    return "source" if is_code else "other"


def masked(text: str, syntax: Syntax = "other") -> str:
    """The text with a mark for each secret, and every line where it was. Without any, it is the same object."""
    spans = sorted([*_named_secrets(text, syntax), *_tokens(text)])
    if not spans:
        return text
    pieces: list[str] = []
    position = 0
    for start, end in spans:
        if start >= position:
            pieces += [text[position:start], mark_for(text[start:end])]
        position = max(position, end)
    return "".join([*pieces, text[position:]])


def mark_for(secret: str) -> str:
    """One byte of a checksum lets two versions of a file show that a secret changed."""
    return f"{MARK}{zlib.crc32(secret.encode(errors='replace')) % 256:02x}]"


def is_secret_column(name: str) -> bool:
    return _COLUMN.fullmatch(name.lower()) is not None


def is_secret_cell(cell: str) -> bool:
    """For a cell under such a name. A column `secret` may as well hold a yes or a no."""
    return len(cell) >= 4 and not cell.startswith(MARK) and cell.lower() not in ("true", "false", "null", "none")


def _named_secrets(text: str, syntax: Syntax) -> Iterator[Span]:
    # This one letter would become two, and move all that follows.
    lowered = text.replace("İ", "I").lower()
    for hint in _HINTS:
        position = lowered.find(hint)
        while position >= 0:
            yield from _secrets_at(text, lowered, position, syntax)
            position = lowered.find(hint, position + len(hint))


def _secrets_at(text: str, lowered: str, position: int, syntax: Syntax) -> Iterator[Span]:
    """The secrets that belong to the hint at a position."""
    if text.startswith(("KEY", "Private-Lines"), position):
        yield from _lines_of_key(text, position)
    credential = _IN_AN_ADDRESS.match(text, position) or _IN_A_HEADER.match(text, position)
    if credential and not _PLACEHOLDER.fullmatch(credential[1]):
        yield credential.span(1)
    start = max(0, position - len("encryption_")) if lowered.startswith("key", position) else position
    names = _NAME.finditer(lowered, start, position + len("passphrase") + 1)
    name = next((name for name in names if name.start() <= position < name.end()), None)
    value = name and _VALUE.match(text, name.end())
    if name and value:
        form = next(form for form in ("quoted", "bare", "element", "attribute", "listed", "told") if value[form])
        if _is_secret(value[form], form, syntax, is_password=bool(name["password"])):
            yield value.span(form)


def _is_secret(value: str, form: str, syntax: Syntax, *, is_password: bool) -> bool:
    if _PLACEHOLDER.fullmatch(value):
        return False
    if not is_password:
        is_random = len(value) >= _LEAST_KEY_CHARS and " " not in value and any(map(str.isdigit, value))
        return is_random and (form != "bare" or syntax != "source" or _RANDOM_STRETCH.search(value) is not None)
    if form == "bare" and syntax != "other":
        return syntax == "config"
    if form == "told":
        return any(map(str.isdigit, value)) and any(map(str.isalpha, value))
    if form == "bare":
        return not _LIKE_A_WORD.fullmatch(value)
    # A program's messages about passwords have spaces.
    return syntax == "config" or " " not in value


def _lines_of_key(text: str, position: int) -> Iterator[Span]:
    start = _KEY_START.match(text, position) or _KEY_START.match(text, max(0, position - len("PRIVATE ")))
    end = start and _KEY_END.search(text, start.end())
    if start and end:
        yield from (line.span() for line in _KEY_LINE.finditer(text, start.end(), end.start()))


def _tokens(text: str) -> Iterator[Span]:
    """The rules are tried only on long runs that look random, so most files never load them."""
    runs = text.encode("ascii", "replace").translate(_TOKEN_CHARS_TO_X) + b" "
    start = runs.find(_LONG_RUN)
    while start >= 0:
        end = runs.index(b" ", start)
        if end - start <= _LONGEST_RUN and _RANDOM_STRETCH.search(text, start, end):
            # The start of an address comes before its colon.
            before = max(0, start - len("https:"))
            for rule in _token_rules():
                yield from (token.span() for token in rule.finditer(text, before, end))
        start = runs.find(_LONG_RUN, end)


@cache
def _token_rules() -> list[re.Pattern[str]]:
    rules = [_NEWER_TOKENS]
    for module, name in _DETECTORS.items():
        detector = getattr(importlib.import_module(f"detect_secrets.plugins.{module}"), name)
        rules += detector().denylist
    return rules
