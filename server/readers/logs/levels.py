"""How grave a log's line is: its level, its HTTP status, and the words of trouble."""

import re

from ...wording import without_colours

_ERRORS = "fatal|panic|crit|critical|emerg|emergency|alert|severe|error|err|erro|fata|pani|ftl"
_ANDROID = r"(?:^|<\*> ){}(?:/[\w.$-]+ ?[(:]| [\w.$-]+ ?:)"
_ERROR = re.compile(
    rf"\b(?:{_ERRORS.upper()}|(?<=[\[=\"|:])(?i:{_ERRORS})|(?:{_ERRORS})(?=:)|Traceback|\w*Exception|5xx"
    rf"|(?<=<\*> )(?:fatal|panic|error)|s(?:=|\":\")[EF]|[A-Z]\w+Error"
    rf"|[Ss]egmentation fault|segfault|core dumped|[Oo]ut of memory|OOM\w*)\b|{_ANDROID.format('[EF]')}"
)
_WARNING = re.compile(
    r"(?i:\b(?<!\bzero )(?:warn|warning|wrn|4xx|errors?|fail|failed|failure|denied|refused|timed out|killed|panic"
    r"|crashed|corrupt(?:ed)?|aborted|unreachable)\b"
    rf"(?!=zero))|{_ANDROID.format('W')}"
)
LEVEL = re.compile(rf"(?i)(?:{_ERRORS}|warn|warning|wrn|notice|info|debug|trace|[1-5]xx|[ewidfv])")
_GLOG = re.compile(r"\n([IWEF])(?=\d{4,8} \d\d:)")
_LETTERS = {"I": "INFO", "W": "WARN", "E": "ERROR", "F": "FATAL"}
_PINO = re.compile(r'(level"?[:=] ?)([1-6])0\b')
_NUMBERED = ("TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL")
_SYSLOG = re.compile(r"(\n)<(\d{1,3})>")
_JOURNAL = re.compile(r'(PRIORITY"?[:=] ?"?)([0-7])\b')
_PRIORITIES = ("EMERG", "ALERT", "CRIT", "ERR", "WARNING", "NOTICE", "INFO", "DEBUG")
_NONE_FAILED = (re.compile(r"( )0(?= (?:errors|fail))"), re.compile(r"(errors=|failed=)0(?![\w.])"))
_VERB = r"\b(?:GET|POST|PUT|PATCH|DELETE|HEAD)\b"
_METHOD = _VERB + r" /\S*+ "
_BEFORE_STATUS = (
    r'HTTP/[0.]++"? ?|HTTP |-> ',
    r'(?:[Ss]tatus(?:_?[Cc]ode)?|(?:[Rr]esponse|http)[_.]?[Cc]ode)"?[:= ] ?"?',
    r"(?:Completed|[Rr]espon(?:ded|se)(?: with| code)?:?) (?!000 ?(?:m?s|bytes|of|rows|items|records|jobs)\b)",
    _METHOD + r"(?!000 (?:m?s|bytes|B)\b)",
    # Gin, Squid, HAProxy's timers, a load balancer's timers, and IIS.
    r"\[GIN\][^|]*\| *",
    r"TCP_\w+/",
    r" (?:-?0++/){4}\+?0++ ",
    r" (?:0++\.000 |-0 ){3}",
    _METHOD + r"\S++ 0++ (?:\S++ ){2,8}?(?=000 0++ 0)",
)
_STATUS = re.compile(rf"(?:{'|'.join(_BEFORE_STATUS)})000(?![\w.])".encode())
_IS_REQUEST = re.compile(_VERB.encode())
# In a request's line of another form: a `code`, or else the first number of that length that has no name and no unit.
_LIKELY_STATUS = (re.compile(rb'\bcode"?[:=] ?"?000(?![\w.])'), re.compile(rb"(?<![:=]) 000(?= (?!m?s\b|bytes|B\b)|$)"))


def severity(template: str) -> int:
    """2 for an error, 1 for a warning or the words of one, else 0."""
    return 2 if _ERROR.search(template) else 1 if _WARNING.search(template) else 0


def status_places(shape: bytes) -> list[int]:
    """Where HTTP statuses begin, in a line whose digits are all 0."""
    if b"000" not in shape:
        return []
    places = [found.end() - 3 for found in _STATUS.finditer(shape)]
    if not places and (method := _IS_REQUEST.search(shape)):
        likely = (own.search(shape, start) for own in _LIKELY_STATUS for start in (max(0, method.start() - 5), 0))
        places = [found.end() - 3 for found in likely if found][:1]
    return places


def with_plain_levels(text: str) -> str:
    """Colours, levels that are letters or numbers, and a count of no errors would be masked with the other digits."""
    text = without_colours(text)
    if any(map(text.__contains__, (" 0 errors", " 0 fail", "errors=0", "failed=0"))):
        for pattern in _NONE_FAILED:
            text = pattern.sub(r"\1zero", text)
    text = _GLOG.sub(lambda found: f"\n{_LETTERS[found[1]]} ", "\n" + text)
    for pattern in (_SYSLOG, _JOURNAL):
        text = pattern.sub(lambda found: f"{found[1]}{_PRIORITIES[int(found[2]) % 8]} ", text)
    text = text[1:]
    return _PINO.sub(lambda found: found[1] + _NUMBERED[int(found[2]) - 1], text) if "level" in text else text
