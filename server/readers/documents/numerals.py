"""Write the number of a clause as a word processor shows it: 4, 04, d, iv, 4th, four."""

_ROMAN = (
    (1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"),
    (50, "l"), (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"),
)  # fmt: skip
_LATIN = "abcdefghijklmnopqrstuvwxyz"
_ALPHABETS = {
    "lowerLetter": _LATIN,
    "upperLetter": _LATIN.upper(),
    "russianLower": "абвгдежзиклмнопрстуфхцчшщыэюя",
    "russianUpper": "АБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЫЭЮЯ",
    "chicago": "*†‡§",
}
_SERIES = {
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "decimalEnclosedCircleChinese": "①②③④⑤⑥⑦⑧⑨⑩",
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "ganada": "가나다라마바사아자차카타파하",
    "aiueoFullWidth": "アイウエオカキクケコサシスセソタチツテトナニヌネノ",
    "hebrew1": "אבגדהוזחטי",
    "hebrew2": "אבגדהוזחטיכלמנסעפצקרשת",
}
_DIGITS = {
    "decimal": "0123456789",
    "decimalHalfWidth": "0123456789",
    "decimalFullWidth": "０１２３４５６７８９",
    "ideographDigital": "〇一二三四五六七八九",
    "thaiNumbers": "๐๑๒๓๔๕๖๗๘๙",
    "hindiNumbers": "०१२३४५६७८९",
}
_COUNTED_IN_HANZI = ("chineseCounting", "chineseCountingThousand", "japaneseCounting", "taiwaneseCountingThousand")
_UNITS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen""".split()
_TENS = "zero ten twenty thirty forty fifty sixty seventy eighty ninety".split()
_IRREGULAR_ORDINALS = {
    "one": "first",
    "two": "second",
    "three": "third",
    "five": "fifth",
    "eight": "eighth",
    "nine": "ninth",
    "twelve": "twelfth",
}
_MAX_LETTERED = 4000


def numeral(number: int, style: str) -> str | None:
    """The number in a style that has the name which Word gives it. None if that is not known."""
    if style in _DIGITS:
        return str(number).translate(str.maketrans("0123456789", _DIGITS[style]))
    if style == "none":
        return ""
    if style == "decimalZero":
        return f"{number:02}"
    if style == "ordinal":
        return f"{number}{_ordinal_suffix(number)}"
    if not 0 < number < _MAX_LETTERED:
        return str(number)
    if style in _ALPHABETS:
        # After z come aa, bb and so on.
        rounds, position = divmod(number - 1, len(_ALPHABETS[style]))
        return _ALPHABETS[style][position] * (rounds + 1)
    if style == "lowerRoman":
        return _roman(number)
    if style == "upperRoman":
        return _roman(number).upper()
    if number <= len(_SERIES.get(style, "")):
        return _SERIES[style][number - 1]
    return _spelled_out(number, style) if number < 100 else None


def _spelled_out(number: int, style: str) -> str | None:
    if style == "cardinalText":
        return _in_words(number).capitalize()
    if style == "ordinalText":
        return _ordinal_in_words(number).capitalize()
    if style in _COUNTED_IN_HANZI:
        return _in_hanzi(number)
    return None


def _roman(number: int) -> str:
    letters = ""
    for value, symbol in _ROMAN:
        count, number = divmod(number, value)
        letters += symbol * count
    return letters


def _ordinal_suffix(number: int) -> str:
    if number % 100 in (11, 12, 13):
        return "th"
    return {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")


def _in_words(number: int) -> str:
    if number < len(_UNITS):
        return _UNITS[number]
    tens, units = divmod(number, 10)
    return f"{_TENS[tens]}-{_UNITS[units]}" if units else _TENS[tens]


def _ordinal_in_words(number: int) -> str:
    tens, hyphen, last = _in_words(number).rpartition("-")
    if last in _IRREGULAR_ORDINALS:
        return tens + hyphen + _IRREGULAR_ORDINALS[last]
    if last.endswith("y"):
        return last.removesuffix("y") + "ieth"
    return f"{tens}{hyphen}{last}th"


def _in_hanzi(number: int) -> str:
    digits = _DIGITS["ideographDigital"]
    tens, units = divmod(number, 10)
    text = digits[tens] if tens > 1 else ""
    if tens:
        text += "十"
    if units:
        text += digits[units]
    return text
