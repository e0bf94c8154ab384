"""The public limits. Past one, a call is refused with a message that gives it."""

from ..errors import InputError

INLINE_TEXTS = 10_000
INLINE_BYTES = 8 << 20
HTTP_BODY_BYTES = 32 << 20
QUERY_CHARS = 100_000
QUERIES = 20
CONTEXT_ITEMS = 100
LABELS = 1_000
ITEMS = 200_000
FILE_BYTES = 256 << 20
WINDOWS = 600_000
ANSWER_CHARS = 80_000
CALL_SECONDS = 45.0
PARSER_SECONDS = 30.0
PARSER_BYTES = 2 << 30
UNPACKED_BYTES = 1 << 30

_NARROW = "Name fewer files, or narrow them with a glob such as docs/**/*.md."
_STREAMED = "Tables may be larger if `paths` has only CSV, JSON Lines or Parquet."


class TooManyItemsError(InputError):
    """The files hold more items than one call may have."""


def too_much_inline() -> InputError:
    return InputError(
        f"The call is over the limit of {INLINE_BYTES >> 20} MB of inline text. "
        "Save the texts to a file and pass `paths`."
    )


def too_many_items(what: str = "items") -> InputError:
    return TooManyItemsError(f"`paths` holds more than {ITEMS:,} {what}, the limit for one call. {_NARROW} {_STREAMED}")


def too_many_bytes() -> InputError:
    return InputError(
        f"`paths` holds more than {FILE_BYTES >> 20} MB of text, the limit for one call. {_NARROW} {_STREAMED}"
    )


def too_many_windows() -> InputError:
    return InputError(f"`paths` needs more than {WINDOWS:,} vectors, the limit for one call. {_NARROW}")
