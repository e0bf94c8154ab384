from leave import days_left


def may_book(days: int, allowance: int, taken: int) -> bool:
    return days <= days_left(allowance, taken)
