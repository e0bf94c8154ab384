"""Refuse at once what cannot be compared within a call's time."""

from ...call import OutOfTimeError
from ...semantics import pairs
from ..call import ToolCall

_SURELY_IN_TIME = 200_000_000
_USABLE_SHARE = 0.8


def check_time(call: ToolCall, pair_count: int, what: str) -> None:
    if pair_count <= _SURELY_IN_TIME:
        return
    if pairs.seconds_to_compare(pair_count) > _USABLE_SHARE * call.seconds:
        raise OutOfTimeError(f"Comparing {what}", call.seconds)
