"""HTTP statuses in a log's line. Their class tells lines apart, though all other digits are masked."""

import re

CLASS_SIGNS = "ⅠⅡⅢⅣⅤ"
"""What stands for a status of each class in a shape. None is a digit."""

_SIGN_BY_DIGIT = {ord(str(digit)): sign.encode() for digit, sign in enumerate(CLASS_SIGNS, 1)}
_SIGN = re.compile(f"[{CLASS_SIGNS}]")
_DIGITS = 3
_SEARCHED_BYTES = 4000

_VERB = r"\b(?:GET|POST|PUT|PATCH|DELETE|HEAD)\b"
_REQUEST = _VERB + r" /\S*+ "
_BEFORE_STATUS = (
    r'HTTP/[0.]++"? ?|HTTP |-> ',
    r'(?:[Ss]tatus(?:_?[Cc]ode)?|(?:[Rr]esponse|http)[_.]?[Cc]ode)"?[:= ] ?"?',
    r"(?:Completed|[Rr]espon(?:ded|se)(?: with| code)?:?) (?!000 ?(?:m?s|bytes|of|rows|items|records|jobs)\b)",
    _REQUEST + r"(?!000 (?:m?s|bytes|B)\b)",
    r"\[GIN\][^|]*\| *",  # Gin
    r"TCP_\w+/",  # Squid
    r" (?:-?0++/){4}\+?0++ ",  # HAProxy's timers
    r" (?:0++\.000 |-0 ){3}",  # A load balancer's timers
    _REQUEST + r"\S++ 0++ (?:\S++ ){2,8}?(?=000 0++ 0)",  # IIS
)
_STATUS = re.compile(rf"(?:{'|'.join(_BEFORE_STATUS)})000(?![\w.])".encode())
_ANY_VERB = re.compile(_VERB.encode())
_NAMED_CODE = re.compile(rb'\bcode"?[:=] ?"?000(?![\w.])')
_BARE_NUMBER = re.compile(rb"(?<![:=]) 000(?= (?!m?s\b|bytes|B\b)|$)")


def status_offsets(shape: bytes) -> list[int]:
    """Where statuses begin in a shape: a line whose digits are all 0."""
    shape = shape[:_SEARCHED_BYTES]
    if b"000" not in shape:
        return []
    offsets = [match.end() - _DIGITS for match in _STATUS.finditer(shape)]
    return offsets or _likely_offsets(shape)


def with_class_signs(shape: bytes, offsets: list[int], line: bytes) -> bytes:
    """A line's shape with the sign of its class in place of each status."""
    for offset in reversed(offsets):
        sign = _SIGN_BY_DIGIT.get(line[offset])
        if sign:
            shape = shape[:offset] + sign + shape[offset + _DIGITS :]
    return shape


def with_class_names(token: str) -> str:
    """A token with each sign written as people write a class, such as 5xx."""
    return _SIGN.sub(_class_name, token)


def _class_name(sign: re.Match[str]) -> str:
    return f"{CLASS_SIGNS.index(sign[0]) + 1}xx"


def _likely_offsets(shape: bytes) -> list[int]:
    """In a request's line of another form: a `code`, or else the first such number with no name and no unit."""
    verb = _ANY_VERB.search(shape)
    if verb is None:
        return []
    just_before_verb = max(0, verb.start() - len(" 000 "))
    for regex in (_NAMED_CODE, _BARE_NUMBER):
        match = regex.search(shape, just_before_verb) or regex.search(shape)
        if match:
            return [match.end() - _DIGITS]
    return []
