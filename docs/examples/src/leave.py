def days_left(allowance: int, taken: int) -> int:
    return allowance - taken
