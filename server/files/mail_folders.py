"""Maildir's folders, whose names begin with a point, and what a mail server keeps beside the messages."""

import os
import re

# `tmp` holds messages that are still being written.
_HOUSEKEEPING = re.compile(r"tmp|dovecot.*|courier.*|maildirfolder|maildirsize|subscriptions")


def is_mail_folder(folder: str) -> bool:
    return all(os.path.isdir(os.path.join(folder, name)) for name in ("cur", "new"))


def is_housekeeping(name: str) -> bool:
    """Whether an entry of a mail folder holds no mail."""
    return _HOUSEKEEPING.fullmatch(name) is not None
