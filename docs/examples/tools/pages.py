# Copyright the authors of this example.
#
# You may use, copy and change this file under the licence in the project's top folder. It comes with no warranty of
# any kind, and its authors are not liable for what comes of its use. Keep this notice at the top of every copy.


def slug(title: str) -> str:
    words = title.lower().split()
    kept = [word for word in words if word.isalnum()]
    return "-".join(kept[:8])


def render(page: dict, template: str) -> str:
    body = template.replace("{title}", page["title"])
    return body.replace("{text}", page["text"])
