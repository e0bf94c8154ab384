# Copyright the authors of this example.
#
# You may use, copy and change this file under the licence in the project's top folder. It comes with no warranty of
# any kind, and its authors are not liable for what comes of its use. Keep this notice at the top of every copy.


def newest(entries: list[dict], count: int) -> list[dict]:
    ordered = sorted(entries, key=lambda entry: entry["date"])
    return ordered[-count:]


def short_name(title: str) -> str:
    words = title.lower().split()
    kept = [word for word in words if word.isalnum()]
    return "-".join(kept[:8])
