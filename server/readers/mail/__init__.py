"""EML, mbox and Maildir. Each message is a row of a table, so `where` and `by` work on senders and dates."""

from ..content import Content, Source
from .mailbox import letters_in
from .table import mail_content


def read(source: Source) -> Content:
    return mail_content(letters_in(source.data, source.ending), source)
