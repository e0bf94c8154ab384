"""Files that a cloud drive lists but has not fetched. To open one is to download it."""

import os
import stat

_OFFLINE = 0x1000
_RECALL_ON_OPEN = 0x40000
_RECALL_ON_DATA_ACCESS = 0x400000
_SF_DATALESS = 0x40000000
_STUB_ENDING = ".icloud"


def is_placeholder(status: os.stat_result) -> bool:
    """Whether Windows or macOS marks a file or folder as not on this computer."""
    if getattr(status, "st_flags", 0) & _SF_DATALESS:
        return True
    attributes = getattr(status, "st_file_attributes", 0)
    # On Windows such a folder may hold fetched files, and listing it downloads none.
    return bool(attributes & (_OFFLINE | _RECALL_ON_DATA_ACCESS)) and not stat.S_ISDIR(status.st_mode)


def is_listed_as_placeholder(listed_status: os.stat_result) -> bool:
    """The same for what a listing on Windows says, where one more bit tells that even `os.stat` would download it."""
    attributes = getattr(listed_status, "st_file_attributes", 0)
    return bool(attributes & _RECALL_ON_OPEN) or is_placeholder(listed_status)


def is_placeholder_at(path: str) -> bool:
    try:
        return is_placeholder(os.lstat(path))
    except OSError:
        return False


def name_behind_stub(name: str) -> str | None:
    """`a.pdf` for `.a.pdf.icloud`, which stands for it up to macOS 13. None for any other name."""
    if name.endswith(_STUB_ENDING) and name.startswith("."):
        return name[1:].removesuffix(_STUB_ENDING)
    return None
