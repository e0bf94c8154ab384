"""The words that negate."""

import re
from collections.abc import Iterable

_ENGLISH = "not no never none nothing nobody nowhere neither without cannot unable non".split()
_WITHOUT_APOSTROPHE = """dont doesnt didnt isnt arent wasnt werent hasnt havent hadnt cant wont couldnt shouldnt
    wouldnt""".split()
_OTHER_LANGUAGES = """nicht nie ohne kein keine keinem keinen keiner keines keins jamais pas nunca não не нет без
    никогда""".split()
_NEGATIONS = frozenset(_ENGLISH + _WITHOUT_APOSTROPHE + _OTHER_LANGUAGES)
_IN_UNSPACED_SCRIPTS = re.compile("[不没未无無]|ない|ません")
_PREFIXES = ("un", "in", "im", "il", "ir", "dis", "non", "de")
_SHORTEST_ROOT = 4


def negations_in(text: str, words: Iterable[str]) -> list[str]:
    """The negations of a text. `words` are its words in lower case."""
    negations = [word for word in words if word in _NEGATIONS or word.endswith("n't")]
    return negations + _IN_UNSPACED_SCRIPTS.findall(text)


def negated_by_prefix(words: set[str], other_words: set[str]) -> list[str]:
    """Words such as "invalid" or "disabled", where the other text has "valid" or "enabled" instead."""
    only_other = other_words - words
    # "unable" is a negation wherever it stands.
    only_here = words - other_words - {"unable"}
    prefixed = [word for word in only_here if word.startswith(_PREFIXES)]
    return sorted(word for word in prefixed if only_other.intersection(_affirmations(word)))


def _affirmations(word: str) -> list[str]:
    """The words that this one would negate."""
    affirmations: list[str] = []
    for prefix in _PREFIXES:
        root = word.removeprefix(prefix)
        if root == word or len(root) < _SHORTEST_ROOT:
            continue
        affirmations.append(root)
        if prefix == "dis":
            affirmations.append("en" + root)
    return affirmations
