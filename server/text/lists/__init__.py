"""Lists of words, each in a file of its own. A line that begins with # explains the words below it."""

from importlib import resources


def word_list(name: str) -> frozenset[str]:
    lines = resources.files(__name__).joinpath(f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())
